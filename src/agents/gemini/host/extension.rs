//! The text of our extension. Text in, text out.
//!
//! An extension's hooks run in untrusted folders too, where those in the user's settings don't.

use crate::{
    agents::gemini::HOOKS,
    host::{
        setup::{
            call::{self, Location},
            hooks::{self, Handler},
            json::{Item, Json, quote},
        },
        shell::Shell,
    },
};
use anyhow::Result;

/// That of the extension and of each hook.
pub const NAME: &str = "andon";

pub const MANIFEST: &str = r#"{
  "name": "andon",
  "version": "1.0.0",
  "description": "Tells andon what this session is doing. `andon uninstall` removes it."
}
"#;

/// In milliseconds. The hook ends itself long before.
const TIMEOUT: u32 = 5000;

const ARGUMENTS: &str = "hook --agent gemini";

/// `hooks/hooks.json`, to which the user may have added entries of their own.
pub struct Hooks(Json);

impl Hooks {
    pub fn parse(text: &str) -> Result<Self> {
        Json::parse(text).map(Self)
    }

    pub fn text(&self) -> &str {
        self.0.text()
    }

    /// Leaves exactly one hook of ours on each event.
    pub fn install(&mut self, shell: Shell, program: &Location) -> Result<()> {
        // The client takes no `args`, and takes most failures for a refusal.
        let command = call::quiet(shell, program, ARGUMENTS);
        let handler = format!(
            r#"{{ "name": "{NAME}", "type": "command", "command": {}, "timeout": {TIMEOUT} }}"#,
            quote(&command)
        );
        for event in HOOKS {
            if matches!(&self.ours(event)[..], [only] if self.command(only).as_ref() == Some(&command)) {
                continue;
            }
            self.remove(event);
            // The automatic one comes before every request, and says nothing.
            hooks::append(&mut self.0, event, (*event == "PreCompress").then_some("manual"), &handler)?;
        }
        Ok(())
    }

    pub fn uninstall(&mut self) {
        HOOKS.iter().for_each(|event| self.remove(event));
    }

    /// Whether it has no entry of anyone's.
    pub fn is_empty(&self) -> bool {
        let is_empty = |item: &Item| item.key.as_deref() == Some("hooks") && self.0.items(&item.value).is_empty();
        self.0.items(&self.0.root()).iter().all(is_empty)
    }

    /// The events for which it has no entry of ours.
    pub fn missing(&self) -> Vec<&'static str> {
        HOOKS.iter().copied().filter(|event| self.ours(event).is_empty()).collect()
    }

    /// Where our entries find andon.
    pub fn program(&self) -> Option<Location> {
        call::read(&self.command(&HOOKS.iter().find_map(|event| self.ours(event).pop())?)?, ARGUMENTS)
    }

    fn remove(&mut self, event: &str) {
        while let Some(ours) = self.ours(event).pop() {
            self.0.remove(&ours.extent);
        }
    }

    fn ours(&self, event: &str) -> Vec<Handler> {
        let is_ours =
            |it: &Handler| it.event == event && self.0.get::<String>(&it.value, "name").as_deref() == Some(NAME);
        hooks::handlers(&self.0).into_iter().filter(is_ours).collect()
    }

    fn command(&self, handler: &Handler) -> Option<String> {
        self.0.get(&handler.value, "command")
    }
}
