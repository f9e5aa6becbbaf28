//! Plays what Codex would write and show, on a fake clock, through the real decoders, survey and monitor.

use super::{event, limits, line, meta};
use crate::turns;
use andon::{
    agents::codex::{
        DIALECT,
        command::Role,
        hook,
        pairing::Terminal,
        rollout::Rollout,
        survey::{Loaded, Survey},
        title::Title,
    },
    base::time::Millis,
    model::{
        alert::Trigger,
        event::Origin,
        input::{Clue, Input},
        monitor::{Effect, Monitor},
        pane::Pane,
        process::Process,
        settings::Settings,
        turns::Entry,
        usage::News,
        view::SessionView,
    },
};
use serde_json::json;
use std::time::Duration;

pub const ACCOUNT: &str = "/home/me/.codex";
const SERVER: Process = Process { pid: 100, start: 1 };

/// What can be seen besides rollouts, locks and processes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sources {
    Both,
    Titles,
    Hooks,
    Neither,
    /// Neither, though the hooks are set up and trusted.
    UnloadedHooks,
}

pub struct Desk {
    pub monitor: Monitor,
    pub now: Millis,
    /// How many turns have been announced as done.
    pub announced: usize,
    pub logged: Vec<Entry>,
    sources: Sources,
    threads: Vec<Loaded>,
    terminals: Vec<Terminal>,
}

fn settings() -> Settings {
    Settings { triggers: vec![Trigger::Finished { worked: Duration::ZERO }], ..turns::settings() }
}

impl Desk {
    pub fn new(sources: Sources) -> Self {
        let (monitor, now) = (Monitor::new(settings()), Millis(1_800_000_000_000));
        Self { monitor, now, announced: 0, logged: Vec::new(), sources, threads: Vec::new(), terminals: Vec::new() }
    }

    /// Steps are separated by `;` or lines. `= STATES` waits a second and checks every session's state, in the order of
    /// their ids. Alternatives such as `/hooks STATES` or `/neither STATES` are what must be shown with only those sources.
    #[track_caller]
    pub fn play(&mut self, script: &str) -> &mut Self {
        for step in script.split([';', '\n']).map(str::trim).filter(|step| !step.is_empty()) {
            match step.strip_prefix('=') {
                Some(expected) => self.check(expected),
                None => self.step(&step.split(' ').collect::<Vec<_>>()),
            }
            self.wait(50);
        }
        self
    }

    #[track_caller]
    fn check(&mut self, expected: &str) {
        self.wait(1000);
        let own = format!("{:?}", self.sources).to_lowercase();
        let mut choices = expected.split('/').map(|choice| choice.split_whitespace().collect::<Vec<_>>());
        let usual = choices.next().unwrap();
        let wanted = choices.find(|choice| choice[0] == own).map_or(usual, |choice| choice[1..].to_vec());
        let shown: Vec<_> = self.sessions().iter().map(SessionView::state_label).collect();
        assert_eq!(shown, wanted, "at `={expected}` with {:?}", self.sources);
        // A daemon that restarts here shows the same, and has nothing to announce.
        let (view, announced) = (self.monitor.view().sessions, self.announced);
        self.monitor = serde_json::from_str(&serde_json::to_string(&self.monitor).unwrap()).unwrap();
        self.monitor.configure(settings());
        self.look();
        assert_eq!((self.monitor.view().sessions, self.announced), (view, announced), "restarted at `={expected}`");
        let mut vitals = self.survey().into_iter().filter(|input| matches!(input, Input::Vitals(_)));
        assert_eq!(vitals.find(|input| self.monitor.is_news(input)), None, "told twice at `={expected}`");
    }

    pub fn sessions(&self) -> Vec<SessionView> {
        let mut sessions: Vec<_> = self.monitor.view().iter().cloned().collect();
        sessions.sort_by(|one, other| one.id.cmp(&other.id));
        sessions
    }

    /// Each session's id and pane.
    pub fn places(&self) -> String {
        let place = |it: &SessionView| format!("{}:{}", it.id, it.pane.as_ref().map_or("-", |pane| pane.id.as_str()));
        self.sessions().iter().map(place).collect::<Vec<_>>().join(" ")
    }

    pub fn enter(&mut self, input: &Input) {
        if self.monitor.is_news(input) {
            let effects = self.monitor.handle(self.now, input);
            self.announced += effects.iter().filter(|effect| matches!(effect, Effect::Alert(_))).count();
            self.logged.extend(turns::logged(effects));
        }
    }

    fn wait(&mut self, millis: i64) {
        let until = Millis(self.now.0 + millis);
        while self.now < until {
            self.look();
            self.now = until.min(Millis(self.now.0 + 200));
            self.enter(&Input::Tick);
        }
    }

    fn look(&mut self) {
        self.survey().iter().for_each(|input| self.enter(input));
    }

    fn survey(&self) -> Vec<Input> {
        let threads: Vec<_> = self.threads.iter().collect();
        let without_hooks = matches!(self.sources, Sources::Titles | Sources::Neither).then_some("Blind");
        let (known, terminals) = (self.monitor.known(&DIALECT), &self.terminals);
        Survey { account: ACCOUNT, threads: &threads, terminals, without_hooks, known, now: self.now }.inputs().0
    }

    fn step(&mut self, words: &[&str]) {
        let (now, client) = (self.now, |number: &str| Process { pid: number.parse().unwrap(), start: 1 });
        let item = |item| event(now, &json!({ "type": "item_completed", "item": item }));
        let end = |more: serde_json::Value| event(now, &json!({ "type": "task_complete", "error": more }));
        match *words {
            ["wait", seconds] => self.wait(1000 * seconds.parse::<i64>().unwrap()),
            ["open", number, folder] => self.terminals.push(Terminal {
                process: client(number),
                started_at: now,
                folder: Some(format!("/{folder}")),
                pane: Some(Pane { terminal: "tmux".into(), id: format!("%{number}").into(), server: None }),
                title: None,
            }),
            ["quit", number] => self.exit(client(number)),
            ["crash"] => self.exit(SERVER),
            ["title", number, ref text @ ..] => {
                let text = text.join(" ").replace('!', "[ ! ] Action Required |").replace('*', "⠋");
                let terminal = self.terminals.iter_mut().find(|it| it.process == client(number)).unwrap();
                let is_seen = matches!(self.sources, Sources::Both | Sources::Titles);
                terminal.title = Title::parse(&text, terminal.folder.as_ref().unwrap()).filter(|_| is_seen);
            }
            ["load", id] => self.load(id, SERVER, Role::SharedServer),
            ["load", id, "in", number] => self.load(id, client(number), Role::Terminal),
            ["load", id, "exec", number] => self.load(id, client(number), Role::Job),
            ["reload", id] => self.thread(id).loaded_at = now,
            ["unload", id] => self.threads.retain(|thread| thread.id != id),
            [id, "in", folder] => self.write(id, &meta(now, id, &format!("/{folder}"))),
            [id, "under", parent] => {
                let meta = json!({ "id": id, "session_id": parent, "parent_thread_id": parent, "cwd": "/api" });
                self.write(id, &line(now, "session_meta", &meta));
            }
            [id, "beside", other] => {
                let meta = json!({ "id": id, "forked_from_id": other, "attached_thread": true, "cwd": "/api" });
                self.write(id, &line(now, "session_meta", &meta));
            }
            [id, "named", name] => self.thread(id).name = Some(name.into()),
            [id, "begins"] => self.write(id, &event(now, &json!({ "type": "task_started" }))),
            [id, "prompt", text] => {
                self.step(&[id, "begins"]);
                self.step(&[id, "steer", text]);
            }
            [id, "steer", text] => {
                self.hook(id, "UserPromptSubmit", json!({ "prompt": text }));
                self.write(id, &item(json!({ "type": "UserMessage", "content": [{ "text": text }] })));
            }
            [id, "reviewed"] => {
                self.write(id, &line(now, "turn_context", &json!({ "approvals_reviewer": "auto_review" })))
            }
            [id, "calls", call, ref tool @ ..] => {
                let input = format!(r#"await tools.exec_command({{cmd: "run {call}"}})"#);
                let called = json!({ "type": "custom_tool_call", "name": "exec", "call_id": call, "input": input });
                self.write(id, &line(now, "response_item", &called));
                self.tool_hook(id, "PreToolUse", call, tool);
            }
            [id, "requests", call, ref tool @ ..] => self.tool_hook(id, "PermissionRequest", call, tool),
            [id, "spawns", count] => {
                let clue = Clue::ToolProcesses(count.parse().unwrap());
                if self.monitor.known(&DIALECT).fallback_target(id).is_some_and(|target| target.dialog.is_some()) {
                    self.enter(&Input::Clue { session: id.into(), clue });
                }
            }
            [id, "finishes", call, ref tool @ ..] => {
                self.tool_hook(id, "PostToolUse", call, tool);
                self.write(
                    id,
                    &line(now, "response_item", &json!({ "type": "function_call_output", "call_id": call })),
                );
            }
            [id, "asks", call] => {
                let arguments = json!({ "questions": [{ "question": "Which?" }] }).to_string();
                let called = json!({ "type": "function_call", "name": "request_user_input", "call_id": call, "arguments": arguments });
                self.write(id, &line(now, "response_item", &called));
                self.tool_hook(id, "PreToolUse", call, &["request_user_input"]);
            }
            [id, "wonders"] => {
                self.write(id, &item(json!({ "type": "AgentMessage", "questions": [{ "title": "Size?" }] })))
            }
            [id, "item", kind] => self.write(id, &item(json!({ "type": kind, "text": "Paint it" }))),
            [id, "hook", name, ref trigger @ ..] => self.hook(id, name, json!({ "trigger": trigger.first() })),
            [id, "ends"] => self.write(id, &end(json!(null))),
            [id, "done"] => {
                self.hook(id, "Stop", json!({ "last_assistant_message": "Finished" }));
                self.write(id, &event(now, &json!({ "type": "task_complete", "last_agent_message": "Finished" })));
            }
            [id, "esc"] => {
                self.hook(id, "Interrupt", json!({}));
                self.write(id, &event(now, &json!({ "type": "turn_aborted" })));
            }
            [id, "fails", why] => self.write(id, &end(json!({ "message": "It broke", "codex_error_info": why }))),
            [id, "uses", percent] => {
                self.write(id, &limits(now, percent.parse().unwrap(), 4.0));
                let news = Box::new(News::Cache(self.thread(id).rollout.limits.clone().unwrap()));
                self.enter(&Input::Usage { account: ACCOUNT.into(), news });
            }
            [id, "writes", text] => self.write(id, text),
            _ => panic!("no such step: {words:?}"),
        }
    }

    fn load(&mut self, id: &str, holder: Process, role: Role) {
        let (loaded_at, rollout) = (self.now, Rollout::default());
        self.threads.push(Loaded { id: id.into(), holder, role, directory: None, loaded_at, name: None, rollout });
    }

    fn exit(&mut self, process: Process) {
        self.terminals.retain(|terminal| terminal.process != process);
        self.threads.retain(|thread| thread.holder != process);
        self.enter(&Input::Exit(process));
    }

    fn thread(&mut self, id: &str) -> &mut Loaded {
        self.threads.iter_mut().find(|thread| thread.id == id).unwrap()
    }

    fn write(&mut self, id: &str, line: &str) {
        self.thread(id).rollout.take(line);
    }

    fn tool_hook(&mut self, id: &str, name: &str, call: &str, tool: &[&str]) {
        let (tool, input) = (tool.first().unwrap_or(&"Bash"), json!({ "command": format!("run {call}") }));
        let call = (name != "PermissionRequest").then_some(call);
        self.hook(id, name, json!({ "tool_name": tool, "tool_input": input, "tool_use_id": call }));
    }

    fn hook(&mut self, id: &str, name: &str, mut payload: serde_json::Value) {
        let thread = self.thread(id).clone();
        let meta = thread.rollout.meta.unwrap_or_default();
        let root = meta.parent.filter(|_| !meta.is_own_session);
        if root.is_some() {
            (payload["agent_id"], payload["agent_type"]) = (json!(id), json!("default"));
        }
        (payload["session_id"], payload["hook_event_name"]) = (json!(root.as_deref().unwrap_or(id)), json!(name));
        (payload["cwd"], payload["turn_id"]) =
            (json!(meta.cwd), json!(thread.rollout.turn.map(|it| it.began_at.0.to_string())));
        let (agent, account) = (DIALECT.name.into(), Some(ACCOUNT.into()));
        let origin = Origin { agent, account, process: Some(thread.holder), ..Origin::default() };
        if matches!(self.sources, Sources::Both | Sources::Hooks) {
            self.enter(&Input::Event(Box::new(hook::decode(&payload.to_string()).unwrap()), origin));
        }
    }
}
