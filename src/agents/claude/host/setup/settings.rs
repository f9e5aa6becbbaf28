//! andon's entries in Claude Code's `settings.json`: text in, text out.
//!
//! An entry is recognised by its command alone, because the client drops keys that it doesn't know.

use super::shell::{self, is_andon};
use crate::host::{
    setup::{
        call::{self, Location},
        hooks::{self, Handler},
        json::{Item, Json, Span, quote},
    },
    shell::Shell,
};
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
    pub program: Location,
    /// It runs synchronously, for every such event, and through a shell only to search, as `andon setup` writes it.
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
        program: Location,
        wrapped: Option<String>,
    },
    /// It isn't a command, or the user has built `andon statusline` into a longer one. It is left alone.
    Custom,
}

/// How our status line holds the user's own command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wrap {
    /// As a POSIX shell's word.
    Quoted,
    /// So that it means the same to each shell on Windows.
    Escaped,
}

impl Wrap {
    fn option(self) -> &'static str {
        match self {
            Self::Quoted => "--wrap",
            Self::Escaped => "--wrap-escaped",
        }
    }

    /// The command that an option of `andon statusline` and its value name.
    pub fn read(option: &str, value: &str) -> Option<String> {
        if option == Self::Escaped.option() {
            shell::unescape(value)
        } else {
            (option == Self::Quoted.option()).then(|| value.into())
        }
    }
}

impl Settings {
    pub fn parse(text: &str) -> Result<Self> {
        Json::parse(text).map(Self)
    }

    pub fn text(&self) -> &str {
        self.0.text()
    }

    /// Our hooks and our status line, for a POSIX shell.
    pub fn install(&mut self, program: &Location, events: &[&str]) -> Result<()> {
        self.install_hooks(program, events).map(|()| self.install_status_line(program, Wrap::Quoted))
    }

    /// Leaves exactly one hook of ours on each of `events`, and none on others.
    pub fn install_hooks(&mut self, program: &Location, events: &[&str]) -> Result<()> {
        while let Some(surplus) = self.surplus_hook(program, events) {
            self.0.remove(&surplus.extent);
        }
        let hooked: Vec<String> = self.hooks().into_iter().map(|hook| hook.event).collect();
        for event in events.iter().filter(|event| !hooked.iter().any(|hooked| hooked == *event)) {
            self.add_hook(program, event)?;
        }
        Ok(())
    }

    pub fn install_status_line(&mut self, program: &Location, wrap: Wrap) {
        match self.status_line() {
            StatusLine::Missing => {
                let command = quote(&our_command(program, wrap, None));
                self.0
                    .append(&self.0.root(), &format!(r#""statusLine": {{ "type": "command", "command": {command} }}"#));
            }
            StatusLine::Foreign { command } => self.set_status_command(&our_command(program, wrap, Some(&command))),
            StatusLine::Ours { program: earlier, wrapped } if earlier != *program || wrap == Wrap::Escaped => {
                self.set_status_command(&our_command(program, wrap, wrapped.as_deref()));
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
        self.uninstall_status_line();
        while let Some(hook) = self.hooks().pop() {
            self.0.remove(&hook.extent);
        }
    }

    pub fn uninstall_status_line(&mut self) {
        loop {
            match (self.status_line(), self.0.member(&self.0.root(), "statusLine")) {
                (StatusLine::Ours { wrapped: Some(command), .. }, _) => self.set_status_command(&command),
                (StatusLine::Ours { wrapped: None, .. }, Some(member)) => self.0.remove(&member),
                _ => break,
            }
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
        let is_installed = earlier.install(&"andon".into(), &events).is_ok();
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
            let program = self.hook_program(&value)?;
            Some(Hook { event, is_standard: self.is_standard(&group, &value, &program), program, extent })
        };
        hooks::handlers(&self.0).into_iter().filter_map(ours).collect()
    }

    pub fn status_line(&self) -> StatusLine {
        let Some(member) = self.0.member(&self.0.root(), "statusLine") else { return StatusLine::Missing };
        let (Some(command), None) = (self.status_command(), self.0.member(&member.value, "args")) else {
            return StatusLine::Custom;
        };
        if let Some((program, rest)) = Location::of_search(&command) {
            let mut guesses = [None, shlex::split(rest).and_then(|mut words| words.pop())].into_iter();
            if let Some(wrapped) = guesses.find(|it| our_command(&program, Wrap::Quoted, it.as_deref()) == command) {
                return StatusLine::Ours { program, wrapped };
            }
        }
        let words = shell::simple_words(&command).unwrap_or_default();
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            [program, "statusline"] if is_andon(program) => StatusLine::Ours { program: program.into(), wrapped: None },
            [program, "statusline", option, value] if is_andon(program) && Wrap::read(option, value).is_some() => {
                StatusLine::Ours { program: program.into(), wrapped: Wrap::read(option, value) }
            }
            _ if shell::runs_our_status_line(&command) => StatusLine::Custom,
            _ => StatusLine::Foreign { command },
        }
    }

    /// Whether the status line is ours, and is written in a way that PowerShell would misread.
    pub fn status_line_needs_posix_shell(&self) -> bool {
        let (StatusLine::Ours { program, wrapped }, Some(command)) = (self.status_line(), self.status_command()) else {
            return false;
        };
        let has_quotes =
            wrapped.is_some_and(|wrapped| wrapped.contains(['\'', '"']) && !command.contains(Wrap::Escaped.option()));
        matches!(program, Location::Search(_)) || command.starts_with(['\'', '"']) || has_quotes
    }

    pub fn disables_all_hooks(&self) -> bool {
        self.get("disableAllHooks") == Some(true)
    }

    pub fn enables_plugin(&self) -> bool {
        let Some(plugins) = self.0.member(&self.0.root(), "enabledPlugins") else { return false };
        let mut names = self.0.items(&plugins.value).into_iter().filter_map(|plugin| plugin.key);
        names.any(|name| name.starts_with("andon@") && self.0.get(&plugins.value, &name) == Some(true))
    }

    fn surplus_hook(&self, program: &Location, events: &[&str]) -> Option<Hook> {
        let mut unclaimed = events.to_vec();
        self.hooks().into_iter().find(|hook| {
            let place = unclaimed.iter().position(|event| *event == hook.event);
            let claimed = place.filter(|_| hook.is_standard && hook.program == *program).map(|at| unclaimed.remove(at));
            claimed.is_none()
        })
    }

    fn add_hook(&mut self, program: &Location, event: &str) -> Result<()> {
        let command = match program {
            Location::Path(path) => format!(r#"{}, "args": ["hook"]"#, quote(path)),
            // Not `sh` with `args`: a client that drops those would have the shell run the payload.
            Location::Search(_) => quote(&call::quiet(Shell::Posix, program, "hook")),
        };
        let handler = format!(r#"{{ "type": "command", "command": {command}, "timeout": {HOOK_TIMEOUT} }}"#);
        hooks::append(&mut self.0, event, None, &handler)
    }

    /// Where the handler finds andon, if it runs `andon hook` and nothing else.
    fn hook_program(&self, handler: &Span) -> Option<Location> {
        let command: String = self.0.get(handler, "command")?;
        match self.0.get::<Vec<String>>(handler, "args") {
            Some(arguments) => (is_andon(&command) && arguments == ["hook"]).then_some(Location::Path(command)),
            None => call::read(&command, "hook"),
        }
    }

    fn is_standard(&self, group: &Span, handler: &Span, program: &Location) -> bool {
        self.0.get::<String>(group, "matcher").is_none_or(|matcher| matcher.is_empty() || matcher == "*")
            && self.0.member(handler, "args").is_some() == matches!(program, Location::Path(_))
            && self.0.get(handler, "async") != Some(true)
    }

    fn set_status_command(&mut self, command: &str) {
        let line = self.0.member(&self.0.root(), "statusLine");
        if let Some(member) = line.and_then(|line| self.0.member(&line.value, "command")) {
            self.0.replace(&member.value, &quote(command));
        }
    }
}

/// A status line has no exec form, so it goes through a shell.
fn our_command(program: &Location, wrap: Wrap, wrapped: Option<&str>) -> String {
    let value = |command: &str| if wrap == Wrap::Escaped { shell::escape(command) } else { command.into() };
    let option = wrapped.map(|command| format!(" {} {}", wrap.option(), shell::single_quoted(&value(command))));
    let (search, word) = program.in_posix();
    let ours = format!("{word} statusline{}", option.unwrap_or_default());
    if search.is_empty() {
        return ours;
    }
    // A machine with no andon keeps the user's own line.
    let without = wrapped.map_or_else(|| "cat >/dev/null".into(), |own| format!("eval {}", shell::single_quoted(own)));
    format!("{search}command -v {word} >/dev/null && exec {ours}; {without}")
}
