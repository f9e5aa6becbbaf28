//! Decodes the JSON in the `data` column of OpenCode's `message` and `part` tables.

use crate::{
    base::{text::Text, time::Millis},
    model::{json::Object, secrets::display, usage::Tokens},
};
use alloc::{string::String, vec::Vec};

/// The keys of a call's input that say best what it does, in order of preference.
const TELLING_INPUTS: [&str; 8] = ["command", "filePath", "url", "query", "pattern", "name", "description", "path"];

/// Names of tools, models and agents are cut here.
const NAME_CHARACTERS: usize = 80;

/// A row lacks what every row of its sort used to have. The words say what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Misshapen(pub &'static str);

#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    Prompt { created_at: Millis },
    Step(Step),
}

/// One request to the model, with the calls that it led to. A turn has one or more.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Step {
    /// The id of the message that it answers, which is the same all through a turn.
    pub prompt: String,
    /// The agent that takes it, such as `build`, `general` or `compaction`.
    pub mode: Text,
    pub model: Option<Text>,
    pub created_at: Millis,
    pub completed_at: Option<Millis>,
    /// Why the model stopped. A step that was given up has none.
    pub finish: Option<String>,
    pub error: Option<StepError>,
    pub tokens: Tokens,
}

#[derive(Clone, Debug, PartialEq)]
pub enum StepError {
    /// The user pressed Esc.
    Aborted,
    Other(Text),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// A `synthetic` one was written by OpenCode itself.
    Words {
        /// As it was written, and not yet masked.
        text: String,
        synthetic: bool,
    },
    Call(Call),
    /// Makes its message a request for a summary.
    Compaction {
        automatic: bool,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    pub id: String,
    pub tool: Text,
    /// As it was written, and not yet masked.
    pub text: String,
    pub status: CallStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallStatus {
    /// The model is still writing it.
    Pending,
    /// OpenCode calls it running even while it waits for permission. It is `past_asking` once it has something to show.
    Running {
        since: Millis,
        past_asking: bool,
    },
    Ended,
    /// The user refused or dismissed it and gave no reason, which ends the turn.
    Refused,
    /// A status that is new to us. The call is passed over, and reported.
    Unknown,
}

impl Message {
    /// `None` for a role that is not known.
    pub fn decode(data: &str) -> Result<Option<Self>, Misshapen> {
        let data = Object::parse(data).ok_or(Misshapen("a message is not a JSON object"))?;
        let role = data.string("role").ok_or(Misshapen("a message has no role"))?;
        let time = data.object("time");
        let created_at = || time.value("created").ok_or(Misshapen("a message has no time"));
        Ok(Some(match role.as_str() {
            "user" => Self::Prompt { created_at: created_at()? },
            "assistant" => Self::Step(Step {
                prompt: data.string("parentID").ok_or(Misshapen("a reply names no prompt"))?,
                mode: name(&data, "mode").or_else(|| name(&data, "agent")).unwrap_or_default(),
                model: name(&data, "modelID"),
                created_at: created_at()?,
                completed_at: time.value("completed"),
                finish: data.string("finish"),
                error: data.value::<Object>("error").map(|error| step_error(&error)),
                tokens: tokens(&data.object("tokens")),
            }),
            _ => return Ok(None),
        }))
    }
}

fn name(object: &Object, key: &str) -> Option<Text> {
    Some(display(&object.excerpt(key)?).cut(NAME_CHARACTERS))
}

/// The error also holds the response's headers and body, which are left alone.
fn step_error(error: &Object) -> StepError {
    match error.excerpt("name") {
        Some(name) if name == "MessageAbortedError" => StepError::Aborted,
        name => StepError::Other(display(&error.object("data").excerpt("message").or(name).unwrap_or_default())),
    }
}

/// OpenCode's `input` leaves out what was cached, and its `output` the reasoning.
fn tokens(counts: &Object) -> Tokens {
    let (cache, count) = (counts.object("cache"), |of: &Object, key| of.value::<u64>(key).unwrap_or(0));
    Tokens {
        input: count(counts, "input"),
        output: count(counts, "output").saturating_add(count(counts, "reasoning")),
        cache_write_5m: count(&cache, "write"),
        cache_write_1h: 0,
        cache_read: count(&cache, "read"),
    }
}

impl Part {
    /// `None` for a type that says nothing about a state, known or not.
    pub fn decode(id: &str, data: &str) -> Result<Option<Self>, Misshapen> {
        let data = Object::parse(data).ok_or(Misshapen("a part of a message is not a JSON object"))?;
        Ok(match data.string("type").ok_or(Misshapen("a part of a message has no type"))?.as_str() {
            "text" => data
                .excerpt("text")
                .map(|text| Self::Words { text: text.into(), synthetic: data.value("synthetic") == Some(true) }),
            "compaction" => Some(Self::Compaction { automatic: data.value("auto") == Some(true) }),
            "tool" => Some(Self::Call(call(id, &data).ok_or(Misshapen("a tool call has no name, status or start"))?)),
            _ => None,
        })
    }
}

fn call(id: &str, data: &Object) -> Option<Call> {
    let state = data.object("state");
    let is_refusal = |error: &str| {
        (error.contains("user rejected permission") && !error.contains("feedback")) || error.contains("user dismissed")
    };
    let status = match state.string("status")?.as_str() {
        "pending" => CallStatus::Pending,
        "running" => CallStatus::Running {
            since: state.object("time").value("start")?,
            past_asking: !state.object("metadata").0.is_empty(),
        },
        "error" if state.excerpt("error").is_some_and(|error| is_refusal(&error)) => CallStatus::Refused,
        "completed" | "error" => CallStatus::Ended,
        _ => CallStatus::Unknown,
    };
    let input = state.object("input");
    let question = || input.value::<Vec<Object>>("questions")?.first()?.excerpt("question");
    let text = TELLING_INPUTS.iter().find_map(|key| input.excerpt(key)).or_else(question);
    Some(Call { id: id.into(), tool: name(data, "tool")?, text: text.unwrap_or_default().into(), status })
}
