//! Tells apart the windows of one program, by giving a process's terminal a title of ours for a moment.

use super::windows::Candidates;
use crate::{
    base::text::Text,
    host::{
        clock,
        os::{tty, window::Window},
    },
};
use anyhow::{Context, ensure};
use std::{
    fs::File,
    io::Write,
    thread,
    time::{Duration, Instant},
};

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

    pub fn set(candidates: &'a Candidates<'a>) -> anyhow::Result<Self> {
        let occupant = candidates.occupant();
        ensure!(!occupant.is_drawing, "that can be tried only once it has stopped working, or in tmux");
        let mut terminal = tty::open(occupant.pid().context("its process is not known")?)?;
        let title = format!("andon-{}", clock::now().0);
        terminal.write_all(format!("\x1b[22;2t\x1b]2;{title}\x07").as_bytes())?;
        Ok(Self { candidates, terminal, title, former: None })
    }

    /// The window that shows the mark within `timeout`.
    pub fn find(&mut self, timeout: Duration) -> Option<Window> {
        let began = Instant::now();
        while began.elapsed() < timeout {
            if let Some(window) = self.candidates.afresh().into_iter().find(|it| it.title.contains(&self.title)) {
                let before = self.candidates.windows.iter().find(|before| before.id == window.id);
                self.former = before.map(|before| Text::new(&before.title));
                return Some(window);
            }
            thread::sleep(Duration::from_millis(5));
        }
        None
    }
}

impl Drop for Mark<'_> {
    fn drop(&mut self) {
        let former = self.former.take().unwrap_or_default();
        self.terminal.write_all(format!("\x1b]2;{former}\x07\x1b[23;2t").as_bytes()).ok();
    }
}
