//! Two monitors joined by the real stream, on clocks that the test moves.

use super::{bash, hook};
use andon::{
    agents,
    base::time::Millis,
    model::{
        alert::Trigger,
        input::Input,
        monitor::{Effect, Monitor},
        remote::{
            News,
            stream::{Decoder, Encoder},
        },
        settings::Settings,
        state::State,
        view::SessionView,
    },
};
use serde_json::{Value, json};
use std::time::Duration;

const START: Millis = Millis(1_800_000_000_000);
const HOUR: i64 = 3_600_000;

const ANY_CHANGE: Trigger = Trigger::Change { from: None, to: None, after: Duration::ZERO };
const LONG_WAIT: Trigger = Trigger::NeedsYou { after: Duration::from_secs(30) };
const FINISHED: Trigger = Trigger::Finished { worked: Duration::from_secs(30) };

struct Pair {
    near: Monitor,
    far: Monitor,
    settings: Settings,
    now: Millis,
    /// How far ahead the far clock is.
    skew: i64,
    link: Option<(Encoder, Decoder)>,
    alerts: Vec<String>,
}

impl Pair {
    fn new(triggers: &[Trigger]) -> Self {
        let settings = Settings { triggers: triggers.into(), ..agents::settings() };
        let (mut near, far) = (Monitor::new(agents::settings()), Monitor::new(agents::settings()));
        near.configure(settings.clone());
        Self { near, far, settings, now: START, skew: 0, link: None, alerts: Vec::new() }
    }

    fn connected(triggers: &[Trigger]) -> Self {
        let mut pair = Self::new(triggers);
        pair.connect();
        pair
    }

    fn far_now(&self) -> Millis {
        Millis(self.now.0 + self.skew)
    }

    fn connect(&mut self) {
        let (encoder, opening) = Encoder::start(Duration::from_secs(3), &self.far.view(), self.far_now());
        self.link = Some((encoder, Decoder::default()));
        self.carry(&opening);
    }

    fn cut(&mut self) {
        self.link = None;
        self.news(News::Lost("no route to host".into()));
    }

    /// As from a checkpoint.
    fn restart_near(&mut self) {
        self.near = serde_json::from_str(&serde_json::to_string(&self.near).unwrap()).unwrap();
        self.near.configure(self.settings.clone());
        self.connect();
    }

    fn hook(&mut self, project: &str, event: &str, fields: Value) {
        self.there(&hook(project, event, fields));
    }

    fn there(&mut self, input: &Input) {
        let now = self.far_now();
        self.far.handle(now, input);
        let view = self.far.view();
        if let Some((encoder, _)) = &mut self.link {
            let bytes = encoder.change(&view, now).unwrap_or_else(|| encoder.beat(now));
            self.carry(&bytes);
        }
    }

    fn carry(&mut self, bytes: &[u8]) {
        for batch in self.link.as_mut().unwrap().1.take(bytes) {
            self.news(News::Batch(batch.unwrap()));
        }
    }

    fn news(&mut self, news: News) {
        self.here(&Input::Remote { host: Some("box".into()), news });
    }

    fn here(&mut self, input: &Input) {
        for effect in self.near.handle(self.now, input) {
            if let Effect::Alert(alert) = effect {
                let [from, to] = [alert.previous, alert.state].map(|state| state.map_or("-", State::name));
                let (title, cause) = (alert.session.title(), alert.cause);
                self.alerts.push(format!("{} {title} {from}>{to} {}/{}", alert.trigger, cause.event, cause.tool));
            }
        }
    }

    /// The near monitor is ticked only when it asks to be.
    fn pass(&mut self, seconds: u64) {
        let end = self.now + Duration::from_secs(seconds);
        while let Some(due) = self.near.next_deadline().filter(|due| *due <= end) {
            self.now = due.max(self.now);
            self.here(&Input::Tick);
            assert_ne!(self.near.next_deadline(), Some(due));
        }
        self.now = end;
        self.there(&Input::Tick);
    }

    fn told(&mut self) -> Vec<String> {
        std::mem::take(&mut self.alerts)
    }

    fn only(&self) -> SessionView {
        let [session] = self.near.view().sessions.try_into().unwrap();
        std::sync::Arc::unwrap_or_clone(session)
    }

    fn long_turn(&mut self) {
        self.hook("api", "UserPromptSubmit", json!({ "prompt": format!("at {}", self.now.0) }));
        self.pass(40);
        self.hook("api", "Stop", json!({}));
        self.pass(5);
    }

    /// As the client does by itself, about an hour after a turn.
    fn idle_compaction(&mut self) {
        self.pass(54 * 60);
        self.hook("api", "PreCompact", json!({ "trigger": "auto" }));
        self.pass(45);
        assert_eq!(self.far.view().sessions[0].state, State::Compacting);
        self.hook("api", "SubagentStop", json!({ "agent_id": "summary", "agent_type": "" }));
        self.pass(5);
    }
}

const NOTHING: [&str; 0] = [];

#[test]
fn after_a_sleep_a_wait_is_announced_only_once_the_machine_confirms_it() {
    for is_answered in [false, true] {
        let mut pair = Pair::connected(&[LONG_WAIT]);
        pair.pass(5);
        pair.hook("api", "PermissionRequest", bash("make"));
        pair.now = pair.now + Duration::from_hours(1);
        pair.here(&Input::Slept(Duration::from_hours(1)));
        assert_eq!(pair.told(), NOTHING);
        if is_answered {
            pair.hook("api", "PostToolUse", bash("make"));
        }
        pair.there(&Input::Tick);
        pair.pass(1);
        assert_eq!(pair.told().len(), usize::from(!is_answered));
    }
}

#[test]
fn a_session_fires_here_the_alerts_that_it_fires_there() {
    let events = ["PreToolUse", "Stop", "SessionEnd"].map(|name| Trigger::Event(name.into()));
    let triggers = [&[ANY_CHANGE, LONG_WAIT, FINISHED][..], &events].concat();
    let steps = [
        (0, "SessionStart", json!({ "source": "startup" })),
        (2, "UserPromptSubmit", json!({ "prompt": "ship it" })),
        (35, "PreToolUse", bash("cargo publish")),
        (1, "PermissionRequest", bash("cargo publish")),
        (45, "PostToolUse", bash("cargo publish")),
        (3, "Stop", json!({})),
        (20, "SessionEnd", json!({})),
    ];
    let (mut remote, mut local) = (Pair::connected(&triggers), Pair::new(&triggers));
    for (seconds, event, fields) in steps {
        remote.pass(seconds);
        remote.hook("api", event, fields.clone());
        local.pass(seconds);
        local.here(&hook("api", event, fields));
    }
    let (mut remote, mut local) = (remote.told(), local.told());
    remote.iter_mut().for_each(|alert| *alert = alert.replace("box:", ""));
    remote.sort();
    local.sort();
    assert_eq!(remote, local);
    let fired = |trigger: usize| local.iter().any(|alert| alert.starts_with(&format!("{trigger} ")));
    assert!((0..triggers.len()).all(fired), "{local:#?}");
}

#[test]
fn the_same_id_on_two_machines_is_two_sessions() {
    let mut pair = Pair::connected(&[]);
    pair.hook("api", "PermissionRequest", bash("ls"));
    pair.here(&hook("api", "UserPromptSubmit", json!({})));
    let view = pair.near.view();
    let shown: Vec<_> =
        view.sessions.iter().map(|one| (one.key.as_str(), one.title().to_string(), one.state)).collect();
    assert_eq!(
        shown,
        [("box:api-id", "box:api".into(), State::WaitingPermission), ("api-id", "api".into(), State::Running)]
    );
}

#[test]
fn nothing_is_told_twice_over_a_reconnect_or_a_restart() {
    let mut pair = Pair::connected(&[ANY_CHANGE, LONG_WAIT, FINISHED, Trigger::Event("Stop".into())]);
    pair.long_turn();
    pair.hook("web", "PermissionRequest", bash("ls"));
    pair.pass(31);
    assert_eq!(pair.told().len(), 6);
    pair.cut();
    pair.pass(2);
    pair.connect();
    pair.restart_near();
    pair.cut();
    pair.connect();
    pair.pass(60);
    assert_eq!(pair.told(), NOTHING);
}

#[test]
fn a_wait_that_began_before_a_restart_still_fires_on_time() {
    let mut pair = Pair::connected(&[LONG_WAIT]);
    pair.hook("api", "PermissionRequest", bash("ls"));
    pair.pass(10);
    pair.restart_near();
    pair.pass(19);
    assert_eq!(pair.told(), NOTHING);
    pair.pass(1);
    assert_eq!(pair.told().len(), 1);
}

#[test]
fn what_changed_while_the_link_was_down_is_told_once_it_is_back() {
    let mut pair = Pair::connected(&[ANY_CHANGE, LONG_WAIT]);
    pair.hook("api", "PermissionRequest", bash("ls"));
    pair.hook("web", "UserPromptSubmit", json!({}));
    pair.told();
    pair.cut();
    pair.pass(5);
    pair.hook("api", "PostToolUse", bash("ls"));
    pair.pass(5);
    pair.hook("api", "PermissionRequest", bash("rm -r build"));
    pair.hook("web", "SessionEnd", json!({}));
    pair.pass(60);
    assert_eq!(pair.told(), NOTHING, "nobody knows whether the wait has lasted");
    pair.connect();
    let second_dialog = "box:api running>waiting_permission PermissionRequest/Bash";
    assert_eq!(
        pair.told(),
        [format!("0 {second_dialog}"), format!("1 {second_dialog}"), "0 box:web running>- SessionEnd/".into()]
    );
}

#[test]
fn a_lost_session_stands_still_has_no_say_and_goes_after_a_day() {
    let mut pair = Pair::connected(&[ANY_CHANGE]);
    pair.hook("api", "UserPromptSubmit", json!({}));
    pair.told();
    pair.pass(7);
    pair.cut();
    pair.pass(100);
    let (view, session) = (pair.near.view(), pair.only());
    assert_eq!((session.lost, session.state, session.work_time(pair.now).as_secs()), (true, State::Running, 7));
    assert_eq!((view.head(), view.queue().next()), (None, None));
    assert_eq!(
        view.problems.iter().map(ToString::to_string).collect::<Vec<_>>(),
        ["box is out of reach: no route to host"]
    );
    pair.pass(24 * 3600);
    assert_eq!((pair.near.view().sessions, pair.told()), (vec![], vec![]));
    pair.news(News::Removed);
    assert_eq!(pair.near.view().problems, []);
}

#[test]
fn going_to_a_session_is_remembered_until_its_next_turn() {
    let mut pair = Pair::connected(&[FINISHED]);
    pair.long_turn();
    assert!(pair.only().unseen);
    pair.here(&Input::Seen("box:api-id".into()));
    assert!(!pair.only().unseen);
    pair.restart_near();
    for event in ["PreCompact", "PostCompact"] {
        pair.pass(5);
        pair.hook("api", event, json!({ "trigger": "manual" }));
    }
    assert_eq!((pair.only().state, pair.only().unseen, pair.told().len()), (State::WaitingInput, false, 1));
    pair.long_turn();
    assert_eq!((pair.only().unseen, pair.told().len()), (true, 1));

    pair.hook("api", "UserPromptSubmit", json!({}));
    pair.hook("api", "StopFailure", json!({ "error": "server_error" }));
    assert!(pair.only().needs_you);
    pair.here(&Input::Seen("box:api-id".into()));
    assert_eq!((pair.only().state, pair.only().needs_you), (State::Error, false));
}

#[test]
fn a_compaction_while_the_link_is_down_is_no_second_finish() {
    let mut pair = Pair::connected(&[FINISHED]);
    pair.long_turn();
    pair.here(&Input::Seen("box:api-id".into()));
    assert_eq!(pair.told().len(), 1);
    pair.cut();
    pair.idle_compaction();
    for reconnect in [Pair::connect, Pair::restart_near] {
        reconnect(&mut pair);
        assert_eq!((pair.only().state, pair.only().unseen, pair.told()), (State::WaitingInput, false, vec![]));
    }
}

#[test]
fn a_turn_that_follows_a_compaction_unheard_is_still_a_finish() {
    let mut pair = Pair::connected(&[FINISHED]);
    pair.long_turn();
    pair.here(&Input::Seen("box:api-id".into()));
    pair.hook("api", "PreCompact", json!({ "trigger": "manual" }));
    pair.cut();
    pair.hook("api", "PostCompact", json!({ "trigger": "manual" }));
    pair.long_turn();
    pair.connect();
    assert_eq!((pair.only().unseen, pair.told().len()), (true, 2));
}

#[test]
fn an_error_is_told_once_though_a_compaction_covers_it() {
    for is_heard in [true, false] {
        let mut pair = Pair::connected(&[LONG_WAIT]);
        let fail = |pair: &mut Pair| {
            pair.hook("api", "UserPromptSubmit", json!({ "prompt": format!("at {}", pair.now.0) }));
            pair.hook("api", "StopFailure", json!({ "error": "server_error" }));
            pair.pass(31);
            assert_eq!((pair.only().needs_you, pair.told().len()), (true, 1));
        };
        fail(&mut pair);
        if !is_heard {
            pair.cut();
        }
        pair.idle_compaction();
        pair.connect();
        pair.pass(31);
        assert_eq!((pair.only().state, pair.only().needs_you, pair.told()), (State::Error, false, vec![]));
        fail(&mut pair);
    }
}

#[test]
fn a_machine_that_is_reached_late_tells_of_what_began_meanwhile() {
    let mut pair = Pair::new(&[LONG_WAIT]);
    pair.hook("old", "PermissionRequest", bash("ls"));
    pair.pass(60);
    pair.cut();
    pair.pass(60);
    pair.hook("api", "PermissionRequest", bash("ls"));
    pair.pass(60);
    pair.connect();
    assert_eq!(pair.told(), ["0 box:api ->waiting_permission PermissionRequest/Bash"]);
}

#[test]
fn times_are_by_our_clock_whatever_theirs_says() {
    for skew in [0, 2500, -2500, 9 * HOUR, -400 * 24 * HOUR] {
        let mut pair = Pair { skew, ..Pair::new(&[LONG_WAIT]) };
        pair.hook("api", "UserPromptSubmit", json!({}));
        pair.pass(12);
        pair.hook("api", "PermissionRequest", bash("ls"));
        pair.pass(20);
        pair.connect();
        let (session, opened) = (pair.only(), START + Duration::from_secs(12));
        assert_eq!((session.created_at, session.state_since, session.events[0].at), (START, opened, opened), "{skew}");
        pair.pass(9);
        assert_eq!(pair.told(), NOTHING);
        pair.pass(1);
        assert_eq!(pair.told().len(), 1);
    }
}

#[test]
fn a_clock_set_back_on_either_side_keeps_spans_and_fires_nothing() {
    let mut pair = Pair::connected(&[ANY_CHANGE, LONG_WAIT, Trigger::Event("PermissionRequest".into())]);
    pair.hook("api", "PermissionRequest", bash("ls"));
    pair.pass(10);
    pair.told();
    pair.skew -= HOUR;
    pair.there(&Input::ClockSetBack);
    pair.pass(5);
    (pair.now, pair.skew) = (Millis(pair.now.0 - 5 * HOUR), pair.skew + 5 * HOUR);
    pair.here(&Input::ClockSetBack);
    pair.pass(14);
    assert_eq!((pair.now.since(pair.only().state_since).as_secs(), pair.told()), (29, vec![]));
    pair.pass(1);
    assert_eq!(pair.told().len(), 1);
}

#[test]
fn a_machine_that_flaps_fires_a_bounded_number_of_alerts() {
    let mut pair = Pair::connected(&[ANY_CHANGE]);
    for turn in 0..500 {
        pair.hook("api", "UserPromptSubmit", json!({ "prompt": turn.to_string() }));
        pair.hook("api", "PermissionRequest", bash(&turn.to_string()));
    }
    assert_eq!(pair.told().len(), 64);
    pair.here(&hook("own", "UserPromptSubmit", json!({})));
    pair.pass(10);
    pair.hook("api", "Stop", json!({}));
    assert_eq!(pair.told().len(), 2);
}
