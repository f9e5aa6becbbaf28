//! andon's entries in Codex's `hooks.json`: text in, text out.
//!
//! Codex remembers the user's trust in a hook by its place in the file, so ours are added last and renewed in place.

use crate::{
    agents::codex::DIALECT,
    host::{
        setup::{
            call::{self, Location},
            hooks::{self, Handler},
            json::{Json, quote},
        },
        shell::{self, Shell},
    },
};
use anyhow::Result;

/// In seconds, and the most that Codex allows every event. The hook ends itself far sooner.
pub const TIMEOUT: u64 = 3;

const ARGUMENTS: &str = "hook --agent codex";

#[derive(Clone)]
pub struct HooksFile(pub Json);

impl HooksFile {
    pub fn parse(text: &str) -> Result<Self> {
        Json::parse(text).map(Self)
    }

    pub fn text(&self) -> &str {
        self.0.text()
    }

    /// Our hooks, each with where it finds andon.
    pub fn ours(&self) -> Vec<(Handler, Location)> {
        let program = |handler: &Handler| call::read(&self.0.get::<String>(&handler.value, "command")?, ARGUMENTS);
        hooks::handlers(&self.0).into_iter().filter_map(|it| program(&it).map(|program| (it, program))).collect()
    }

    /// Leaves exactly one hook of ours on each event.
    pub fn install(&mut self, shell: Shell, program: &Location) -> Result<()> {
        let command = match (shell, program) {
            // The shell then becomes the hook, rather than starting it.
            (Shell::Posix, Location::Path(path)) => format!("{} {ARGUMENTS}", shell::word(path)),
            _ => call::quiet(shell, program, ARGUMENTS),
        };
        let handler = format!(r#"{{ "type": "command", "command": {}, "timeout": {TIMEOUT} }}"#, quote(&command));
        for event in DIALECT.events {
            let of_event =
                |file: &Self| file.ours().into_iter().filter(|(it, _)| it.event == *event).collect::<Vec<_>>();
            while let [_, .., (surplus, _)] = &of_event(self)[..] {
                self.0.remove(&surplus.extent);
            }
            match of_event(self).pop() {
                Some((earlier, _)) if self.0.get(&earlier.value, "command").as_ref() == Some(&command) => {}
                Some((outdated, _)) => self.0.replace(&outdated.value, &handler),
                None => hooks::append(&mut self.0, event, None, &handler)?,
            }
        }
        Ok(())
    }

    pub fn uninstall(&mut self) {
        while let Some((ours, _)) = self.ours().pop() {
            self.0.remove(&ours.extent);
        }
    }

    /// Whether removing ours would move another hook, which Codex would then ask about again.
    pub fn has_hooks_after_ours(&self) -> bool {
        let all = hooks::handlers(&self.0);
        self.ours()
            .iter()
            .any(|(ours, _)| all.iter().any(|other| other.event == ours.event && other.place > ours.place))
    }

    /// Whether this is `earlier` with our entries added. Uninstalling alone can't tell an empty list that was there
    /// before from one that we made, so the two are compared after the same round trip.
    pub fn differs_only_by_ours(&self, earlier: &str) -> bool {
        let Some(mut earlier) = Self::parse(earlier).ok().filter(|earlier| earlier.ours().is_empty()) else {
            return false;
        };
        let (mut present, is_installed) = (self.clone(), earlier.install(Shell::Posix, &"andon".into()).is_ok());
        earlier.uninstall();
        present.uninstall();
        is_installed && earlier.text() == present.text()
    }
}
