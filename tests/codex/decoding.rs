//! Codex's formats, whole and damaged.

use super::{event, limits, line, meta};
use crate::seeded;
use andon::{
    agents::codex::{
        command::{self, Role},
        hook,
        rollout::Rollout,
        title::{Activity, Title},
    },
    base::{text::is_unprintable, time::Millis},
    host::json_lines::Follower,
};
use proptest::prelude::*;
use serde_json::{Value, json};
use std::{fs, io::Write};

const AT: Millis = Millis(1_800_000_000_000);

fn read(lines: &[String]) -> Rollout {
    let mut rollout = Rollout::default();
    lines.iter().for_each(|line| rollout.take(line));
    rollout
}

fn turn(text: &str) -> Vec<String> {
    let prompt = json!({ "type": "UserMessage", "content": [{ "text": text }] });
    let call = json!({ "type": "function_call", "call_id": "c", "arguments": json!({ "cmd": text }).to_string() });
    vec![
        meta(AT, "a", "/api"),
        event(AT, &json!({ "type": "task_started" })),
        event(AT, &json!({ "type": "item_completed", "item": prompt })),
        limits(AT, 27.0, 4.0),
        line(AT, "response_item", &call),
    ]
}

fn any_json() -> impl Strategy<Value = Value> {
    let keys = "type|item|error|questions|content|text|info|rate_limits|primary|resets_at|used_percent|call_id|tool_input|command";
    let words = "task_complete|token_count|item_completed|function_call|UserMessage|AgentMessage|Plan|(?s).{0,12}";
    let leaf = prop_oneof![words.prop_map(Value::from), any::<i64>().prop_map(Value::from), Just(Value::Null)];
    leaf.prop_recursive(4, 24, 5, move |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((keys, inner), 0..5).prop_map(Value::from_iter),
        ]
    })
}

#[test]
fn a_command_line_says_what_a_process_is() {
    let words = |line: &str| line.split(' ').map(String::from).collect::<Vec<_>>();
    for (line, role) in [
        ("/opt/codex", Role::Terminal),
        (r"C:\bin\codex.exe resume --last", Role::Terminal),
        ("codex -m exec -C login hello", Role::Terminal),
        ("codex -c a=b exec hello", Role::Job),
        ("codex app-server --listen unix:// --managed-daemon", Role::SharedServer),
        ("codex app-server", Role::PrivateServer),
        ("codex --version", Role::Other),
        ("codex mcp list", Role::Other),
        ("codex-linux-sandbox", Role::Other),
        ("node /opt/codex", Role::Other),
    ] {
        assert_eq!(command::role(&words(line)), role, "{line}");
    }
    for line in ["codex -C web", "codex -Cweb", "codex --cd web", "codex --cd=web"] {
        assert_eq!(command::chosen_directory(&words(line)), Some("web"));
    }
}

#[test]
fn a_title_is_known_by_its_marks_or_its_folder() {
    let folder = "/src/a-rather-long-folder-name/docs";
    let title = Title::parse("[ . ] Action Required | Fix a | b and... | a-rather-long...", folder).unwrap();
    assert_eq!(title.activity, Activity::Waiting);
    assert!(title.has_one_of(&["Fix a | b and more"]) && !title.could_be_of(&["Fix a"]) && !title.could_be_of(&[]));
    assert!(Title::parse("docs", folder).unwrap().could_be_of(&[]));
    assert_eq!([Title::parse("me@host: ~/docs", folder), Title::parse("", folder)], [None, None]);
}

#[test]
fn secrets_are_masked_and_a_patch_is_known_by_its_file() {
    let secret = "deploy --password hunter2hunter2";
    let turn = read(&turn(secret)).turn.unwrap();
    let payload = |tool, command| {
        let payload = json!({ "session_id": "a", "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": { "command": command } });
        hook::decode(&payload.to_string()).unwrap().text
    };
    for text in [&turn.text, turn.command().unwrap(), &payload("Bash", secret)] {
        assert!(text.starts_with("deploy") && !text.contains("hunter2"), "{text}");
    }
    assert_eq!(payload("apply_patch", "*** Begin Patch\n*** Add File: a.rs\n+key\n*** End Patch").as_str(), "a.rs");
}

proptest! {
    #![proptest_config(seeded::cases(128))]

    #[test]
    fn unknown_and_cut_lines_change_nothing(payload in any_json(), place in 0..6_usize, cut in 1..60_usize) {
        let (mut lines, whole) = (turn("go"), event(AT, &json!({ "type": "task_complete" })));
        let strangers = [line(AT, "novelty", &json!({ "data": payload })), event(AT, &json!({ "type": "novelty" }))];
        lines.splice(place..place, strangers.into_iter().chain([whole[..cut].into(), whole[cut..].into()]));
        prop_assert_eq!(read(&lines), read(&turn("go")));
    }

    #[test]
    fn any_payload_gives_printable_text_and_sane_figures(payloads in prop::collection::vec(any_json(), 1..6), text in "(?s).{0,40}") {
        let rollout = read(&[turn(&text), payloads.iter().map(|payload| event(AT, payload)).collect()].concat());
        prop_assert!(!rollout.turn.unwrap().text.contains(is_unprintable));
        prop_assert!(rollout.limits.unwrap().limits.iter().all(|limit| (0.0..1000.0).contains(&limit.percent)));
        let payload = json!({ "session_id": "a", "hook_event_name": "X", "prompt": text, "tool_input": payloads[0] });
        prop_assert!(!hook::decode(&payload.to_string()).unwrap().text.contains(is_unprintable));
    }

    #[test]
    fn a_title_gives_back_the_name_that_it_was_made_from(name in "[a-z][a-z |]{0,20}[a-z]", mark in 0..3_usize, noise in ".{0,30}") {
        let (mark, activity) = [("", Activity::Resting), ("⠹ ", Activity::Working), ("[ ! ] Action Required | ", Activity::Waiting)][mark];
        let title = Title::parse(&format!("{mark}{name} | api"), "/api").unwrap();
        prop_assert!(title.activity == activity && title.has_one_of(&[&name]) && !title.could_be_of(&["0"]));
        prop_assert!(Title::parse(&noise, "/api").is_none_or(|title| title.activity != Activity::Waiting));
    }

    #[test]
    fn a_followed_file_gives_each_line_once_however_it_is_written(lines in prop::collection::vec("[a-zé]{0,9}", 0..8), piece in 1..12_usize) {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        let (mut follower, mut seen) = (Follower::new(file.path().into()), Vec::new());
        for bytes in lines.iter().flat_map(|line| line.bytes().chain([b'\n'])).collect::<Vec<_>>().chunks(piece) {
            file.write_all(bytes).unwrap();
            follower.read(|line| seen.push(line.to_owned())).unwrap();
        }
        prop_assert_eq!(&seen, &lines);
        fs::write(file.path(), "").unwrap();
        prop_assert_eq!(follower.is_outdated(), !lines.is_empty());
    }
}

#[test]
fn a_strange_line_spoils_only_its_own_turn() {
    let mut rollout = read(&turn("Go"));
    rollout.take(r#"{"novelty":1}"#);
    assert!(rollout.is_strange);
    rollout.take(&event(AT, &json!({ "type": "task_started" })));
    assert!(!rollout.is_strange);
}

#[test]
fn a_question_reads_the_same_from_the_rollout_as_from_a_hook() {
    let input = json!({ "questions": [{ "question": "Which **colour**?" }] });
    let tool = "request_user_input";
    let hooked = json!({ "session_id": "a", "hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input });
    assert_eq!(hook::decode(&hooked.to_string()).unwrap().text.as_str(), "Which colour?");
    let call = json!({ "type": "function_call", "name": tool, "call_id": "q", "arguments": input.to_string() });
    let item = json!({ "type": "item_completed", "item": { "type": "AgentMessage", "questions": input["questions"] } });
    for asked in [line(AT, "response_item", &call), event(AT, &item)] {
        let mut rollout = read(&turn("Go"));
        rollout.take(&asked);
        assert_eq!(rollout.turn.unwrap().question.unwrap().text.as_str(), "Which colour?");
    }
}
