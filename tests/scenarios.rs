//! Plays a scenario through the model on a fake clock. `scenarios/main.rs` makes a test of each file.

use andon::{
    agents::{self, claude::host::scenario::GRAMMAR},
    base::time::Millis,
    host::scenario,
    model::{
        alert::Trigger,
        monitor::{Effect, Monitor},
        settings::Settings,
        state::State,
        view::{SessionView, View},
    },
};
use std::{fs, path::Path, time::Duration};

pub const START: Millis = Millis(1_800_000_000_000);

/// Each scenario's name and text.
pub fn files(folder: &str) -> Vec<(String, String)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scenarios").join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    assert!(!paths.is_empty());
    paths
        .iter()
        .map(|path| (path.file_name().unwrap().display().to_string(), fs::read_to_string(path).unwrap()))
        .collect()
}

/// The lines whose expectation is not met.
pub fn mistakes(text: &str) -> Vec<String> {
    mistakes_under(agents::settings(), text)
}

pub fn mistakes_under(settings: Settings, text: &str) -> Vec<String> {
    let lines = scenario::parse(&GRAMMAR, text, START).unwrap();
    assert!(lines.iter().any(|line| line.expected.is_some()), "the scenario expects nothing");
    let hides_text = settings.hider.is_some();
    let (after, worked) = (Duration::from_secs(3), Duration::from_secs(30));
    let triggers = [Trigger::NeedsYou { after }, Trigger::Finished { worked }, Trigger::Limit];
    let mut monitor = Monitor::new(Settings { triggers: triggers.to_vec(), ..settings });
    let (mut mistakes, mut notifications) = (Vec::new(), Vec::new());
    for line in lines {
        for effect in monitor.handle(line.at, &line.input) {
            if let Effect::Alert(alert) = effect {
                notifications.push(alert);
            }
        }
        let view = monitor.view();
        notifications.retain(|alert| alert.stands(&triggers[alert.trigger], &view));
        let marks = |session: &SessionView| {
            let is_sought = monitor.sought().iter().any(|sought| sought.id == session.key && sought.recurs);
            marks(session, notifications.iter().filter(|alert| alert.session.key == session.key).count(), is_sought)
        };
        if let Some(expected) = line.expected.filter(|expected| !shows(&view, expected, hides_text, marks)) {
            let shown: Vec<_> = view
                .sessions
                .iter()
                .map(|session| format!("{} {} {:?}", session.label, session.state, marks(session)))
                .collect();
            mistakes.push(format!("line {}: expected {expected}, shown {shown:?}", line.number));
        }
    }
    mistakes
}

/// `expected` is `no sessions`, or every session in order as its label, its state and any marks.
fn shows(view: &View, expected: &str, hides_text: bool, marks_of: impl Fn(&SessionView) -> [String; 12]) -> bool {
    let expected: Vec<_> = expected.split(", ").filter(|session| *session != "no sessions").collect();
    let is = |(session, expected): (&SessionView, &&str)| {
        let words: Vec<_> = expected.split(' ').collect();
        let state = words.iter().position(|word| State::ALL.map(State::name).contains(word)).expect("a state");
        let marks = words[state + 1..].iter().filter(|word| !(hides_text && word.starts_with("detail=")));
        let marked = marks.into_iter().all(|word| marks_of(session).iter().any(|mark| mark == word));
        words[..state].join(" ") == session.label.as_str() && words[state] == session.state.name() && marked
    };
    view.sessions.len() == expected.len() && view.iter().zip(&expected).all(is)
}

fn marks(session: &SessionView, notifications: usize, is_sought: bool) -> [String; 12] {
    let either = |held: bool, yes: &str, no: &str| if held { yes } else { no }.to_owned();
    [
        either(session.unseen, "unseen", "seen"),
        either(session.needs_you, "needs-you", "calm"),
        either(session.shell_running, "shell", "no-shell"),
        either(session.background_shell, "background-shell", "no-background-shell"),
        either(session.wakes_at.is_some(), "wakes", "no-wakes"),
        either(session.quiet_since.is_some(), "quiet", "lively"),
        either(session.job, "job", "attended"),
        either(session.watched, "watched", "unwatched"),
        either(is_sought, "sought", "unsought"),
        ["silent", "notified", "notified-twice"][notifications.min(2)].into(),
        format!("detail={}", session.detail.replace(' ', "")),
        format!("subagents={}", session.subagents),
    ]
}

#[test]
fn a_wrong_expectation_is_caught() {
    for wrong in ["api waiting_input", "web running", "api running unseen", "no sessions", "api running, web running"] {
        assert_eq!(mistakes(&format!("0s hook api UserPromptSubmit => {wrong}")).len(), 1, "{wrong}");
    }
}
