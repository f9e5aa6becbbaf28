//! andon's entries in Claude Code's `settings.json`: text in, text out.
//!
//! An entry is recognised by its command alone, because the client drops keys that it doesn't know.

use super::shell::{self, is_andon};
use crate::host::setup::hooks::{self, Handler};
use crate::host::setup::json::{Item, Json, Span, quote};
use anyhow::Result;

/// In seconds. The hook ends itself far sooner; this is for a program on a disk that has stopped answering.
const HOOK_TIMEOUT: u32 = 5;

/// Left to itself the client redraws a status line only for its own session's events, and ours tells of the others too.
/// At 20 s, ten idle sessions with a board can take the daemon past its budget of CPU.
pub const REFRESH_SECONDS: u32 = 30;

#[derive(Clone, Debug)]
pub struct Settings(Json);

/// One of our hooks.
#[derive(Clone, Debug)]
pub struct Hook {
    pub event: String,
    pub program: String,
    /// It runs without a shell, synchronously and for every such event, as `andon setup` writes it.
    pub is_standard: bool,
    /// The handler, and whatever would be left empty without it.
    extent: Item,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum StatusLine {
    Missing,
    Foreign {
        command: String,
    },
    Ours {
        program: String,
        wrapped: Option<String>,
    },
    /// It isn't a command, or the user has built `andon statusline` into a longer one. It is left alone.
    Custom,
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self> {
        Json::parse(text).map(Self)
    }

    pub fn text(&self) -> &str {
        self.0.text()
    }

    /// Our hooks and our status line.
    pub fn install(&mut self, program: &str, events: &[&str]) -> Result<()> {
        self.install_hooks(program, events).map(|()| self.install_status_line(program))
    }

    /// Leaves exactly one hook of ours on each of `events`, and none on others.
    pub fn install_hooks(&mut self, program: &str, events: &[&str]) -> Result<()> {
        while let Some(surplus) = self.surplus_hook(program, events) {
            self.0.remove(&surplus.extent);
        }
        let hooked: Vec<String> = self.hooks().into_iter().map(|hook| hook.event).collect();
        for event in events.iter().filter(|event| !hooked.iter().any(|hooked| hooked == *event)) {
            self.add_hook(program, event)?;
        }
        Ok(())
    }

    fn install_status_line(&mut self, program: &str) {
        match self.status_line() {
            StatusLine::Missing => {
                let command = quote(&our_command(program, None));
                self.0
                    .append(&self.0.root(), &format!(r#""statusLine": {{ "type": "command", "command": {command} }}"#));
            }
            StatusLine::Foreign { command } => self.set_status_command(&our_command(program, Some(&command))),
            StatusLine::Ours { program: earlier, wrapped } if earlier != program => {
                self.set_status_command(&our_command(program, wrapped.as_deref()));
            }
            StatusLine::Ours { .. } | StatusLine::Custom => {}
        }
        if let StatusLine::Ours { wrapped: None, .. } = self.status_line()
            && let Some(line) = self.0.member(&self.0.root(), "statusLine")
            && self.0.member(&line.value, "refreshInterval").is_none()
        {
            self.0.append(&line.value, &format!(r#""refreshInterval": {REFRESH_SECONDS}"#));
        }
    }

    pub fn uninstall(&mut self) {
        loop {
            match (self.status_line(), self.0.member(&self.0.root(), "statusLine")) {
                (StatusLine::Ours { wrapped: Some(command), .. }, _) => self.set_status_command(&command),
                (StatusLine::Ours { wrapped: None, .. }, Some(member)) => self.0.remove(&member),
                _ => break,
            }
        }
        while let Some(hook) = self.hooks().pop() {
            self.0.remove(&hook.extent);
        }
    }

    /// Whether these settings are `earlier` with our entries added. Uninstalling alone can't tell an empty list that
    /// was there before from one that we made, so the two are compared after the same round trip.
    pub fn differs_only_by_our_entries(&self, earlier: &str) -> bool {
        let Some(mut earlier) = Self::parse(earlier).ok().filter(|earlier| !earlier.has_our_entries()) else {
            return false;
        };
        let (mut present, hooks) = (self.clone(), self.hooks());
        let events: Vec<&str> = hooks.iter().map(|hook| hook.event.as_str()).collect();
        let is_installed = earlier.install("andon", &events).is_ok();
        earlier.uninstall();
        present.uninstall();
        is_installed && earlier.text() == present.text()
    }

    /// Whether the client has our hooks, from `setup` or from the plugin.
    pub fn reports_to_us(&self) -> bool {
        self.has_our_entries() || self.enables_plugin()
    }

    pub fn has_our_entries(&self) -> bool {
        !self.hooks().is_empty() || matches!(self.status_line(), StatusLine::Ours { .. })
    }

    /// The status line's command, whoever wrote it.
    pub fn status_command(&self) -> Option<String> {
        self.0.get(&self.0.member(&self.0.root(), "statusLine")?.value, "command")
    }

    /// A top-level key's value, if it is there and of that type.
    pub fn get<T: serde::de::DeserializeOwned>(&self, key: &str) -> Option<T> {
        self.0.get(&self.0.root(), key)
    }

    pub fn hooks(&self) -> Vec<Hook> {
        let ours = |Handler { event, group, value, extent, .. }| {
            Some(Hook {
                event,
                program: self.hook_program(&value)?,
                is_standard: self.is_standard(&group, &value),
                extent,
            })
        };
        hooks::handlers(&self.0).into_iter().filter_map(ours).collect()
    }

    pub fn status_line(&self) -> StatusLine {
        let Some(member) = self.0.member(&self.0.root(), "statusLine") else { return StatusLine::Missing };
        let (Some(command), None) = (self.status_command(), self.0.member(&member.value, "args")) else {
            return StatusLine::Custom;
        };
        let words = shell::simple_words(&command).unwrap_or_default();
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [program, "statusline"] if is_andon(program) => StatusLine::Ours { program: program.into(), wrapped: None },
            [program, "statusline", "--wrap", wrapped] if is_andon(program) => {
                StatusLine::Ours { program: program.into(), wrapped: Some(wrapped.into()) }
            }
            _ if shell::runs_our_status_line(&command) => StatusLine::Custom,
            _ => StatusLine::Foreign { command },
        }
    }

    pub fn disables_all_hooks(&self) -> bool {
        self.get("disableAllHooks") == Some(true)
    }

    pub fn enables_plugin(&self) -> bool {
        let Some(plugins) = self.0.member(&self.0.root(), "enabledPlugins") else { return false };
        let mut names = self.0.items(&plugins.value).into_iter().filter_map(|plugin| plugin.key);
        names.any(|name| name.starts_with("andon@") && self.0.get(&plugins.value, &name) == Some(true))
    }

    fn surplus_hook(&self, program: &str, events: &[&str]) -> Option<Hook> {
        let mut unclaimed = events.to_vec();
        self.hooks().into_iter().find(|hook| {
            let place = unclaimed.iter().position(|event| *event == hook.event);
            let claimed = place.filter(|_| hook.is_standard && hook.program == program).map(|at| unclaimed.remove(at));
            claimed.is_none()
        })
    }

    fn add_hook(&mut self, program: &str, event: &str) -> Result<()> {
        let program = quote(program);
        let handler =
            format!(r#"{{ "type": "command", "command": {program}, "args": ["hook"], "timeout": {HOOK_TIMEOUT} }}"#);
        hooks::append(&mut self.0, event, &handler)
    }

    /// The program, if the handler runs `andon hook` and nothing else.
    fn hook_program(&self, handler: &Span) -> Option<String> {
        let command: String = self.0.get(handler, "command")?;
        let words = match self.0.get::<Vec<String>>(handler, "args") {
            Some(arguments) => [vec![command], arguments].concat(),
            None => shell::simple_words(&command)?,
        };
        let [program, verb] = <[String; 2]>::try_from(words).ok()?;
        (is_andon(&program) && verb == "hook").then_some(program)
    }

    fn is_standard(&self, group: &Span, handler: &Span) -> bool {
        self.0.get::<String>(group, "matcher").is_none_or(|matcher| matcher.is_empty() || matcher == "*")
            && self.0.member(handler, "args").is_some()
            && self.0.get(handler, "async") != Some(true)
    }

    fn set_status_command(&mut self, command: &str) {
        let line = self.0.member(&self.0.root(), "statusLine");
        if let Some(member) = line.and_then(|line| self.0.member(&line.value, "command")) {
            self.0.replace(&member.value, &quote(command));
        }
    }
}

/// A status line has no exec form, so it goes through a POSIX shell: Git Bash on Windows.
fn our_command(program: &str, wrapped: Option<&str>) -> String {
    let wrap = wrapped.map(|command| format!(" --wrap {}", shell::single_quoted(command))).unwrap_or_default();
    format!("{} statusline{wrap}", shell::word(program))
}
