//! Reads a scenario.

use super::Grammar;
use crate::{
    base::time::Millis,
    host::config::parse_duration,
    model::{
        input::{Clue, Input, Update},
        process::Process,
    },
};
use anyhow::{Context, anyhow, bail};
use std::{collections::BTreeMap, time::Duration};

#[derive(Clone, Debug)]
pub struct Line {
    /// From 1, for messages.
    pub number: usize,
    pub at: Millis,
    pub input: Input,
    /// What follows `=>`.
    pub expected: Option<String>,
}

/// `start` is the instant that the scenario's times count from.
pub fn parse(grammar: &Grammar, text: &str, start: Millis) -> anyhow::Result<Vec<Line>> {
    let mut pids = BTreeMap::new();
    let lines = text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty() && !line.trim().starts_with('#'));
    lines
        .map(|(line, number)| {
            parse_line(grammar, line, number, start, &mut pids).with_context(|| format!("line {number}"))
        })
        .collect()
}

fn parse_line(
    grammar: &Grammar,
    line: &str,
    number: usize,
    start: Millis,
    pids: &mut BTreeMap<String, u32>,
) -> anyhow::Result<Line> {
    let (action, expected) =
        line.split_once("=>").map_or((line, None), |(action, expected)| (action, Some(expected.trim().into())));
    let mut action = Action::parse(action)?;
    let at = start + span(&action.word(0))?;
    let session = action.word(2);
    // Each session has a client of its own, unless a line says `pid=`.
    let next_pid = 1000 + pids.len() as u32;
    let own_pid = *pids.entry(session.clone()).or_insert(next_pid);
    let process = match action.take("pid").as_deref() {
        Some("none") => None,
        Some(pid) => Some(Process { pid: pid.parse()?, start: 1 }),
        None => Some(Process { pid: own_pid, start: 1 }),
    };
    let client = || process.context("this needs a process");
    let input = match (action.word(1).as_str(), action.word(3).as_str()) {
        ("hook", _) => {
            let (title, attended) = (action.take("title"), action.take("attended"));
            let mut input = (grammar.event)(action, process, at)?;
            if let Input::Event(event, origin) = &mut input {
                event.title = title.map(Into::into);
                origin.attended = attended.map(|attended| attended.parse()).transpose()?;
            }
            input
        }
        ("file", "gone") => Input::SelfReportGone(client()?),
        ("file", "outdated") => Input::SelfReportOutdated(client()?),
        ("file", _) => Input::SelfReport(client()?, (grammar.self_report)(action, client()?, at)?),
        ("exit", _) => Input::Exit(client()?),
        ("sign", "tools") => Input::Clue { session, clue: Clue::ToolProcesses(action.word(4).parse()?) },
        ("sign", "started") => Input::Clue { session, clue: Clue::CallStarted(action.word(4)) },
        ("sign", "interrupted") => Input::Clue { session, clue: Clue::Interrupted(at) },
        ("sign", "written") => Input::Clue { session, clue: Clue::Written },
        ("sign", "grew") => Input::Clue { session, clue: Clue::WrittenAt(at) },
        (verb @ ("suspend" | "resume"), _) => Input::Suspended(client()?, verb == "suspend"),
        ("snooze", time) => Input::Snooze(session, span(time)?),
        ("statusline", _) => (grammar.vitals)(action)?,
        ("update", state) => Input::Update(Update {
            cwd: directory(&session),
            session,
            state: state.parse().map_err(anyhow::Error::msg)?,
            name: None,
            pane: None,
        }),
        ("delete", _) => Input::Delete(session),
        ("seen", _) => Input::Seen(session),
        (verb @ ("front" | "behind"), _) => Input::InFront(session, verb == "front"),
        ("wait", _) => Input::Tick,
        (verb, _) => bail!("`{verb}` is not something that can happen in a scenario"),
    };
    Ok(Line { number, at, input, expected })
}

pub fn span(text: &str) -> anyhow::Result<Duration> {
    parse_duration(text).map_err(|reason| anyhow!("`{text}`: {reason}"))
}

pub fn directory(session: &str) -> String {
    format!("/home/me/{session}")
}

/// Words, and `key=value` options whose value may be a JSON string.
pub struct Action {
    words: Vec<String>,
    /// Those not yet taken.
    pub options: BTreeMap<String, String>,
}

impl Action {
    fn parse(mut rest: &str) -> anyhow::Result<Self> {
        let mut action = Self { words: Vec::new(), options: BTreeMap::new() };
        while let Some(token) = rest.split_whitespace().next() {
            rest = rest.trim_start();
            let mut length = token.len();
            match token.split_once('=') {
                Some((key, value)) if value.starts_with('"') => {
                    let mut strings = serde_json::Deserializer::from_str(&rest[key.len() + 1..]).into_iter();
                    action.options.insert(key.into(), strings.next().context("a string is missing")??);
                    length = key.len() + 1 + strings.byte_offset();
                }
                Some((key, value)) => drop(action.options.insert(key.into(), value.into())),
                None => action.words.push(token.into()),
            }
            rest = &rest[length..];
        }
        Ok(action)
    }

    pub fn word(&self, index: usize) -> String {
        self.words.get(index).cloned().unwrap_or_default()
    }

    pub fn take(&mut self, key: &str) -> Option<String> {
        self.options.remove(key)
    }
}
