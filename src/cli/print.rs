//! What every command needs in order to print: formats, colour, width, and a closed pipe as an error.

use crate::model::view::View;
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
