//! Writes one session's evidence as a scenario. Every id, path and text becomes a token, the same
//! token for the same value, which is all that the rules need of them.

use super::Grammar;
use crate::{
    base::time::Millis,
    model::{
        event::{Event, Origin, Route, Task},
        input::{Clue, Input},
        process::Process,
        self_report::SelfReport,
        state::State,
    },
};
use serde_json::json;
use std::collections::BTreeMap;

const SESSION: &str = "project";

/// An input, and the session's state after it.
pub struct Step {
    pub at: Millis,
    pub input: Input,
    pub state: Option<State>,
}

pub fn export(grammar: &Grammar, steps: &[Step]) -> String {
    let mut tokens = Tokens::default();
    let mut scenario =
        String::from("# From `andon explain --export`. Correct the state after `=>` where it was wrong.\n");
    let gist = |file: &SelfReport| (file.status, file.status_at, file.spare, file.parked_for.is_some());
    let mut written = None;
    for step in steps {
        let action = match &step.input {
            Input::Event(hook, origin) => tokens.hook(grammar, hook, origin, step.state),
            // A file that was rewritten with the same status says nothing new.
            Input::SelfReport(_, file) if written.replace(gist(file)) == Some(gist(file)) => continue,
            Input::SelfReport(process, file) => {
                format!("file {SESSION} {}{}", status(file, step.at), tokens.pid(Some(*process)))
            }
            Input::SelfReportGone(process) => format!("file {SESSION} gone{}", tokens.pid(Some(*process))),
            Input::SelfReportOutdated(process) => format!("file {SESSION} outdated{}", tokens.pid(Some(*process))),
            Input::Exit(process) => format!("exit {SESSION}{}", tokens.pid(Some(*process))),
            Input::Clue { clue: Clue::ToolProcesses(count), .. } => format!("sign {SESSION} tools {count}"),
            Input::Clue { clue: Clue::CallStarted(id), .. } => format!("sign {SESSION} started {}", tokens.of("c", id)),
            Input::Clue { clue: Clue::Interrupted(_), .. } => format!("sign {SESSION} interrupted"),
            Input::Clue { clue: Clue::Written, .. } => format!("sign {SESSION} written"),
            Input::Update(update) => format!("update {SESSION} {}", update.state),
            Input::Delete(_) | Input::PanesClosed(_) => format!("delete {SESSION}"),
            Input::Seen(_) => format!("seen {SESSION}"),
            Input::InFront(_, is_in_front) => format!("{} {SESSION}", if *is_in_front { "front" } else { "behind" }),
            _ => "wait".into(),
        };
        let time = format!("{:.3}s", step.at.since(steps[0].at).as_secs_f64());
        let expected = step.state.map_or("no sessions".into(), |state| format!("{SESSION} {state}"));
        scenario += &format!("{time:10} {action:70} => {expected}\n");
    }
    scenario
}

fn status(file: &SelfReport, read_at: Millis) -> String {
    let status = json!(file.status);
    let age = file.status_at.or(file.started_at).map(|at| read_at.since(at)).filter(|age| !age.is_zero());
    let age = age.map(|age| format!(" age={:.3}s", age.as_secs_f64())).unwrap_or_default();
    format!(
        "{}{}{age}{}",
        status.as_str().unwrap_or("none"),
        if file.spare || file.parked_for.is_some() { " spare" } else { "" },
        if file.scripted { " scripted=yes" } else { "" }
    )
}

/// The values that have been given tokens so far, by their sort.
#[derive(Default)]
pub struct Tokens(BTreeMap<&'static str, Vec<String>>);

impl Tokens {
    fn number(&mut self, sort: &'static str, value: &str) -> usize {
        let known = self.0.entry(sort).or_default();
        1 + known.iter().position(|known| known == value).unwrap_or_else(|| {
            known.push(value.into());
            known.len() - 1
        })
    }

    pub fn of(&mut self, sort: &'static str, value: &str) -> String {
        format!("{sort}{}", self.number(sort, value))
    }

    /// The first process is the one that a scenario's session has anyway.
    fn pid(&mut self, process: Option<Process>) -> String {
        match process.map(|process| self.number("pid", &format!("{process:?}"))) {
            None => " pid=none".into(),
            Some(1) => String::new(),
            Some(number) => format!(" pid={number}"),
        }
    }

    fn task(&mut self, task: &Task) -> String {
        match task {
            Task::Subagent(id) => format!("subagent:{}", self.of("a", id)),
            Task::Shell(id) => format!("shell:{}", self.of("s", id)),
            Task::Teammate => "teammate:t".into(),
            Task::PaneTeammate(pane) => format!("pane:{}", self.of("%", pane)),
            Task::Workflow => "workflow:w".into(),
        }
    }

    fn hook(&mut self, grammar: &Grammar, hook: &Event, origin: &Origin, state: Option<State>) -> String {
        let mut words = vec!["hook".into(), SESSION.into()];
        words.extend((grammar.event_words)(hook, state, self));
        words.extend(hook.call.as_ref().map(|id| format!("call={}", self.of("c", id))));
        words.extend(hook.turn.as_ref().map(|id| format!("turn={}", self.of("t", id))));
        if let Some(agent) = &hook.subagent {
            words.push(format!(
                "{}={}",
                if agent.kind.is_empty() { "helper" } else { "agent" },
                self.of("a", &agent.id)
            ));
        }
        if let Some(tasks) = &hook.tasks {
            words.push(format!("tasks={}", tasks.iter().map(|task| self.task(task)).collect::<Vec<_>>().join(",")));
        }
        words.extend(hook.launched.as_ref().map(|task| format!("launched={}", self.task(task))));
        if origin.route != Route::Command {
            words.push(format!("route={}", json!(origin.route).as_str().unwrap_or_default()));
        }
        words.join(" ") + &self.pid(origin.process)
    }
}
