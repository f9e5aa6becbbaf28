//! Makes a prompt, command or reply into what a session shows of it: one short line, and the whole for an inspector.
//!
//! Secrets are masked first, so no cut can part one from the word that gives it away.

mod markdown;

use super::{
    dialect::{Dialect, Signal, Tool},
    event::Event,
    secrets::{DISPLAY_CHARACTERS, MASK, display, mask, mask_with, whole_words},
    state::State,
};
use crate::base::text::{Passage, Text};
use alloc::{format, vec::Vec};

/// The most that an inspector shows of one text.
pub const WHOLE_CHARACTERS: usize = 2000;

/// How much of a text a hook has time to mask. The end of a longer one is not shown.
pub const READ_BYTES: usize = 32 << 10;

/// Stands for a masked secret while Markdown is taken out, since the usual stars would go with it.
const SECRET: &str = "\u{fffc}";

/// What sort of text an event has, which decides the part of it that is worth a line.
#[derive(Clone, Copy, PartialEq)]
enum Sort {
    /// A command, path or address: every character counts, and the end as much as the start.
    Literal,
    /// Markdown that may close with a question.
    Reply,
    /// Markdown that opens with its subject.
    Plan,
    /// A prompt or a message.
    Plain,
}

impl Sort {
    fn of(event: &Event, dialect: &Dialect) -> Self {
        match ((dialect.signal)(event), (dialect.tool)(&event.tool)) {
            (Some(Signal::Asked(State::WaitingApproval)), _) | (_, Tool::Dialog(State::WaitingApproval)) => Self::Plan,
            (Some(Signal::Asked(State::WaitingQuestion) | Signal::TurnDone | Signal::TurnOver), _)
            | (_, Tool::Dialog(_)) => Self::Reply,
            (Some(signal), _) if signal.names_tool() => Self::Literal,
            (Some(Signal::Reminded(State::WaitingPermission)), _) => Self::Literal,
            _ => Self::Plain,
        }
    }
}

impl Event {
    /// Gives an event that has its name, kind and tool its text, from `raw` as the agent wrote it.
    #[must_use]
    pub fn with_text(mut self, raw: &str, dialect: &Dialect) -> Self {
        let sort = Sort::of(&self, dialect);
        let read = whole_words(raw, READ_BYTES);
        let masked = match sort {
            // Without its marks, `**password**: x` gives a secret away that it did not before.
            Sort::Reply | Sort::Plan => mask(&markdown::strip(&mask_with(read, SECRET)).replace(SECRET, MASK)),
            Sort::Literal | Sort::Plain => mask(read),
        };
        let (mut whole, has_end) = (Passage::new(&masked), read.len() == raw.len());
        if !has_end {
            whole = Passage::new(&format!("{whole}…")).cut(WHOLE_CHARACTERS);
        }
        self.text = match sort {
            Sort::Plain => display(raw),
            Sort::Literal if has_end => whole.on_one_line().cut_middle(DISPLAY_CHARACTERS),
            Sort::Literal => whole.on_one_line().cut(DISPLAY_CHARACTERS),
            Sort::Reply if has_end => gist_of_reply(&whole),
            Sort::Reply | Sort::Plan => run_together(&whole).cut(DISPLAY_CHARACTERS),
        };
        if *whole != *self.text {
            self.whole = whole.cut_middle(WHOLE_CHARACTERS);
        }
        self
    }
}

/// `path` as seen from `root`, if it is under that.
pub fn relative<'a>(path: &'a str, root: &str) -> &'a str {
    let root = root.trim_end_matches(['/', '\\']);
    let rest = path.strip_prefix(root).and_then(|rest| rest.strip_prefix(['/', '\\']));
    // One that climbs out again is clearer as it was written.
    rest.filter(|rest| !root.is_empty() && !rest.is_empty() && !rest.split(['/', '\\']).any(|part| part == ".."))
        .unwrap_or(path)
}

/// All of a short reply. Of a long one, the question that it closes with, or else its start.
fn gist_of_reply(reply: &str) -> Text {
    let all = run_together(reply);
    match closing_question(reply) {
        Some(question) if all.chars().count() > DISPLAY_CHARACTERS => {
            run_together(question).cut_middle(DISPLAY_CHARACTERS)
        }
        _ => all.cut(DISPLAY_CHARACTERS),
    }
}

/// From the start of the last question on, if no more follows it than a remark or a few choices.
fn closing_question(reply: &str) -> Option<&str> {
    let ends_question = |(at, mark): &(usize, &str)| {
        let is_attached = reply[..*at].ends_with(|before: char| !before.is_whitespace());
        let after = reply[at + mark.len()..].trim_start_matches([')', '"', '”']);
        *mark != "?" || (after.is_empty() || (is_attached && after.starts_with(char::is_whitespace)))
    };
    let (end, _) = reply.rmatch_indices(['?', '？', '؟']).find(ends_question)?;
    let ends_sentence = |(at, mark): &(usize, &str)| {
        // The stop of `e.g.` is followed by a small letter.
        let next = reply[at + mark.len()..].strip_prefix(' ');
        !matches!(*mark, "." | "!") || next.is_some_and(|next| !next.starts_with(char::is_lowercase))
    };
    let stop = reply[..end].rmatch_indices(['\n', '.', '!', '。', '！']).find(ends_sentence);
    let start = stop.map_or(0, |(at, mark)| at + mark.len());
    (reply[end..].chars().count() <= DISPLAY_CHARACTERS).then(|| &reply[start..])
}

/// Prose on one line.
fn run_together(prose: &str) -> Text {
    let words: Vec<_> = prose.split_whitespace().collect();
    words.join(" ").into()
}
