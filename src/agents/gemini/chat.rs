//! Reads a session's chat file, line by line, for what its latest turn has come to.
//!
//! The file is a history with edits. The edits remove the lines that say how a turn ended, so they are not applied.

use super::{
    DIALECT,
    hook::{describe_call, name},
};
use crate::{
    base::{text::Text, time::Millis},
    model::{event::Event, json::Object, secrets::display, usage::Tokens},
};
use alloc::{borrow::Cow, string::String, vec::Vec};
use core::time::Duration;

/// More calls than a model makes in one reply.
const MOST_CALLS: usize = 64;

/// Only the latest openings can be those of clients that still run.
const MOST_OPENINGS: usize = 16;

/// After a compaction's summary the client writes the messages that it keeps once more, all at once.
const COPYING_TIME: Duration = Duration::from_secs(2);

/// So many messages of unknown types, in a file with no prompt, are a format that has changed.
const MOST_UNKNOWN: u32 = 3;

const SUMMARY: &str = "<state_snapshot>";

/// How the messages begin that the client writes in the user's name, and that begin no turn.
const NOT_PROMPTS: [&str; 3] = ["<session_context>", "I ran the following shell command:", "Here is the user's editor"];

/// How the notes begin with which a turn is given up.
const CANCELLATIONS: [&str; 3] = ["Request cancelled", "User cancelled the request", "Agent execution stopped"];
const FAILURES: [&str; 4] =
    ["[API Error", "A potential loop was detected", "The session has reached the maximum", "Sending this message ("];

/// The note that follows an error of any wording, if it has ended the turn.
const FAILURE_NOTE: &str = "This request failed";

#[derive(Clone, Debug, Default)]
pub struct Chat {
    pub session: Option<String>,
    /// When a client began the session, and each time that one took it up again.
    pub openings: Vec<Millis>,
    /// The client's summary, or else the first prompt.
    pub title: Option<Text>,
    pub model: Option<Text>,
    pub turn: Option<Turn>,
    /// When the client last printed a note or an error.
    pub noted_at: Millis,
    /// The latest opening is dated only by the file, until a line with a time follows it.
    opening_is_undated: bool,
    copying_until: Millis,
    last_error: Option<Text>,
    unknown: u32,
    /// The latest message of a known type lacks what it has always had.
    misshapen: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Turn {
    /// That of its first message.
    pub id: String,
    pub began_at: Millis,
    /// When its latest message was first written.
    pub moved_at: Millis,
    pub prompt: Text,
    /// Those that wait for approval or are running. The file doesn't say which.
    pub calls: Vec<Call>,
    pub end: Option<End>,
}

#[derive(Clone, Debug)]
pub struct Call {
    pub id: String,
    pub tool: Text,
    pub text: Text,
}

#[derive(Clone, Debug, PartialEq)]
pub enum End {
    /// A reply is first written without its calls, so this may be taken back in a moment.
    Replied(Text),
    Cancelled,
    Failed(Text),
    OutOfQuota(Text),
}

impl Chat {
    /// Takes the next line of a file that was last written at `written_at`.
    pub fn read(&mut self, line: &str, written_at: Millis) {
        let Some(line) = Object::parse(line) else { return };
        let changes = line.object("$set");
        if let Some(at) = changes.instant("lastUpdated").or_else(|| line.instant("timestamp"))
            && core::mem::take(&mut self.opening_is_undated)
            && let Some(opening) = self.openings.last_mut()
        {
            *opening = at.min(*opening);
        }
        if let Some(session) = line.string("sessionId").or_else(|| changes.string("sessionId")) {
            let at = line.instant("startTime");
            self.openings.drain(..self.openings.len().saturating_sub(MOST_OPENINGS - 1));
            self.openings.push(at.unwrap_or(written_at));
            (self.session, self.opening_is_undated) = (Some(session), at.is_none());
        } else if line.raw("$patch").is_some() {
            self.copying_until = Millis::default();
        } else if !line.0.iter().any(|(key, _)| key.starts_with('$')) {
            self.read_message(&line);
        }
        if let Some(summary) = changes.excerpt("summary").or_else(|| line.excerpt("summary")) {
            self.title = Some(display(&summary));
        }
    }

    /// Whether the file is no longer written as this reader expects, so that its turn is not to be believed.
    pub fn has_changed_shape(&self) -> bool {
        self.misshapen || (self.turn.is_none() && self.unknown >= MOST_UNKNOWN)
    }

    fn read_message(&mut self, line: &Object) {
        let kind = line.string("type").unwrap_or_default();
        if !matches!(&*kind, "user" | "gemini" | "info" | "warning" | "error") {
            self.unknown = self.unknown.saturating_add(1);
            return;
        }
        let head = line.string("id").zip(line.instant("timestamp")).filter(|_| line.raw("content").is_some());
        self.misshapen = head.is_none();
        let Some((id, at)) = head else { return };
        match &*kind {
            "user" => self.read_prompt(line, id, at),
            "gemini" => self.read_reply(line, id, at),
            _ => self.read_note(&line.excerpt("content").unwrap_or_default(), kind == "error", id, at),
        }
    }

    fn read_prompt(&mut self, line: &Object, id: String, at: Millis) {
        let Some(words) = words(line, "content") else { return };
        if words.starts_with(SUMMARY) {
            self.copying_until = at + COPYING_TIME;
        } else if at >= self.copying_until && !NOT_PROMPTS.iter().any(|start| words.starts_with(start)) {
            // What the user typed, where that differs from what was sent.
            let prompt = display(&self::words(line, "displayContent").unwrap_or(words));
            self.title.get_or_insert_with(|| prompt.clone());
            self.turn = Some(Turn { id, began_at: at, moved_at: at, prompt, ..Turn::default() });
            self.last_error = None;
        }
    }

    fn read_reply(&mut self, line: &Object, id: String, at: Millis) {
        let (text, calls) = (line.value::<String>("content"), line.raw("toolCalls"));
        // A reply that the client made up or copied has parts for its content, and cost nothing.
        if text.is_none() && calls.is_none() && tokens(line).is_none() {
            return;
        }
        let calls = calls.map_or(Some(Vec::new()), |_| line.value::<Vec<Object>>("toolCalls"));
        let is_whole = |call: &Object| ["id", "name", "status"].iter().all(|key| call.string(key).is_some());
        let Some(calls) = calls.filter(|calls| calls.iter().all(is_whole)) else {
            self.misshapen = true;
            return;
        };
        self.model = line.excerpt("model").map(|model| name(&model)).or(self.model.take());
        let turn = self.turn.get_or_insert_with(|| Turn { id, began_at: at, ..Turn::default() });
        // An interrupted call's reply is written again after the note that ends its turn.
        if at < turn.moved_at || (at == turn.moved_at && !matches!(turn.end, None | Some(End::Replied(_)))) {
            return;
        }
        let open = calls.iter().filter(|call| call.string("status").is_some_and(|status| !is_over(&status)));
        let call = |call: &Object| {
            let tool = name(&call.string("name").unwrap_or_default());
            let text = text_of("ChatCall", &tool, &describe_call(&call.object("args")));
            Call { id: call.string("id").unwrap_or_default(), tool, text }
        };
        (turn.moved_at, turn.calls) = (at, open.map(call).take(MOST_CALLS).collect());
        turn.end = calls.is_empty().then(|| End::Replied(text_of("ChatReply", "", &text.unwrap_or_default())));
        self.last_error = None;
    }

    fn read_note(&mut self, note: &str, is_error: bool, id: String, at: Millis) {
        self.noted_at = at;
        let is_among = |starts: &[&str]| starts.iter().any(|start| note.starts_with(start));
        let is_running = self.turn.as_ref().is_some_and(|turn| turn.end.is_none());
        let end = if is_among(&CANCELLATIONS) {
            End::Cancelled
        } else if is_among(&FAILURES) {
            if note.contains("exhausted your") { End::OutOfQuota(display(note)) } else { End::Failed(display(note)) }
        } else if let Some(error) = self.last_error.take_if(|_| is_running && note.starts_with(FAILURE_NOTE)) {
            End::Failed(error)
        } else {
            self.last_error = is_error.then(|| display(note)).or(self.last_error.take());
            return;
        };
        // A turn can end before its prompt is written.
        let turn = self.turn.take().filter(|_| is_running).unwrap_or(Turn { id, began_at: at, ..Turn::default() });
        self.turn = Some(Turn { moved_at: at, calls: Vec::new(), end: Some(end), ..turn });
    }
}

/// What a reply cost. `None` for any other line.
pub fn tokens(line: &Object) -> Option<Tokens> {
    let counts = line.object("tokens");
    let count = |key: &str| counts.value::<u64>(key).unwrap_or_default();
    // `input` includes what was cached, and leaves out what the server's own tools added to the prompt.
    let cache_read = count("cached").min(counts.value("input")?);
    Some(Tokens {
        input: (count("input") - cache_read).saturating_add(count("tool")),
        output: count("output").saturating_add(count("thoughts")),
        cache_read,
        ..Tokens::default()
    })
}

/// What the event of this name would keep of `raw`.
fn text_of(event: &str, tool: &str, raw: &str) -> Text {
    Event { name: event.into(), tool: tool.into(), ..Event::default() }.with_text(raw, &DIALECT).text
}

fn is_over(status: &str) -> bool {
    matches!(status, "success" | "error" | "cancelled")
}

/// The first text of a message. `None` for one that carries calls' results.
fn words<'a>(line: &Object<'a>, key: &str) -> Option<Cow<'a, str>> {
    let Some(parts) = line.value::<Vec<Object>>(key) else { return line.excerpt(key) };
    let has_results = parts.iter().any(|part| part.raw("functionResponse").is_some());
    parts.iter().find_map(|part| part.excerpt("text")).filter(|_| !has_results)
}
