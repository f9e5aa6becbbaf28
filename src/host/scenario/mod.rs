//! Scenario files: a session's life as lines of text, each an input and what should then be shown.
//! `andon explain --export` writes them, and the tests and the demo play them.
//!
//! ```text
//! 0s    hook api EVENT TOOL text="cargo publish"              => api waiting_permission
//! 4s    file api busy                                         => api running
//! 9.5s  exit api                                              => no sessions
//! ```
//!
//! After its time, a line has one of these, where `S` names a session:
//!
//! - `hook S EVENT [TOOL or KIND]`, with the options `text`, `call`, `turn`, `agent`, `helper`, `role`,
//!   `tasks=subagent:a1,shell:s1`, `launched`, `wakes=60s:PROMPT`, `route`, `pane`, `cwd`, `title`, `attended=false` and
//!   `root`. Any other is a field of the payload.
//! - `file S busy|idle|shell|permission|question|menu|none|gone|outdated [spare]`, with `age`, `name`, `cwd` and
//!   `scripted=yes`.
//! - `sign S tools N|started CALL|interrupted|written|grew`: what processes or the transcript showed.
//! - `exit S`, `suspend S`, `resume S`, `seen S`, `snooze S TIME`, `delete S`, `update S STATE`, `statusline S` or `wait`.
//! - `front S` or `behind S`: whether its pane is in front of the user.
//!
//! Each session has a process of its own, unless a line says `pid=N` or `pid=none`.
//!
//! `=> LABEL STATE [MARK]..., ...` names every session, in order. The marks are `unseen`, `seen`, `needs-you`, `calm`,
//! `shell`, `no-shell`, `background-shell`, `no-background-shell`, `wakes`, `no-wakes`, `quiet`, `lively`, `job`,
//! `attended`, `watched`, `unwatched`, `notified`, `silent`, `sought` and `unsought` (whether the host keeps looking
//! for its pane), `subagents=N` and `detail=TEXT`.

mod export;
mod parse;

pub use export::{Step, Tokens, export};
pub use parse::{Action, Line, directory, parse, span};

use crate::{
    base::time::Millis,
    model::{event::Event, input::Input, process::Process, self_report::SelfReport, state::State},
};
use anyhow::Result;
use std::{io, path::Path};

/// The parts of a scenario that are in one agent's words.
pub struct Grammar {
    /// Reads a `hook` line.
    pub event: fn(Action, Option<Process>, Millis) -> Result<Input>,
    /// Reads a `file` line that happens at the given time.
    pub self_report: fn(Action, Process, Millis) -> Result<SelfReport>,
    /// Reads a `statusline` line.
    pub vitals: fn(Action) -> Result<Input>,
    /// Writes the name, qualifiers and text of an event that led to the given state.
    pub event_words: fn(&Event, Option<State>, &mut Tokens) -> Vec<String>,
}

/// What an agent shows in `andon demo`.
pub struct Showcase {
    pub grammar: &'static Grammar,
    pub script: &'static str,
    /// Writes a made-up account into a directory, and returns its week's history, which only andon itself keeps.
    pub write_account: fn(&Path, Millis) -> io::Result<Input>,
}
