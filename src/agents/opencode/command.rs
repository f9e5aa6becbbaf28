//! What an OpenCode process is for, by its command line.

use alloc::string::String;

/// The commands that run no conversation in their own process.
#[rustfmt::skip]
const OTHER_COMMANDS: &[&str] = &[
    "completion", "mcp", "attach", "debug", "providers", "auth", "console", "agent", "upgrade", "uninstall", "models",
    "stats", "export", "import", "pr", "session", "plugin", "plug", "db", "generate",
];

/// The options whose value could be taken for a command.
#[rustfmt::skip]
const OPTIONS_WITH_VALUES: &[&str] = &[
    "--log-level", "--port", "--hostname", "--mdns-domain", "--cors", "-m", "--model", "-s", "--session", "--prompt",
    "--agent", "--replay-limit",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The terminal interface, which is a session even before its first prompt.
    Terminal,
    /// Runs conversations for an editor, a browser or other terminals.
    Server,
    /// Runs one prompt for a script.
    Job,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Command {
    pub role: Role,
    /// Whether a request for permission waits for a person. Otherwise it is logged, and settled at once.
    pub asks: bool,
}

impl Command {
    /// `None` for a process that runs no conversation. The program is not among the `arguments`.
    pub fn parse(arguments: &[String]) -> Option<Self> {
        let words = || arguments.iter().map(String::as_str).take_while(|word| *word != "--");
        let has = |options: &[&str]| words().any(|word| options.contains(&word.split('=').next().unwrap_or(word)));
        let is_command =
            |(word, before): &(&str, &str)| !word.starts_with('-') && !OPTIONS_WITH_VALUES.contains(before);
        let role = match words().zip([""].into_iter().chain(words())).find(is_command).map(|(word, _)| word) {
            _ if has(&["-h", "--help", "-v", "--version", "--attach"]) => return None,
            Some("run" | "github") if !has(&["--mini"]) => Role::Job,
            Some("serve" | "web" | "acp") => Role::Server,
            Some(command) if OTHER_COMMANDS.contains(&command) => return None,
            _ => Role::Terminal,
        };
        Some(Self { role, asks: role != Role::Job && !has(&["--auto", "--yolo", "--dangerously-skip-permissions"]) })
    }
}
