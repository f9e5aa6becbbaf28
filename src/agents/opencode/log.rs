//! OpenCode's log, which alone says which process has a conversation, and when it asks for permission.
//!
//! A line is `key=value` pairs, where a value is bare or a JSON string. Each process marks its lines with a random `run`.

use crate::{
    base::{text::Text, time::Millis},
    model::secrets::display,
};
use alloc::{borrow::Cow, collections::VecDeque, string::String, vec::Vec};

/// The bound on each list here. Past it, the member that was heard of longest ago goes.
const MOST_KEPT: usize = 128;

/// What one process has logged.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Run {
    pub id: String,
    pub began_at: Millis,
    /// The directory that it first opened.
    pub directory: Option<String>,
    /// Its latest word is that it has closed a directory, as it does on its way out.
    pub closed: bool,
    /// Subagents' too. The latest to be worked on is first.
    pub conversations: VecDeque<Driven>,
    /// When it asked for a permission, and the name of that. The answer is not logged.
    pub asks: VecDeque<(Millis, String)>,
}

/// A conversation that a process has worked on.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Driven {
    pub id: String,
    /// When it last began a step.
    pub at: Millis,
    /// When it last left off, at the end of a turn or on Esc.
    pub left_at: Option<Millis>,
    /// When and how the latest request to the model failed, if there has been none since.
    pub failure: Option<(Millis, Text)>,
}

impl Run {
    pub fn driven(&self, conversation: &str) -> Option<&Driven> {
        self.conversations.iter().find(|driven| driven.id == conversation)
    }

    fn take(&mut self, line: &Line, at: Millis) -> Option<()> {
        let message = line.get("message")?;
        match &*message {
            "creating instance" => {
                self.closed = false;
                self.directory = self.directory.take().or(line.get("directory").map(String::from));
            }
            "disposing instance" => self.closed = true,
            "asking" => {
                self.asks.truncate(MOST_KEPT - 1);
                self.asks.push_front((at, line.get("permission")?.into()));
            }
            "loop" => {
                let id = line.get("session.id")?.into_owned();
                self.closed = false;
                self.conversations.retain(|driven| driven.id != id);
                self.conversations.truncate(MOST_KEPT - 1);
                self.conversations.push_front(Driven { id, at, ..Driven::default() });
            }
            "exiting loop" | "cancel" => self.named_by(line)?.left_at = Some(at),
            // A small model writes the title, and the turn does not wait for that.
            _ if line.get("small").as_deref() == Some("true") => {}
            "stream" => self.named_by(line)?.failure = None,
            "stream error" => {
                let error = line.get("error.error").or_else(|| line.get("error")).unwrap_or_default();
                let words = error.split_once("Error: ").map_or(&*error, |(_, words)| words);
                self.named_by(line)?.failure = Some((at, display(words)));
            }
            _ => {}
        }
        Some(())
    }

    fn named_by(&mut self, line: &Line) -> Option<&mut Driven> {
        let id = line.get("session.id")?;
        self.conversations.iter_mut().find(|driven| driven.id == id)
    }
}

/// The run that was heard from last is last.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Runs(pub Vec<Run>);

impl Runs {
    pub fn get(&self, id: &str) -> Option<&Run> {
        self.0.iter().find(|run| run.id == id)
    }

    /// Takes one line, and says whether it is the first of its run. A run for which `is_live` holds is never forgotten.
    pub fn take(&mut self, line: &str, is_live: impl Fn(&str) -> bool) -> bool {
        let line = Line(line);
        let at = line.get("timestamp").and_then(|time| time.parse::<jiff::Timestamp>().ok());
        let Some((id, at)) = line.get("run").zip(at.map(|at| Millis(at.as_millisecond()))) else { return false };
        let known = self.0.iter().rposition(|run| run.id == id).map(|place| self.0.remove(place));
        let is_new = known.is_none();
        let mut run = known.unwrap_or_else(|| Run { id: id.into(), began_at: at, ..Run::default() });
        run.take(&line, at);
        if self.0.len() >= MOST_KEPT
            && let Some(oldest) = self.0.iter().position(|run| !is_live(&run.id))
        {
            self.0.remove(oldest);
        }
        self.0.push(run);
        is_new
    }
}

pub struct Line<'a>(pub &'a str);

impl<'a> Line<'a> {
    /// The first value of `key`. Text inside another value is never taken for a key.
    pub fn get(&self, key: &str) -> Option<Cow<'a, str>> {
        let mut rest = self.0.trim_end();
        loop {
            let (name, after) = rest.trim_start().split_once('=')?;
            let (value, after) = after.split_at(value_length(after)?);
            match name == key {
                true if value.starts_with('"') => return serde_json::from_str::<String>(value).ok().map(Cow::Owned),
                true => return Some(value.into()),
                false => rest = after,
            }
        }
    }
}

/// `None` for a string that is not closed.
fn value_length(text: &str) -> Option<usize> {
    let Some(inside) = text.strip_prefix('"') else { return Some(text.find(' ').unwrap_or(text.len())) };
    let mut escaped = false;
    let end = inside.bytes().position(|byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    Some(end? + 2)
}
