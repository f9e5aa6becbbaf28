//! The stream's bytes, and what its decoder makes of any others.

use super::{bash, hook};
use crate::seeded;
use andon::{
    agents,
    base::time::Millis,
    model::{
        input::Input,
        monitor::Monitor,
        remote::{
            Batch, News,
            stream::{Decoder, Encoder, Fault, LONGEST_LINE, MOST_NOISE, MOST_SESSIONS},
            streamed::StreamedSession,
        },
        view::View,
    },
};
use proptest::{collection::vec, prelude::*, sample::Index};
use serde_json::{Value, json};
use std::time::Duration;

const NOW: Millis = Millis(1_800_000_000_000);
const GREETING: &str = r#"{"andon_stream":{"version":1,"andon":"9.9.9","heartbeat_ms":3000}}"#;

fn decode(bytes: &[u8]) -> Vec<Result<Batch, Fault>> {
    Decoder::default().take(bytes)
}

/// A stream with one batch of these sessions.
fn snapshot(sessions: &[Value], now: i64) -> Vec<u8> {
    let lines = sessions.iter().map(|session| format!("{}\n", json!({ "session": session })));
    let beat = json!({ "beat": { "now": now, "sent": sessions.len() } });
    format!("{GREETING}\n{}{beat}\n", lines.collect::<String>()).into_bytes()
}

/// What a monitor shows after the batches up to any fault.
fn shown(heard: Vec<Result<Batch, Fault>>, now: Millis) -> View {
    let mut monitor = Monitor::new(agents::settings());
    for batch in heard.into_iter().map_while(Result::ok) {
        monitor.handle(now, &Input::Remote { host: Some("box".into()), news: News::Batch(batch) });
    }
    monitor.view()
}

/// The stream of a machine on which each step is an event of one of a few sessions, and its last view.
fn recording(steps: &[(u8, usize)]) -> (Vec<u8>, View) {
    let mut far = Monitor::new(agents::settings());
    let (mut encoder, mut bytes) = Encoder::start(Duration::from_secs(3), &far.view(), NOW);
    for (number, &(session, event)) in steps.iter().enumerate() {
        let event = ["UserPromptSubmit", "PreToolUse", "PermissionRequest", "Stop", "SessionEnd"][event];
        far.handle(NOW, &hook(&format!("проект-{session}"), event, bash(&format!("echo \"{number}\"\n"))));
        bytes.extend(encoder.change(&far.view(), NOW).unwrap_or_else(|| encoder.beat(NOW)));
    }
    (bytes, far.view())
}

fn steps() -> impl Strategy<Value = Vec<(u8, usize)>> {
    vec((0..4_u8, 0..5_usize), 1..20)
}

fn reports(view: &View) -> Vec<StreamedSession> {
    view.iter().map(StreamedSession::of).collect()
}

proptest! {
    #![proptest_config(seeded::cases(64))]

    #[test]
    fn any_chunking_gives_the_far_view(steps in steps(), size in 1..900_usize) {
        let ((bytes, far), mut decoder) = (recording(&steps), Decoder::default());
        let heard: Vec<_> = bytes.chunks(size).flat_map(|chunk| decoder.take(chunk)).collect();
        prop_assert_eq!(&heard, &decode(&bytes));
        prop_assert_eq!(reports(&shown(heard, NOW)), reports(&far));
    }

    #[test]
    fn a_banner_other_lines_and_a_terminals_line_ends_change_nothing(
        steps in steps(),
        banner in vec(any::<u8>(), 0..400),
        noise in vec(vec(any::<u8>(), 0..60), 1..8),
    ) {
        let (bytes, _) = recording(&steps);
        let lines = bytes.split(|byte| *byte == b'\n').zip(noise.iter().cycle());
        let noisy = lines.flat_map(|(line, noise)| [line, b"\r\n", noise, b"\n"].concat());
        prop_assert_eq!(decode(&banner.into_iter().chain(noisy).collect::<Vec<_>>()), decode(&bytes));
    }

    #[test]
    fn a_lost_session_line_is_noticed_before_anything_after_it_is_used(steps in steps(), place in any::<Index>()) {
        let (bytes, _) = recording(&[&[(0, 0)], &steps[..]].concat());
        let mut lines: Vec<_> = bytes.split_inclusive(|byte| *byte == b'\n').collect();
        let counted: Vec<_> = (1..lines.len()).filter(|&at| !lines[at].starts_with(br#"{"beat""#)).collect();
        let at = *place.get(&counted);
        let mut expected = decode(&lines[..at].concat());
        expected.push(Err(Fault::Damaged));
        lines[at] = &lines[at][3..];
        prop_assert_eq!(decode(&lines.concat()), expected);
    }

    #[test]
    fn damage_anywhere_is_read_alike_in_any_chunks_and_harms_nothing(
        steps in steps(),
        damage in vec((any::<Index>(), prop_oneof![any::<u8>(), b'0'..=b'9', Just(b'\n')]), 1..12),
        size in 1..900_usize,
    ) {
        let ((mut bytes, _), mut decoder) = (recording(&steps), Decoder::default());
        for (place, byte) in damage {
            *place.get_mut(&mut bytes) = byte;
        }
        let heard: Vec<_> = bytes.chunks(size).flat_map(|chunk| decoder.take(chunk)).collect();
        prop_assert_eq!(&heard, &decode(&bytes));
        prop_assert!(shown(heard, NOW).sessions.iter().all(|session| session.key.starts_with("box:")));
    }

    #[test]
    fn no_time_shown_is_absurd(times in vec(prop_oneof![any::<i64>(), Just(i64::MIN), Just(i64::MAX), Just(NOW.0)], 6)) {
        let session = json!({
            "id": "a", "state": "paused", "state_since": times[1], "created_at": times[2], "updated_at": times[3],
            "working_since": times[4], "resets_at": times[5], "worked_ms": u64::MAX,
        });
        let session = shown(decode(&snapshot(&[session], times[0])), NOW).sessions.remove(0);
        for at in [session.state_since, session.created_at, session.updated_at, session.working_since.unwrap()] {
            prop_assert!((0..=NOW.0 + 1000).contains(&at.0));
        }
        prop_assert!(session.resets_at.unwrap() < NOW + Duration::from_hours(366 * 24));
    }
}

#[test]
fn version_one_is_these_bytes() {
    let mut far = Monitor::new(agents::settings());
    far.handle(NOW, &hook("api", "UserPromptSubmit", json!({ "prompt": "hi" })));
    let (mut encoder, mut bytes) = Encoder::start(Duration::from_secs(3), &far.view(), NOW);
    bytes.extend(encoder.change(&View::default(), NOW).unwrap());
    let session = concat!(
        r#"{"session":{"id":"api-id","state":"running","agent":"claude","name":null,"project":"api","root":"/work/api","#,
        r#""cwd":"/work/api","needs_you":false,"unseen":false,"detail":"hi","subagents":0,"shell_running":false,"#,
        r#""background_shell":false,"state_since":T,"created_at":T,"updated_at":T,"worked_ms":0,"working_since":T,"#,
        r#""resets_at":null,"model":null,"context_percent":null,"pane":null,"#,
        r#""events":[{"number":1,"at":T,"name":"UserPromptSubmit","summary":"UserPromptSubmit"}],"#,
        r#""fields":[["prompt","hi"],["cwd","/work/api"],["hook_event_name","UserPromptSubmit"],["session_id","api-id"]],"#,
        r#""number":null,"task":null,"job":false,"branch":null,"snoozed_until":null,"suspended":false,"wakes_at":null,"#,
        r#""quiet_since":null,"cache_expires_at":null,"turns_ended":0,"cut_short":true,"asks_for":""}}"#,
    );
    let greeting = GREETING.replace("9.9.9", env!("CARGO_PKG_VERSION"));
    let expected = [
        &greeting,
        session,
        r#"{"beat":{"now":T,"sent":1}}"#,
        r#"{"gone":"api-id"}"#,
        r#"{"beat":{"now":T,"sent":2}}"#,
    ];
    let written = String::from_utf8(bytes).unwrap().replace(&NOW.0.to_string(), "T");
    assert_eq!(written.lines().collect::<Vec<_>>(), expected);
}

#[test]
fn a_later_release_may_add_keys_and_lines_but_not_change_the_version() {
    let stream = String::from_utf8(snapshot(&[json!({ "id": "a", "state": "running", "mood": [1] })], 0)).unwrap();
    let stream = stream.replacen('\n', "\n{\"weather\":\"fine\"}\n", 1);
    assert_eq!(shown(decode(stream.as_bytes()), NOW).sessions.len(), 1);
    let [Err(Fault::Version(theirs))] = &decode(stream.replace("\"version\":1", "\"version\":2").as_bytes())[..] else {
        panic!("version 2 was read");
    };
    assert_eq!((theirs.version, theirs.andon.as_str()), (2, "9.9.9"));
}

#[test]
fn nothing_in_a_session_can_act_as_local_or_as_more_than_text() {
    let session = json!({
        "id": "x\u{1b}[2J", "state": "running", "needs_you": true, "host": null, "key": "api-id", "pid": 1,
        "account": "/home/me/.claude", "project": "é".repeat(5000), "cwd": "/tmp/\n\u{202e}a", "subagents": u64::MAX,
        "context_percent": 1e300, "pane": ["tmux", "%1; reboot"], "fields": vec![["a", "b"]; 500],
    });
    let session = shown(decode(&snapshot(&[session], NOW.0)), NOW).sessions.remove(0);
    assert_eq!((session.key.as_str(), session.cwd.as_str()), ("box:x [2J", "/tmp/ a"));
    assert_eq!((session.pid, &session.account, &session.pane, session.needs_you), (None, &None, &None, false));
    assert_eq!((session.label.chars().count(), session.fields.len()), (160, 32));
    assert_eq!((session.subagents, session.context_percent), (999, Some(100.0)));
}

#[test]
fn the_largest_session_fits_a_line() {
    let long = "𝕏".repeat(2000);
    let event = json!({ "number": u64::MAX, "at": i64::MIN, "name": long, "summary": long });
    let mut session = json!({ "state": "running", "events": vec![event; 20], "fields": vec![[&long, &long]; 50] });
    for key in ["id", "name", "project", "root", "cwd", "detail", "model"] {
        session[key] = json!(long);
    }
    let report = serde_json::from_value::<StreamedSession>(session).unwrap().bounded();
    assert!(matches!(decode(&snapshot(&[json!(report)], 0))[..], [Ok(_)]));
}

#[test]
fn each_limit_ends_the_stream() {
    let sessions =
        |count| (0..count).map(|id| json!({ "id": format!("{id}"), "state": "running" })).collect::<Vec<_>>();
    assert!(matches!(decode(&snapshot(&sessions(MOST_SESSIONS), 0))[..], [Ok(_)]));
    assert_eq!(decode(&snapshot(&sessions(MOST_SESSIONS + 1), 0)), [Err(Fault::TooManySessions)]);
    let gone: String = (0..3 * MOST_SESSIONS).map(|id| format!("{{\"gone\":\"{id}\"}}\n")).collect();
    assert_eq!(decode(format!("{GREETING}\n{gone}").as_bytes()), [Err(Fault::TooManySessions)]);
    let long = json!({ "id": "a", "state": "running", "detail": "x".repeat(LONGEST_LINE) });
    assert_eq!(decode(&snapshot(&[long], 0)), [Err(Fault::Damaged)]);
    for noise in [&b"x"[..], b"y\n"] {
        assert_eq!(decode(&noise.repeat(MOST_NOISE + 1)), [Err(Fault::Noise)]);
    }
}
