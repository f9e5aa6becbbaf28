//! What every command needs in order to print: formats, colour, width, and a closed pipe as an error.

use crate::model::view::{SessionView, View};
use anyhow::bail;
use clap::{ColorChoice, ValueEnum};
use std::{
    env,
    fmt::Display,
    io::{self, IsTerminal, Write},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}

/// Unlike `print!`, this does not panic when the reader has gone.
pub fn out(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(text.as_bytes())?;
    stdout.flush()
}

/// One line on standard error.
pub fn aside(line: impl Display) {
    writeln!(io::stderr(), "{line}").ok();
}

pub fn problems(view: &View) {
    view.problems.iter().for_each(|problem| aside(format_args!("andon: {problem}")));
}

pub fn wants_colour(choice: ColorChoice) -> bool {
    let refused = env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
        || env::var("TERM").is_ok_and(|term| term == "dumb");
    choice == ColorChoice::Always || (choice == ColorChoice::Auto && !refused && io::stdout().is_terminal())
}

/// `None` when the output is not a terminal.
pub fn terminal_width() -> Option<usize> {
    let size = io::stdout().is_terminal().then(ratatui::crossterm::terminal::size)?;
    size.ok().map(|(columns, _)| columns.into()).filter(|columns| *columns > 0)
}

/// The one session that `name` means, or an error that lists the choices.
pub fn one_named<'a>(view: &'a View, name: &str) -> anyhow::Result<&'a SessionView> {
    let titles = |sessions: Vec<&SessionView>| {
        sessions.iter().map(|session| session.title().to_string()).collect::<Vec<_>>().join(", ")
    };
    match view.named(name) {
        found if found.len() == 1 => Ok(found[0]),
        found if !found.is_empty() => bail!("`{name}` could be any of: {}", titles(found)),
        _ if view.sessions.is_empty() => bail!("no session is called `{name}`; none is active"),
        _ => bail!("no session is called `{name}`; there are: {}", titles(view.iter().collect())),
    }
}
