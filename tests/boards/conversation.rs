//! One connection on a made-up clock, against claude-monitor's firmware at its slowest.

use super::firmware::{Firmware, Model};
use crate::{device::desk::Desk, seeded};
use andon::{
    agents::{
        self,
        claude::{self, hook::Defaults},
    },
    base::time::Millis,
    device::{
        board::Kind,
        protocol::{Pairs, Version},
    },
    host::outputs::boards::{conversation::Conversation, picture, sent::Now, status::Condition},
    model::{
        event::Origin,
        input::Input,
        monitor::Monitor,
        state::State,
        view::{EventView, SessionView, View},
    },
};
use proptest::{collection::vec, prelude::*, sample::select};
use serde_json::json;
use std::{
    collections::{BTreeMap, VecDeque},
    sync::Arc,
    time::{Duration, Instant},
};

struct Bench {
    conversation: Conversation,
    firmware: Firmware,
    buffer: VecDeque<u8>,
    /// Replies that have yet to reach the host, which gets them `chunk` bytes at a time.
    replies: Vec<u8>,
    chunk: usize,
    now: Now,
    wake_at: Instant,
    template: SessionView,
    sessions: BTreeMap<usize, SessionView>,
    events: u64,
}

impl Bench {
    fn new(model: Model, chunk: usize) -> Self {
        let now = Now { wall: Millis(1_000_000), steady: Instant::now() };
        let input: BTreeMap<_, _> = (0..8).map(|key| (key, "界".repeat(50))).collect();
        let payload = json!({ "session_id": "s", "hook_event_name": "PreToolUse", "cwd": "/api", "tool_input": input });
        let mut monitor = Monitor::new(agents::settings());
        let hook = claude::hook::decode(&payload.to_string(), &Defaults::default()).unwrap();
        monitor.handle(now.wall, &Input::Event(Box::new(hook), Origin::default()));
        Self {
            conversation: Conversation::start(Arc::default(), Arc::default(), now.steady),
            firmware: Firmware::new(model),
            buffer: VecDeque::new(),
            replies: Vec::new(),
            chunk,
            now,
            wake_at: now.steady,
            template: Arc::unwrap_or_clone(monitor.view().sessions.remove(0)),
            sessions: BTreeMap::new(),
            events: 0,
        }
    }

    fn view(&self) -> View {
        View::of(self.sessions.values().cloned().map(Arc::new).collect())
    }

    /// An event for session `number`, which ends it if there is no state.
    fn set(&mut self, number: usize, state: Option<State>, subagents: usize) {
        self.events += 1;
        let event = EventView { number: self.events, at: self.now.wall, ..(*self.template.events[0]).clone() };
        let before = self.sessions.remove(&number).filter(|before| Some(before.state) == state);
        self.sessions.extend(state.map(|state| {
            let session = SessionView {
                key: format!("key-{number}"),
                label: format!("s{number}").into(),
                state,
                needs_you: state.needs_you(),
                subagents,
                shell_running: state == State::Running && subagents == 1,
                state_since: before.map_or(self.now.wall, |before| before.state_since),
                events: vec![Arc::new(event)],
                ..self.template.clone()
            };
            (number, session)
        }));
        self.conversation.show(Arc::new(self.view()), self.now.steady);
        self.write();
    }

    fn change(&mut self, number: usize, change: impl FnOnce(&mut SessionView)) {
        change(self.sessions.get_mut(&number).unwrap());
        self.conversation.show(Arc::new(self.view()), self.now.steady);
    }

    /// As the link does: only after an input, or at the time that the conversation asked for.
    fn write(&mut self) {
        loop {
            self.wake_at = self.conversation.advance(self.now);
            let unwritten = self.conversation.outbox.unwritten().to_vec();
            if unwritten.is_empty() {
                return;
            }
            self.buffer.extend(&unwritten);
            assert!(self.buffer.len() <= self.firmware.model.receive_buffer(), "the board's buffer overflowed");
            self.conversation.outbox.mark_written(unwritten.len());
        }
    }

    /// Lets `seconds` pass with andon's own firmware on the line, and returns what it was sent.
    fn talk_to(&mut self, tab5: &mut Desk, seconds: u64) -> String {
        let mut sent = Vec::new();
        for _ in 0..seconds * 10 {
            let tick = Duration::from_millis(100);
            self.now = Now { wall: self.now.wall + tick, steady: self.now.steady + tick };
            self.write();
            let bytes: Vec<u8> = self.buffer.drain(..).collect();
            self.conversation.hear(tab5.jump_ms(100).feed(&bytes).output().as_bytes(), self.now.steady);
            sent.extend(bytes);
        }
        String::from_utf8(sent).unwrap()
    }

    fn wait(&mut self, millis: u64) {
        for _ in 0..millis {
            let tick = Duration::from_millis(1);
            self.now = Now { wall: self.now.wall + tick, steady: self.now.steady + tick };
            if self.now.wall.0 % 50 == 0 {
                let count = self.buffer.len().min(self.firmware.model.bytes_a_pass());
                self.replies.extend(self.firmware.read(&self.buffer.drain(..count).collect::<Vec<_>>()).bytes());
            }
            let chunk: Vec<_> = self.replies.drain(..self.replies.len().min(self.chunk)).collect();
            self.conversation.hear(&chunk, self.now.steady);
            if !chunk.is_empty() || self.wake_at <= self.now.steady {
                self.write();
            }
        }
    }

    fn assert_true_to_the_view(&self) {
        let (view, firmware) = (self.view(), &self.firmware);
        let words: Vec<_> = view.sessions.iter().map(|session| session.state.on_board()).collect();
        assert_eq!(firmware.mistakes, [""; 0]);
        assert_eq!(firmware.state, words.first().map_or("off", |state| state.word()));
        assert_eq!(firmware.codes, words.iter().take(8).map(|state| state.code()).collect::<String>());
        assert_eq!(firmware.subagents as usize, view.sessions.iter().map(|session| session.subagents).sum::<usize>());
        assert_eq!(
            firmware.tool,
            firmware.state == "processing" && view.sessions.iter().any(|session| session.shell_running)
        );
        assert_eq!(*self.conversation.condition(), Condition::Connected);
        if firmware.model == Model::Tab5 {
            let tiles = firmware.tiles();
            let has_tile = |session: &&SessionView| {
                tiles.contains(&format!("{} {}", session.label, session.state.on_board().word()))
            };
            assert_eq!(view.iter().filter(has_tile).count(), view.sessions.len().min(6), "{tiles:?}");
            assert_eq!(view.needing_you().filter(has_tile).count(), view.needing_you().count().min(6), "{tiles:?}");
        }
    }
}

proptest! {
    #![proptest_config(seeded::cases(40))]

    #[test]
    fn any_history_leaves_the_board_true_and_overflows_nothing(
        model in select(&[Model::Cube, Model::Tab5]),
        chunk in 1..300_usize,
        steps in vec((0..12_usize, proptest::option::weighted(0.9, select(&State::ALL)), 0..4_usize, select(&[0, 0, 1, 20, 400_u64])), 0..150),
    ) {
        let mut bench = Bench::new(model, chunk);
        for (number, state, subagents, pause) in steps {
            bench.set(number, state, subagents);
            bench.wait(pause);
        }
        bench.wait(4000);
        bench.assert_true_to_the_view();
    }
}

#[test]
fn a_wait_overtakes_ten_thousand_events_a_second() {
    let mut bench = Bench::new(Model::Tab5, 64);
    for event in 0..10_000 {
        bench.set(event % 10, Some(State::Running), 0);
        bench.wait(u64::from(event % 10 == 0));
    }
    bench.set(9, Some(State::WaitingPermission), 0);
    // What is ahead of it is at most an eighth of the buffer and one event.
    bench.wait(400);
    assert!(bench.firmware.tiles().contains(&"s9 waiting_user".into()), "{:?}", bench.firmware.tiles());
}

#[test]
fn a_still_view_is_followed_only_by_heartbeats() {
    let mut bench = Bench::new(Model::Tab5, 64);
    bench.set(0, Some(State::Running), 2);
    bench.wait(1000);
    bench.firmware.lines.clear();
    bench.wait(90_000);
    assert_eq!(bench.firmware.lines, ["status", "ping"].repeat(3));
}

#[test]
fn an_answer_that_is_held_back_until_the_next_is_no_fault() {
    let mut bench = Bench::new(Model::Tab5, 64);
    bench.wait(1000);
    bench.chunk = 0;
    while bench.firmware.count("version") < 2 {
        assert_eq!(*bench.conversation.condition(), Condition::Connected);
        bench.wait(10);
    }
    bench.chunk = 64;
    bench.wait(10_000);
    assert_eq!((bench.conversation.condition(), bench.firmware.count("session_clear")), (&Condition::Connected, 1));
}

#[test]
fn a_version_that_is_lost_behind_a_boot_log_is_asked_for_again_at_once() {
    for model in [Model::Cube, Model::Tab5] {
        let mut bench = Bench::new(model, 64);
        bench.replies.extend(b"ESP-ROM:esp32s3-20210327\r\nrst:0x1 (POWERON),b");
        bench.set(0, Some(State::Running), 0);
        bench.wait(1000);
        assert!(bench.conversation.banner().is_some());
        bench.wait(20_000);
        bench.assert_true_to_the_view();
        assert_eq!(bench.firmware.count("version"), 2);
    }
}

#[test]
fn a_lost_line_is_made_good_at_the_next_heartbeat() {
    for model in [Model::Cube, Model::Tab5] {
        let mut bench = Bench::new(model, 64);
        let changes =
            [(0, Some(State::Running)), (1, Some(State::Error)), (1, Some(State::Paused)), (1, None), (0, None)];
        for (number, state) in changes {
            bench.wait(1000);
            bench.set(number, state, 0);
            bench.buffer.clear();
            bench.wait(31_000);
            bench.assert_true_to_the_view();
        }
    }
}

#[test]
fn a_board_is_pinged_as_soon_as_the_computer_wakes() {
    let mut bench = Bench::new(Model::Cube, 64);
    bench.wait(1000);
    bench.firmware.lines.clear();
    bench.now.wall = bench.now.wall + Duration::from_hours(8);
    bench.wait(2100);
    assert_eq!(bench.firmware.lines, ["status", "ping"]);
}

#[test]
fn a_press_that_was_meant_for_an_earlier_host_goes_nowhere() {
    let mut bench = Bench::new(Model::Cube, 64);
    assert!(bench.conversation.hear(b"GO\n", bench.now.steady).is_empty());
    bench.wait(1000);
    assert_eq!(bench.conversation.hear(b"GO\n", bench.now.steady).len(), 1);
}

#[test]
fn andons_own_tab5_is_sent_everything_again_only_if_it_has_missed_a_line() {
    let (mut bench, mut tab5) = (Bench::new(Model::Tab5, 64), Desk::new(Kind::Tab5));
    let mut resyncs_within =
        |bench: &mut Bench, seconds| bench.talk_to(&mut tab5, seconds).matches("session_clear").count();
    assert_eq!(resyncs_within(&mut bench, 31), 1);
    for number in 0..40 {
        bench.set(number, Some(State::ALL[number % 8]), 0);
        assert_eq!(resyncs_within(&mut bench, 11), 0, "with {number} others");
    }
    bench.set(0, None, 0);
    bench.buffer.clear();
    assert_eq!(resyncs_within(&mut bench, 91), 1);
}

#[test]
fn andons_own_tab5_is_told_which_dialog_is_open() {
    let (mut bench, mut tab5) = (Bench::new(Model::Tab5, 64), Desk::new(Kind::Tab5));
    let dialogs = [(State::WaitingPermission, Some("permission")), (State::WaitingApproval, Some("plan"))];
    for (state, word) in dialogs.into_iter().chain([(State::Running, None)]) {
        bench.set(0, Some(state), 0);
        let sent = bench.talk_to(&mut tab5, 5);
        let tile = sent.lines().rfind(|line| line.starts_with("session key-0")).unwrap();
        assert_eq!(tile.split('\t').find_map(|field| field.strip_prefix("dialog=")), word, "{tile}");
    }
}

/// The last line that begins with `start`.
fn last<'a>(sent: &'a str, start: &str) -> &'a str {
    sent.lines().rfind(|line| line.starts_with(start)).unwrap_or_else(|| panic!("no {start} in {sent}"))
}

#[test]
fn the_cube_names_the_head_of_the_queue_and_its_lamp_rests_when_nothing_calls() {
    let (mut bench, mut cube) = (Bench::new(Model::Cube, 64), Desk::new(Kind::Atoms3r));
    let mut expect = |bench: &mut Bench, lamp: &str, name: Option<&str>| {
        let sent = bench.talk_to(&mut cube, 2);
        assert_eq!(last(&sent, "overall").split_once("\tname=").map(|halves| halves.1), name);
        assert_eq!(bench.view().overall_state().unwrap().on_board().word(), lamp);
        assert_eq!(cube.expect(&format!("state={lamp}")).press().output() == "GO\n", name.is_some());
    };
    bench.set(0, Some(State::WaitingQuestion), 0);
    expect(&mut bench, "question", Some("s0"));
    bench.set(1, Some(State::Error), 0);
    bench.change(0, |session| (session.needs_you, session.snoozed_until) = (false, Some(Millis(9_000_000))));
    expect(&mut bench, "error", Some("s1"));
    bench.change(1, |session| (session.needs_you, session.unseen) = (false, true));
    expect(&mut bench, "idle", Some("× s1"));
    bench.set(2, Some(State::Running), 0);
    expect(&mut bench, "processing", Some("× s1"));
    bench.set(2, None, 0);
    bench.set(1, None, 0);
    expect(&mut bench, "idle", None);
}

#[test]
fn a_tab5_is_told_the_queue_and_each_story_once_and_only_counts_jobs() {
    let (mut bench, mut tab5) = (Bench::new(Model::Tab5, 64), Desk::new(Kind::Tab5));
    for number in 0..5 {
        bench.set(number, Some(State::Running), 0);
        bench.change(number, |session| session.job = true);
    }
    assert!(last(&bench.talk_to(&mut tab5, 2), "session key-0").ends_with("\ttag=job"));
    bench.set(5, Some(State::WaitingInput), 0);
    bench.change(5, |session| (session.unseen, session.full_detail) = (true, "Done.\nAnything else?".into()));
    let sent = bench.talk_to(&mut tab5, 2);
    assert!(last(&sent, "session key-5").contains("\tplace=1\t") && last(&sent, "jobs") == "jobs 5");
    assert_eq!(last(&sent, "story key-5"), "story key-5\tdetail=Done.⏎Anything else?");
    tab5.expect("sessions=i more=5");

    bench.change(0, |job| (job.state, job.needs_you, job.agent) = (State::WaitingQuestion, true, "other".into()));
    let wakes_at = bench.now.wall + Duration::from_millis(240_500);
    bench.change(5, |session| (session.wakes_at, session.context_percent) = (Some(wakes_at), Some(85.0)));
    let sent = bench.talk_to(&mut tab5, 2);
    let tile = last(&sent, "session key-5");
    assert!(tile.contains("\tplace=2\t") && tile.contains("\tcontext=85\tleft=240\tremark=wakes in\t"), "{tile}");
    assert!(last(&sent, "session key-0").ends_with("\ttag=other job") && !sent.contains("story key-5"));
    tab5.expect("sessions=iq more=4");
}

#[test]
fn earlier_firmware_keeps_unseen_results_ahead_of_jobs_and_shows_no_false_call() {
    let mut bench = Bench::new(Model::Tab5, 64);
    for (number, state) in [State::WaitingInput, State::Error, State::WaitingPermission].into_iter().enumerate() {
        bench.set(number, Some(state), 0);
        bench.change(number, |session| (session.needs_you, session.unseen) = (false, number < 2));
    }
    bench.change(2, |session| session.snoozed_until = Some(Millis(9_000_000)));
    for number in 3..20 {
        bench.set(number, Some(State::Running), 0);
        bench.change(number, |session| session.job = true);
    }
    bench.wait(8000);
    let mut tiles = bench.firmware.tiles();
    tiles.sort();
    assert_eq!(
        (tiles, &bench.firmware.mistakes),
        (["s0 idle", "s1 error", "s2 idle"].map(String::from).into(), &vec![])
    );

    // 0.1.1 draws any unseen tile green.
    let (view, version) = (bench.view(), Version(Pairs::parse("features=sessions,overall,more,go capacity=32")));
    let chosen = picture::chosen(&view, &version, |_| false).into_iter();
    let told = chosen.map(|one| picture::Light::of(one, &version).activity);
    let told: Vec<_> = told.map(|activity| (activity.state.unwrap().word(), activity.unseen)).collect();
    assert_eq!(told, [("error", false), ("idle", true), ("idle", false)]);
}
