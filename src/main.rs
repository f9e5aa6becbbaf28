use andon::{agents::AGENTS, cli, host::sources::hook};
use std::{
    env,
    io::{self, IsTerminal},
    process::ExitCode,
};

fn main() -> ExitCode {
    let arguments: Vec<_> = env::args_os().skip(1).map(|argument| argument.to_string_lossy().into_owned()).collect();
    let asks_for_help = matches!(arguments.get(1).map(String::as_str), Some("-h" | "--help"));
    // Agents run these, so they come before the parser, which is slow and can fail.
    match arguments.split_first() {
        // A hook prints nothing whatever its arguments, so only a person at a terminal gets its help.
        Some((command, rest)) if command == "hook" && !(asks_for_help && io::stdin().is_terminal()) => {
            hook::forward(AGENTS, rest);
            ExitCode::SUCCESS
        }
        Some((command, rest)) if command == "statusline" && !asks_for_help => AGENTS.first().print_status_line(rest),
        None if AGENTS.all.iter().any(|agent| agent.discard_bare_hook()) => ExitCode::SUCCESS,
        _ => cli::run(),
    }
}
