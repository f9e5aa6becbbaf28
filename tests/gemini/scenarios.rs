//! Plays timelines through the real decoders and rules on a fake clock: with hooks and a title, and with each alone.
//!
//! `recorded/` is distilled from the real client, and its expectations are model-labelled. After the time a line has a
//! `hook`, a chat's message by its type, a `title`, `command starts|ends`, `open`, `exit`, or `=> STATE [MARK]`. One that
//! ends `with hooks` or `with title` can be known only so.

use super::{NO_CALLS, header, note, prompt, reply};
use crate::{scenarios::START, turns};
use andon::{
    agents::{
        self,
        gemini::{
            DIALECT,
            chat::Chat,
            hook,
            news::{Seen, Status, Title},
        },
    },
    base::time::Millis,
    model::{
        event::{Event, Origin},
        hiding::Hider,
        input::Input,
        monitor::Monitor,
        process::Process,
        self_report::SelfReport,
        settings::Settings,
        turns::Entry,
    },
};
use serde_json::json;
use std::{collections::BTreeMap, fs, time::Duration};

/// The daemon looks this long after a change.
const SETTLE: Duration = Duration::from_millis(40);

#[derive(Default)]
struct Player {
    monitor: Monitor,
    has_hooks: bool,
    has_title: bool,
    /// Each session that is opened has the next number.
    session: u32,
    client: Option<Process>,
    opened_at: Millis,
    chat: Chat,
    replies: BTreeMap<String, Millis>,
    title: Option<(Status, Millis)>,
    shell_at: Option<Millis>,
    due: Option<Millis>,
    logged: Vec<Entry>,
}

impl Player {
    fn enter(&mut self, at: Millis, input: &Input) {
        self.logged.extend(turns::logged(self.monitor.handle(at, input)));
    }

    fn send(&mut self, event: Event, at: Millis) {
        let origin = Origin { agent: DIALECT.name.into(), process: self.client, ..Origin::default() };
        self.enter(at, &Input::Event(Box::new(Event { session: self.session.to_string(), ..event }), origin));
    }

    fn look_until(&mut self, now: Millis) {
        while let Some(at) = self.due.take_if(|due| *due <= now) {
            let Some(session) = self.monitor.known(&DIALECT).session(&self.session.to_string()) else { continue };
            let title =
                self.title.filter(|_| self.has_title).map(|(status, since)| Title { status, since, read_at: at });
            let (chat, started_at, shell_at) = (Some(&self.chat), self.opened_at, self.shell_at);
            let seen = Seen { chat, started_at, found_at: started_at, title, shell_at, has_exited: false };
            let events = seen.news(session, at);
            self.due = if events.is_empty() { seen.next_look(session, at) } else { Some(SETTLE) }.map(|wait| at + wait);
            events.into_iter().for_each(|event| self.send(event, at));
        }
    }

    fn play(&mut self, words: &[&str], at: Millis) {
        let line = match *words {
            ["title", mark] => {
                return self.title = Status::of_title(&format!("{mark}  Words")).map(|status| (status, at));
            }
            ["command", change] => return self.shell_at = (change == "starts").then_some(at),
            ["exit"] => {
                let exit = Input::Exit(self.client.take().unwrap());
                return self.enter(at, &exit);
            }
            ["hook", ..] if !self.has_hooks => return,
            ["hook", name, ref rest @ ..] => {
                let (first, second) = (rest.first(), rest.get(1));
                let payload = json!({
                    "session_id": "s", "hook_event_name": name, "timestamp": at.0.to_string(), "prompt": first,
                    "prompt_response": first, "trigger": first.filter(|_| name == "PreCompress"),
                    "tool_name": first.filter(|_| name.ends_with("Tool")), "tool_input": { "command": second },
                    "notification_type": (name == "Notification").then_some("ToolPermission"),
                    "details": { "type": first, "command": second },
                });
                self.send(hook::decode(&payload.to_string()).unwrap(), at);
                json!({ "$set": {} })
            }
            ["open"] => {
                self.session += 1;
                let client = *self.client.get_or_insert(Process { pid: self.session, start: 1 });
                let (session, status_at) = (self.session.to_string(), Some(at));
                let report = SelfReport { agent: DIALECT.name.into(), session, status_at, ..SelfReport::default() };
                self.enter(at, &Input::SelfReport(client, report));
                (self.chat, self.opened_at) = (Chat::default(), at);
                header("s", at)
            }
            ["user", words] => prompt(words, at),
            [kind @ ("info" | "error"), words] => note(kind, words, at),
            ["gemini", id, words, ref calls @ ..] => {
                reply(id, words, calls, *self.replies.entry(id.into()).or_insert(at))
            }
            ["patch"] => json!({ "$patch": { "removeIds": [] } }),
            ["results"] => with(prompt("", at), json!([{ "functionResponse": {} }])),
            ["copy", words] => {
                let mut copy = with(reply("copy", "", NO_CALLS, at), json!([{ "text": words }]));
                copy["tokens"] = json!(null);
                copy
            }
            _ => panic!("{words:?} can't happen in a scenario"),
        };
        self.chat.read(&line.to_string(), at);
        self.due = self.due.into_iter().chain([at + SETTLE]).min();
    }

    fn shown(&mut self, at: Millis) -> String {
        self.enter(at, &Input::Tick);
        match &self.monitor.view().sessions[..] {
            [] => "none".into(),
            [one] => format!("{} {}", one.state.name(), if one.unseen { "unseen" } else { "seen" }),
            _ => "several".into(),
        }
    }
}

fn with(mut message: serde_json::Value, content: serde_json::Value) -> serde_json::Value {
    message["content"] = content;
    message
}

fn mistakes(text: &str, has_hooks: bool, has_title: bool, settings: Settings) -> Vec<String> {
    played(text, has_hooks, has_title, settings).1
}

fn played(text: &str, has_hooks: bool, has_title: bool, settings: Settings) -> (Player, Vec<String>) {
    let mut player = Player { monitor: Monitor::new(settings), has_hooks, has_title, ..Player::default() };
    let mut mistakes = Vec::new();
    for line in text.lines().filter(|line| !line.starts_with('#')) {
        let words = shlex::split(line).unwrap();
        let words: Vec<_> = words.iter().map(String::as_str).collect();
        let at = START + Duration::from_secs_f64(words[0].parse().unwrap());
        player.look_until(at);
        let expected = match words[1..] {
            ["=>", .., "with", source] if !(if source == "hooks" { has_hooks } else { has_title }) => continue,
            ["=>", ref expected @ .., "with", _] | ["=>", ref expected @ ..] => expected.join(" "),
            _ => {
                player.play(&words[1..], at);
                continue;
            }
        };
        let shown = player.shown(at);
        if !shown.starts_with(&expected) {
            mistakes.push(format!("hooks {has_hooks}, title {has_title}: {line}, shown {shown}"));
        }
    }
    (player, mistakes)
}

fn check(file: &str) {
    let text = fs::read_to_string(format!("{}/tests/gemini/{file}.txt", env!("CARGO_MANIFEST_DIR"))).unwrap();
    assert!(text.contains("=>"));
    // Hiding text must change no state.
    for hider in [None, Some(Hider { salt: 7, dialects: agents::DIALECTS })] {
        let play = |(hooks, title)| mistakes(&text, hooks, title, Settings { hider, ..agents::settings() });
        let found = [(true, true), (true, false), (false, true)].map(play).concat();
        assert!(found.is_empty(), "\n{}", found.join("\n"));
    }
}

macro_rules! scenarios {
    ($folder:ident: $($name:ident)*) => {
        mod $folder {
            $(#[test]
            fn $name() {
                super::check(concat!(stringify!($folder), "/", stringify!($name)));
            })*
        }
    };
}

scenarios!(recorded: compaction errors_and_limit interrupts killed mcp_tool permission_approved permission_denied
    plain_turn print_mode question_and_plan subagent_permission untrusted_folder);
scenarios!(rules: hook_after_esc hook_before_error no_turn silent_command silent_end two_subagents);

#[test]
fn a_wrong_expectation_is_caught() {
    assert_eq!(mistakes("1 open\n2 user Go\n3 => waiting_input", false, true, agents::settings()).len(), 1);
}

#[test]
fn each_turn_is_logged_once_with_its_outcome() {
    for (text, outcomes) in [
        (include_str!("recorded/permission_approved.txt"), "done done"),
        (include_str!("recorded/errors_and_limit.txt"), "failed done interrupted runs"),
        (include_str!("recorded/killed.txt"), "died"),
    ] {
        for has_hooks in [true, false] {
            let (player, _) = played(text, has_hooks, true, turns::settings());
            assert_eq!(turns::outcomes(&player.logged), outcomes, "hooks: {has_hooks}");
        }
    }
}
