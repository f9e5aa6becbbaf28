//! Tells apart the windows of one program, by giving a process's terminal a title of ours for a moment.

use super::{Occupant, windows::Candidates};
use crate::{
    base::text::Text,
    host::{
        clock,
        os::{tty, window::Window},
    },
};
use anyhow::{Context, ensure};
use std::{fs::File, io::Write, time::Duration};

/// The old title comes back when this is dropped.
pub struct Mark<'a> {
    candidates: &'a Candidates<'a>,
    terminal: File,
    title: String,
    /// What the marked window was called before, for a terminal that keeps no stack of titles.
    former: Option<Text>,
}

impl<'a> Mark<'a> {
    /// How long a terminal may take to show a new title.
    pub const TIMEOUT: Duration = Duration::from_secs(1);

    /// Fails if the process's terminal must be left alone for now.
    pub fn check(occupant: &Occupant) -> anyhow::Result<()> {
        ensure!(!occupant.is_drawing, "that can be tried only once it has stopped working, or in tmux");
        Ok(())
    }

    /// A title that no window has.
    pub fn new_title() -> String {
        format!("andon-{}", clock::now().0)
    }

    pub fn set(candidates: &'a Candidates<'a>) -> anyhow::Result<Self> {
        let occupant = candidates.occupant();
        Self::check(occupant)?;
        let mut terminal = tty::open(occupant.pid().context("its process is not known")?)?;
        let title = Self::new_title();
        terminal.write_all(format!("\x1b[22;2t\x1b]2;{title}\x07").as_bytes())?;
        Ok(Self { candidates, terminal, title, former: None })
    }

    /// The window that shows the mark within `timeout`.
    pub fn find(&mut self, timeout: Duration) -> Option<Window> {
        let window = self.candidates.await_title(&self.title, timeout)?;
        let before = self.candidates.windows.iter().find(|before| before.id == window.id);
        self.former = before.map(|before| Text::new(&before.title));
        Some(window)
    }
}

impl Drop for Mark<'_> {
    fn drop(&mut self) {
        let former = self.former.take().unwrap_or_default();
        self.terminal.write_all(format!("\x1b]2;{former}\x07\x1b[23;2t").as_bytes()).ok();
    }
}
