//! The command line. Each command's arguments and work are in a file of its own.

mod board;
mod choice;
mod completions;
mod demo;
mod doctor;
mod explain;
mod go;
mod list;
mod log;
mod marks;
mod name;
mod notify;
pub mod open;
pub mod print;
mod remote;
mod setup;
mod status;
mod stream;
mod usage;
mod wait;
mod watch;

use crate::{
    base::text::Text,
    compat::{claude_monitor::send, claude_watchdog::edit},
    daemon,
    host::{paths::Paths, uninstalled},
};
use anyhow::Context;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use std::{io, process::ExitCode};

/// Shows what every coding agent's session is doing: working, waiting for you, done or failed.
#[derive(Parser)]
#[command(name = "andon", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

/// The headings of `andon --help`, each with the first of the commands under it.
const GROUPS: [(&str, &str); 4] = [
    ("Every day", "watch"),
    ("Setting up", "setup"),
    ("Scripts and troubleshooting", "status"),
    ("Plumbing", "completions"),
];

// `andon --help` lists these in order.
#[derive(Subcommand)]
enum Command {
    /// Show the sessions live in the terminal (the default)
    Watch(watch::Args),
    /// List the sessions, most urgent first
    List(list::Args),
    /// Go to the next session that needs you, or has failed or finished unseen
    Next,
    /// Go to a session
    Focus(go::Args),
    /// Mark a session's result or failure as seen, or everyone's
    Seen(marks::SeenArgs),
    /// Put a session off for a while
    Snooze(marks::SnoozeArgs),
    /// Show what the sessions did today, and how long they waited for you
    Log(log::Args),
    /// Show the dashboard in the browser
    Open(open::Args),
    /// Show the plan's limits, their pace, and the split by project
    Usage(usage::Args),
    /// Show made-up sessions and usage, leaving your own alone
    Demo(demo::Args),
    /// Add andon's hooks and status line to your agents, and start the daemon at login
    Setup(setup::InstallArgs),
    /// Check the agents, hooks, daemon and config, and say how to mend each fault
    Doctor(choice::Choice),
    /// Send a test notification, or say why none can be shown
    Notify,
    /// Pair the desk displays, and ask things of them
    Board(board::Args),
    /// Add, list or remove other machines whose sessions are shown here
    #[command(subcommand)]
    Remote(remote::Command),
    #[command(about = crate::compat::import::HELP)]
    Import(setup::ImportArgs),
    /// Undo `setup`
    Uninstall(choice::Choice),
    /// Print one line for a status bar or a prompt
    Status(status::Args),
    /// Wait until a session is in a state, or its next turn has ended
    Wait(wait::Args),
    /// Show the evidence behind a session's state
    Explain(explain::Args),
    /// Send the boards one word, as a script or a hook might
    Send(send::Args),
    /// Set a session's state by hand
    Update(edit::UpdateArgs),
    /// Drop a session by hand
    Delete(edit::DeleteArgs),
    /// Drop sessions whose pane has closed
    Reconcile {
        #[arg(short, long, value_enum, default_value_t)]
        format: print::Format,
    },
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Print the man page
    Man,
    /// Run the daemon in the foreground
    Daemon(daemon::Options),
    /// Print this machine's sessions as they change (another machine's andon runs this)
    Stream(stream::Args),
    /// Take one hook payload on standard input (an agent runs this)
    Hook {
        /// The agent that sent it, if not the default one
        #[arg(long, value_name = "NAME")]
        agent: Option<String>,
    },
    /// Take one status-line payload on standard input and print the line (an agent runs this)
    Statusline {
        /// Give the payload to your own status line too, and print what that prints
        #[arg(long, value_name = "COMMAND")]
        wrap: Option<String>,
        /// The same with %XX escapes, as set-up writes it on Windows
        #[arg(long, value_name = "COMMAND")]
        wrap_escaped: Option<String>,
    },
}

/// The command line with its help in [`GROUPS`], which clap can't do for subcommands.
fn with_grouped_help() -> clap::Command {
    let (andon, mut list) = (Cli::command(), String::new());
    let (header, literal) = (*andon.get_styles().get_header(), *andon.get_styles().get_literal());
    for command in andon.get_subcommands().filter(|command| !command.is_hide_set()) {
        let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
        list.extend(
            GROUPS.iter().filter(|group| group.1 == name).map(|group| format!("\n{header}{}:{header:#}\n", group.0)),
        );
        list += &format!("  {literal}{name:13}{literal:#}{about}\n");
    }
    andon.help_template(format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n{list}\n{header}Options:{header:#}\n{{options}}"
    ))
}

pub fn run() -> ExitCode {
    let cli = match with_grouped_help().try_get_matches().and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => cli,
        Err(error) => {
            error.print().ok();
            // Not clap's 2, which would block a tool call if a command were run as a hook.
            return ExitCode::from(u8::from(error.use_stderr()));
        }
    };
    match crate::agents::AGENTS
        .paths()
        .context("can't find andon's files")
        .and_then(|paths| dispatch(cli.command, paths))
    {
        Ok(()) => ExitCode::SUCCESS,
        Err(error)
            if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            let message = format!("{error:#}");
            print::aside(format_args!(
                "Error: {}",
                message.lines().map(|line| Text::new(line).to_string()).collect::<Vec<_>>().join("\n")
            ));
            ExitCode::FAILURE
        }
    }
}

fn dispatch(command: Option<Command>, paths: Paths) -> anyhow::Result<()> {
    // A person asks for these, and they need the daemon. Bars, tmux and other machines run the rest unasked.
    if let Some(
        Command::Open(_)
        | Command::Wait(_)
        | Command::Board(_)
        | Command::Update(_)
        | Command::Delete(_)
        | Command::Seen(_)
        | Command::Snooze(_),
    ) = command
    {
        uninstalled::clear(&paths).ok();
    }
    // A dry run writes nothing, and a daemon's agent is no news to it.
    if !matches!(command, Some(Command::Setup(_) | Command::Daemon(_))) {
        crate::host::ssh_agents::note(&paths);
    }
    match command.unwrap_or(Command::Watch(watch::Args::default())) {
        Command::Watch(args) => watch::run(&paths, &args),
        Command::Demo(args) => demo::run(&paths, &args),
        Command::List(args) => list::run(&paths, &args),
        Command::Log(args) => log::run(&paths, &args),
        Command::Open(args) => open::run(&paths, &args),
        Command::Next => go::next(&paths),
        Command::Focus(args) => go::focus(&paths, &args),
        Command::Seen(args) => marks::seen(&paths, &args),
        Command::Snooze(args) => marks::snooze(&paths, &args),
        Command::Status(args) => status::run(&paths, &args),
        Command::Usage(args) => usage::run(&paths, &args),
        Command::Wait(args) => wait::run(&paths, &args),
        Command::Explain(args) => explain::run(&paths, &args),
        Command::Reconcile { format } => Ok(print::out(&edit::reconcile(&paths, format == print::Format::Json)?)?),
        Command::Update(args) => edit::update(&paths, args),
        Command::Delete(args) => edit::delete(&paths, args, || daemon::restore::view(&paths, false)),
        Command::Setup(args) => setup::install(&paths, &args),
        Command::Uninstall(choice) => setup::uninstall(&paths, &choice),
        Command::Doctor(choice) => doctor::run(&paths, &choice),
        Command::Notify => notify::run(&paths),
        Command::Import(args) => setup::import(&paths, args),
        Command::Completions(args) => completions::script(&args),
        Command::Man => completions::man_page(),
        Command::Board(args) => board::run(&paths, args),
        Command::Send(args) => {
            send::run(&paths, &args)
                .iter()
                .for_each(|trouble| print::aside(format_args!("andon: not sent: {trouble}")));
            Ok(())
        }
        Command::Remote(command) => remote::run(&paths, command),
        Command::Stream(args) => stream::run(&paths, &args),
        Command::Daemon(options) => daemon::run(paths, crate::agents::AGENTS, options),
        Command::Hook { .. } | Command::Statusline { .. } => {
            unreachable!("`main` runs these before the arguments are parsed")
        }
    }
}
