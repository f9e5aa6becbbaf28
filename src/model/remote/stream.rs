//! What `andon stream` writes and another machine reads: JSON lines, one session to a line.
//!
//! A greeting opens the stream, and each `beat` closes a batch, of which the first is a snapshot. A beat counts
//! the lines sent so far, so a reader can skip whatever else is printed and still know if one of ours was damaged.

use super::{
    Batch,
    streamed::{StreamedSession, bounded_id},
};
use crate::{
    base::{text::Text, time::Millis},
    model::{
        secrets::display,
        view::{SessionView, View},
    },
};
use alloc::{
    boxed::Box,
    collections::{BTreeMap, BTreeSet},
    string::String,
    sync::Arc,
    vec::Vec,
};
use core::{mem, time::Duration};
use serde::{Deserialize, Serialize};

/// Changes only when an older reader would misread the stream. New keys and kinds of line don't count.
pub const VERSION: u32 = 1;

/// The largest budgeted load. A machine with more sends its most urgent, and those with no known process last.
pub const MOST_SESSIONS: usize = 1024;

/// A [bounded](StreamedSession::bounded) report takes under 56 KiB even if every character takes four bytes.
pub const LONGEST_LINE: usize = 64 << 10;

/// Bytes in a row that are not ours: far more than any login banner.
pub const MOST_NOISE: usize = 1 << 20;

/// A banner need not end its last line, so this is looked for anywhere.
const GREETING_START: &[u8] = br#"{"andon_stream":"#;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Line {
    AndonStream(Greeting),
    Session(Box<StreamedSession>),
    Gone(Text),
    /// Follows the `Gone` of a session that was killed. It is not counted, so that a reader who skips it loses nothing.
    Died(Text),
    /// Answers an [`Ask`]. It is not counted either.
    Went(Went),
    Beat {
        now: Millis,
        sent: u64,
    },
}

/// A line that the reader writes to the sender's input. It names nothing but what the sender has told it.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    /// Select the pane of the session with this id.
    Go(Text),
    /// The same, in the login that was used last. Only for a sender that has said [`Went::has_later_login`].
    GoInLatest(Text),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Went {
    pub id: Text,
    /// Its pane is now on show. A session in no multiplexer has none to select.
    pub selected: bool,
    /// It is in an editor, which has raised its window on the user's machine.
    pub raised: bool,
    /// Why its pane could not be shown.
    pub failure: Option<Text>,
    /// The one that shows it.
    pub login: Option<Login>,
    /// Another has been used since, so that one may have been left behind.
    pub has_later_login: bool,
}

/// What tells one of the user's logins to a machine from the others.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Login {
    pub age_ms: u64,
    /// Its `SSH_CONNECTION`, if it is the first on that connection.
    pub connection: Option<Text>,
}

/// The one line that every release must be able to read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Greeting {
    pub version: u32,
    /// The sender's release.
    pub andon: Text,
    /// The longest gap that the sender leaves between two beats.
    pub heartbeat_ms: u64,
}

#[derive(Default)]
pub struct Encoder {
    told: BTreeMap<String, Arc<SessionView>>,
    sent: u64,
}

impl Encoder {
    /// The greeting and the snapshot.
    pub fn start(heartbeat: Duration, view: &View, now: Millis) -> (Self, Vec<u8>) {
        let (mut encoder, mut bytes) = (Self::default(), Vec::new());
        let heartbeat_ms = u64::try_from(heartbeat.as_millis()).unwrap_or(u64::MAX);
        let greeting = Greeting { version: VERSION, andon: env!("CARGO_PKG_VERSION").into(), heartbeat_ms };
        write(&Line::AndonStream(greeting), &mut bytes);
        let snapshot = encoder.change(view, now).unwrap_or_else(|| encoder.beat(now));
        bytes.extend(snapshot);
        (encoder, bytes)
    }

    /// What has changed among this machine's own sessions. Passing on others' would loop between two machines that
    /// watch each other.
    pub fn change(&mut self, view: &View, now: Millis) -> Option<Vec<u8>> {
        let mut own: Vec<_> = view.sessions.iter().filter(|session| session.host.is_none()).collect();
        own.sort_by_key(|session| session.pid.is_none());
        let own: BTreeMap<_, _> = own.into_iter().take(MOST_SESSIONS).map(|session| (&session.id, session)).collect();
        let gone = self.told.extract_if(.., |id, _| !own.contains_key(id));
        let gone: Vec<_> = gone.map(|(id, _)| id).collect();
        let mut lines: Vec<_> = gone.iter().map(|id| Line::Gone(bounded_id(&Text::new(id)))).collect();
        for (id, session) in own {
            if self.told.get(id) != Some(session) {
                self.told.insert(id.clone(), session.clone());
                lines.push(Line::Session(Box::new(StreamedSession::of(session))));
            }
        }
        let mut bytes = Vec::new();
        lines.iter().for_each(|line| write(line, &mut bytes));
        let died = gone.iter().filter(|id| view.died.contains(id));
        died.for_each(|id| write(&Line::Died(bounded_id(&Text::new(id))), &mut bytes));
        self.sent += lines.len() as u64;
        (!lines.is_empty()).then(|| [bytes, self.beat(now)].concat())
    }

    /// The session that the reader knows by this id.
    pub fn session(&self, id: &Text) -> Option<Arc<SessionView>> {
        self.told.values().find(|session| bounded_id(&Text::new(&session.id)) == *id).cloned()
    }

    /// A beat follows, as a reader acts only on whole batches.
    pub fn answer(&self, went: Went, now: Millis) -> Vec<u8> {
        let mut bytes = Vec::new();
        write(&Line::Went(went), &mut bytes);
        [bytes, self.beat(now)].concat()
    }

    pub fn beat(&self, now: Millis) -> Vec<u8> {
        let mut bytes = Vec::new();
        write(&Line::Beat { now, sent: self.sent }, &mut bytes);
        bytes
    }
}

fn write(line: &Line, bytes: &mut Vec<u8>) {
    bytes.extend(serde_json::to_vec(line).expect("a line has only string keys"));
    bytes.push(b'\n');
}

/// Why the rest of a stream can't be used.
#[derive(Clone, Debug, PartialEq)]
pub enum Fault {
    Version(Greeting),
    /// A line was lost, so only a new snapshot can be trusted.
    Damaged,
    TooManySessions,
    /// Over [`MOST_NOISE`].
    Noise,
}

#[derive(Default)]
pub struct Decoder {
    pub greeting: Option<Greeting>,
    /// How many lines of ours have come.
    pub lines: u64,
    /// The latest answer, until it is taken.
    pub went: Option<Went>,
    /// Not yet masked, which would cost too much for each line of a flood.
    stray: String,
    /// The line so far, up to one byte over the limit.
    line: Vec<u8>,
    noise: usize,
    failed: bool,
    received: u64,
    snapshot: bool,
    known: BTreeSet<Text>,
    /// What the next beat will close. `None` stands for a session that has gone.
    pending: BTreeMap<Text, Option<StreamedSession>>,
    died: BTreeSet<Text>,
}

impl Decoder {
    /// Takes the next bytes, however they are split. Nothing follows a fault.
    pub fn take(&mut self, bytes: &[u8]) -> Vec<Result<Batch, Fault>> {
        let mut heard = Vec::new();
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            if self.failed {
                break;
            }
            let outcome = self.take_piece(piece);
            self.failed = outcome.is_err();
            heard.extend(outcome.transpose());
        }
        heard
    }

    /// The latest line that was not ours, which may say why nothing else is.
    pub fn stray(&self) -> Text {
        display(self.stray.trim())
    }

    fn take_piece(&mut self, piece: &[u8]) -> Result<Option<Batch>, Fault> {
        self.noise += piece.len();
        if self.noise > MOST_NOISE {
            return Err(Fault::Noise);
        }
        self.line.extend(piece.iter().take(LONGEST_LINE + 1 - self.line.len()));
        if !piece.ends_with(b"\n") {
            return Ok(None);
        }
        let bytes = mem::take(&mut self.line);
        let Some(line) = self.parse(&bytes) else {
            // `wsl.exe` complains in UTF-16.
            let text = String::from_utf8_lossy(&bytes).replace('\0', "");
            if !text.trim().is_empty() {
                self.stray = text;
            }
            return Ok(None);
        };
        (self.lines, self.noise) = (self.lines + 1, 0);
        self.take_line(line)
    }

    fn parse(&self, bytes: &[u8]) -> Option<Line> {
        let start = if self.greeting.is_some() { 0 } else { memchr::memmem::find(bytes, GREETING_START)? };
        serde_json::from_slice(bytes.get(start..).filter(|_| bytes.len() <= LONGEST_LINE)?).ok()
    }

    fn take_line(&mut self, line: Line) -> Result<Option<Batch>, Fault> {
        let (id, report) = match line {
            Line::AndonStream(greeting) => {
                let greeting = Greeting { andon: display(&greeting.andon), ..greeting };
                if greeting.version != VERSION {
                    return Err(Fault::Version(greeting));
                }
                *self = Self { greeting: Some(greeting), lines: self.lines, snapshot: true, ..Self::default() };
                return Ok(None);
            }
            Line::Beat { sent, .. } if sent != self.received => return Err(Fault::Damaged),
            Line::Beat { now, .. } => return Ok(Some(self.close_batch(now))),
            Line::Died(id) => {
                self.died.extend(self.pending.contains_key(&id).then_some(id));
                return Ok(None);
            }
            Line::Went(went) => {
                self.went = Some(Went { failure: went.failure.map(|failure| display(&failure)), ..went });
                return Ok(None);
            }
            Line::Session(report) => {
                let report = report.bounded();
                self.known.insert(report.id.clone());
                (report.id.clone(), Some(report))
            }
            Line::Gone(id) => {
                let id = bounded_id(&id);
                self.known.remove(&id);
                (id, None)
            }
        };
        self.received += 1;
        self.pending.insert(id, report);
        // One batch may replace every session with another.
        let too_many = self.known.len() > MOST_SESSIONS || self.pending.len() > 2 * MOST_SESSIONS;
        if too_many { Err(Fault::TooManySessions) } else { Ok(None) }
    }

    fn close_batch(&mut self, now: Millis) -> Batch {
        let mut batch = Batch { now, snapshot: mem::take(&mut self.snapshot), ..Batch::default() };
        batch.died.extend(mem::take(&mut self.died));
        for (id, report) in mem::take(&mut self.pending) {
            match report {
                Some(report) => batch.sessions.push(report),
                None => batch.gone.push(id),
            }
        }
        batch
    }
}
