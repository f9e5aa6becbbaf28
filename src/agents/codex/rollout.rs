//! Reads a thread's rollout, line by line, for its latest turn. A line of an unknown type is skipped.

use super::{DIALECT, dialect::QUESTION_TOOL, limits};
use crate::{
    base::{text::Text, time::Millis},
    model::{event::Event, json::Object, secrets::display, self_report::Outcome, usage::Cache},
};
use alloc::{borrow::Cow, string::String, vec::Vec};

/// More calls than the model makes at once.
const MOST_CALLS: usize = 64;

/// What the lines so far amount to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rollout {
    /// From the first line.
    pub meta: Option<Meta>,
    pub turn: Option<Turn>,
    /// The first prompt that was read, which stands for the thread's name until it has one.
    pub first_prompt: Option<Text>,
    pub model: Option<Text>,
    pub context_percent: Option<f64>,
    /// Requests are refused or reviewed by a model, so that no permission dialog opens.
    pub never_asks: bool,
    pub limits: Option<Cache>,
    /// The first line, or one since the latest turn began, is one that the format we know can't have.
    pub is_strange: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Meta {
    pub cwd: Option<String>,
    /// The thread that it is part of, as a subagent, a reviewer or a side chat.
    pub parent: Option<String>,
    /// Its hooks name itself as their session, and not its parent.
    pub is_own_session: bool,
    /// `codex exec` started it.
    pub is_job: bool,
    /// A program that isn't one of Codex's own started it.
    pub is_foreign: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Turn {
    pub began_at: Millis,
    /// When it began or ended, or a question was last asked or answered.
    pub changed_at: Millis,
    /// When a call last began or ended.
    pub moved_at: Millis,
    pub outcome: Option<Outcome>,
    /// The prompt, and then the last words, the plan or the error.
    pub text: Text,
    pub question: Option<Question>,
    /// The calls that have no output yet, each with its command if it has just one.
    pub calls: Vec<(String, Option<Text>)>,
    plan: Option<Text>,
    has_compacted: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Question {
    /// The call that waits for the answer. With none, the turn goes on meanwhile, and the answer is a message.
    call: Option<String>,
    pub text: Text,
}

impl Rollout {
    pub fn take(&mut self, line: &str) {
        let Some(line) = Object::parse(line) else { return };
        let (Some(kind), Some(at)) = (line.string("type"), line.instant("timestamp")) else {
            self.is_strange = true;
            return;
        };
        let payload = line.object("payload");
        match (kind.as_str(), payload.string("type").as_deref()) {
            // A fork's copy of its history holds the first line of the original too.
            ("session_meta", _) if self.meta.is_none() => self.meta = Some(Meta::of(&payload)),
            ("turn_context", _) => self.take_context(&payload),
            ("event_msg", Some("task_started" | "turn_started")) => {
                self.is_strange &= self.meta.as_ref().is_none_or(|meta| meta.cwd.is_none());
                self.begin_turn(at);
            }
            ("event_msg", Some("token_count")) => self.take_counts(&payload, at),
            ("event_msg", Some(end @ ("task_complete" | "turn_complete" | "turn_aborted"))) => {
                self.turn.get_or_insert_default().end(end == "turn_aborted", &payload, at);
            }
            // A command that outlives its turn is written after the end.
            (_, Some(what)) => {
                if let Some(turn) = self.turn.as_mut().filter(|turn| turn.outcome.is_none()) {
                    turn.take(what, &payload, at);
                    self.first_prompt =
                        self.first_prompt.take().or(Some(turn.text.clone()).filter(|text| !text.is_empty()));
                }
            }
            _ => {}
        }
    }

    pub fn begin_turn(&mut self, at: Millis) {
        self.turn = Some(Turn { began_at: at, changed_at: at, moved_at: at, ..Turn::default() });
    }

    fn take_context(&mut self, context: &Object) {
        // Each of these follows the start of its turn.
        self.is_strange |= self.turn.is_none();
        self.model = context.string("model").map(|model| display(&model).cut(80));
        self.never_asks = context.string("approval_policy").is_some_and(|policy| policy == "never")
            || context.string("approvals_reviewer").is_some_and(|reviewer| reviewer != "user");
        if let Some((meta, cwd)) = self.meta.as_mut().zip(context.string("cwd")) {
            meta.cwd = Some(cwd);
        }
    }

    fn take_counts(&mut self, counts: &Object, at: Millis) {
        let info = counts.object("info");
        let used = info.object("last_token_usage").value::<u32>("total_tokens");
        if let Some((used, window @ 1..)) = used.zip(info.value::<u32>("model_context_window")) {
            self.context_percent = Some((100.0 * f64::from(used) / f64::from(window)).min(100.0));
        }
        self.limits = limits::decode(&counts.object("rate_limits"), at).or(self.limits.take());
    }
}

impl Meta {
    fn of(meta: &Object) -> Self {
        let id = meta.string("id");
        let root = meta.string("session_id").filter(|root| Some(root) != id.as_ref());
        let beside = meta.string("forked_from_id").filter(|_| meta.value("attached_thread") == Some(true));
        let subagent_of = meta.string("parent_thread_id").map(|parent| root.unwrap_or(parent));
        Self {
            cwd: meta.string("cwd"),
            is_own_session: subagent_of.is_none(),
            parent: subagent_of.or(beside),
            is_job: meta.string("source").is_some_and(|source| source == "exec" || source == "mcp"),
            is_foreign: meta.string("originator").is_some_and(|name| !name.to_lowercase().starts_with("codex")),
        }
    }
}

impl Turn {
    fn take(&mut self, what: &str, payload: &Object, at: Millis) {
        match what {
            "item_completed" => self.take_item(&payload.object("item"), at),
            "function_call" | "custom_tool_call" => self.begin_call(payload, at),
            "function_call_output" | "custom_tool_call_output" => {
                let id = payload.string("call_id");
                self.calls.retain(|(open, _)| Some(open) != id.as_ref());
                self.moved_at = at;
                self.answer(|question| question.call.is_some() && question.call == id, at);
            }
            _ => {}
        }
    }

    fn take_item(&mut self, item: &Object, at: Millis) {
        match item.string("type").unwrap_or_default().as_str() {
            "UserMessage" => {
                self.answer(|_| true, at);
                if self.text.is_empty() {
                    let parts: Vec<Object> = item.value("content").unwrap_or_default();
                    self.text = shown(parts.iter().find_map(|part| part.excerpt("text")));
                }
            }
            "AgentMessage" => {
                if let Some(text) = first_question(item) {
                    (self.question, self.changed_at) = (Some(Question { call: None, text: as_question(&text) }), at);
                }
            }
            "Plan" => self.plan = Some(as_in_hook("Stop", &item.excerpt("text").unwrap_or_default())),
            "ContextCompaction" => self.has_compacted = true,
            _ => {}
        }
    }

    fn begin_call(&mut self, call: &Object, at: Millis) {
        let Some(id) = call.string("call_id") else { return };
        let input = call.value::<String>("arguments").or_else(|| call.value("input")).unwrap_or_default();
        if call.string("name").is_some_and(|name| name == QUESTION_TOOL) {
            let text = as_question(&Object::parse(&input).as_ref().and_then(first_question).unwrap_or_default());
            (self.question, self.changed_at) = (Some(Question { call: Some(id), text }), at);
        } else if self.calls.len() < MOST_CALLS {
            self.calls.push((id, only_command(&input).map(|command| as_in_hook("PreToolUse", &command))));
        }
        self.moved_at = at;
    }

    fn answer(&mut self, is_answered: impl Fn(&Question) -> bool, at: Millis) {
        if self.question.take_if(|question| is_answered(question)).is_some() {
            self.changed_at = at;
        }
    }

    fn end(&mut self, aborted: bool, end: &Object, at: Millis) {
        let (error, last_words) = (end.object("error"), end.excerpt("last_agent_message"));
        let (outcome, text) = match self.plan.take() {
            _ if aborted => (Outcome::Stopped, Text::default()),
            _ if error.string("codex_error_info").is_some_and(|info| info == "usage_limit_exceeded") => {
                (Outcome::PlanLimit, shown(error.excerpt("message")))
            }
            _ if end.raw("error").is_some_and(|error| error.get() != "null") => {
                (Outcome::Failed, shown(error.excerpt("message").or(end.excerpt("error"))))
            }
            Some(plan) => (Outcome::Plan, plan),
            // `/compact` is a turn too.
            None if self.has_compacted && last_words.is_none() => (Outcome::Quiet, Text::default()),
            None => (Outcome::Done, as_in_hook("Stop", &last_words.unwrap_or_default())),
        };
        *self = Self { began_at: self.began_at, changed_at: at, outcome: Some(outcome), text, ..Self::default() };
    }

    /// The command that the turn waits for, if there is just one.
    pub fn command(&self) -> Option<&Text> {
        if let [(_, command)] = &self.calls[..] { command.as_ref() } else { None }
    }
}

pub(super) fn first_question<'a>(holder: &Object<'a>) -> Option<Cow<'a, str>> {
    let first = holder.value::<Vec<Object>>("questions")?.into_iter().next()?;
    Some(first.excerpt("question").or(first.excerpt("title")).unwrap_or_default())
}

/// The string after the one `cmd:` in a call's arguments, or in the script from which the model calls its tools.
fn only_command(input: &str) -> Option<String> {
    let after_key = |(at, key): (usize, &str)| input[at + key.len()..].trim_start_matches('"').strip_prefix(':');
    let mut values = input.match_indices("cmd").filter_map(after_key);
    let value = values.next().filter(|_| values.next().is_none())?;
    serde_json::Deserializer::from_str(value).into_iter().next()?.ok()
}

/// The line that a hook of this name would make of a text, so that it reads the same whichever of the two brings it.
fn as_in_hook(name: &str, text: &str) -> Text {
    Event { name: name.into(), ..Event::default() }.with_text(text, &DIALECT).text
}

fn as_question(text: &str) -> Text {
    Event { name: "PreToolUse".into(), tool: QUESTION_TOOL.into(), ..Event::default() }.with_text(text, &DIALECT).text
}

fn shown(text: Option<Cow<str>>) -> Text {
    text.map(|text| display(&text)).unwrap_or_default()
}
