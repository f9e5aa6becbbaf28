//! OpenCode's log lines, rows and command lines, whatever is in them.

use crate::seeded;
use andon::{
    agents::opencode::{
        DIALECT,
        command::{Command, Role},
        log::{Line, Runs},
        rows::{Message, Part},
    },
    base::text::is_unprintable,
    model::event::Event,
};
use proptest::prelude::*;
use serde_json::{Value, json};

/// A value as OpenCode's logger writes it.
fn logged(value: &str) -> String {
    let is_bare =
        !value.is_empty() && !value.contains(|letter: char| letter.is_whitespace() || "=\"\\".contains(letter));
    if is_bare { value.into() } else { json!(value).to_string() }
}

fn any_json() -> impl Strategy<Value = Value> {
    let plain = prop_oneof![
        Just(Value::Null),
        any::<i64>().prop_map(Value::from),
        any::<bool>().prop_map(Value::from),
        any::<String>().prop_map(Value::from)
    ];
    plain.prop_recursive(2, 8, 3, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec(("name|data|start|x", inner), 0..3).prop_map(Value::from_iter),
        ]
    })
}

fn step() -> Value {
    json!({
        "role": "assistant", "parentID": "msg_1", "mode": "build", "modelID": "demo", "finish": "stop",
        "time": { "created": 1, "completed": 2 }, "tokens": { "input": 1, "output": 2, "reasoning": 3 },
        "error": { "name": "APIError", "data": { "message": "No" } },
    })
}

fn call() -> Value {
    json!({ "type": "tool", "tool": "bash", "state": { "status": "running", "time": { "start": 1 }, "input": { "command": "ls" } } })
}

proptest! {
    #![proptest_config(seeded::cases(256))]

    #[test]
    fn a_value_is_read_back_whatever_stands_before_it(before in r#"(.|["\\= ]| run=x )*"#, value in r#"(.|["\\= ])*"#) {
        let line = format!("message={} run={} last=1\r\n", logged(&before), logged(&value));
        prop_assert_eq!(Line(&line).get("run").map(String::from), Some(value));
    }

    #[test]
    fn no_log_outgrows_its_bounds_or_loses_a_live_run(rests in prop::collection::vec(r#"(loop|asking|cancel|"stream error"|.{0,3})( session.id=.| permission=.|.){0,3}"#, 1..4)) {
        let mut runs = Runs::default();
        for (number, rest) in (0..150).zip(rests.iter().cycle()) {
            let is_new = runs.take(&format!("timestamp=2027-01-02T15:41:43.340Z run={number} message={rest}"), |run| run == "0");
            prop_assert!(is_new && !runs.take(rest, |_| false));
        }
        prop_assert!(runs.0.len() <= 128 && runs.get("0").is_some() && runs.get("1").is_none());
    }

    #[test]
    fn a_new_field_changes_nothing(value in any_json()) {
        let (mut with_step, mut with_call) = (step(), call());
        (with_step["novelty"], with_call["state"]["novelty"]) = (value.clone(), value);
        prop_assert_eq!(Message::decode(&with_step.to_string()), Message::decode(&step().to_string()));
        prop_assert_eq!(Part::decode("p", &with_call.to_string()), Part::decode("p", &call().to_string()));
    }

    #[test]
    fn a_step_with_any_value_in_a_lesser_field_is_still_a_step(
        field in "/mode|/modelID|/finish|/tokens|/tokens/output|/error|/error/data|/error/data/message", value in any_json(),
    ) {
        let mut row = step();
        *row.pointer_mut(&field).unwrap() = value;
        let decoded = Message::decode(&row.to_string());
        prop_assert!(matches!(&decoded, Ok(Some(Message::Step(step))) if step.completed_at.is_some() && !step.mode.contains(is_unprintable)));
    }

    #[test]
    fn a_calls_text_is_short_printable_and_masked(command in any::<String>(), repeats in 1..200_usize) {
        let mut row = call();
        row["state"]["input"]["command"] = format!("login --token Zq8x7Vb2Nm4Lk9Jh6Gf3 {}", command.repeat(repeats)).into();
        let Ok(Some(Part::Call(call))) = Part::decode("p", &row.to_string()) else { panic!("{row}") };
        let told = Event { name: "tool-began".into(), tool: call.tool, ..Event::default() }.with_text(&call.text, &DIALECT);
        prop_assert!(told.text.chars().count() <= 160 && !told.text.contains(is_unprintable));
        prop_assert!(told.text.starts_with("login") && !told.text.contains("Zq8x") && !told.whole.contains("Zq8x"));
    }

    #[test]
    fn a_row_that_is_cut_short_is_misshapen(length in 0..100_usize) {
        prop_assert!(Message::decode(&step().to_string()[..length]).is_err());
        prop_assert!(Part::decode("p", &call().to_string()[..length]).is_err());
    }
}

#[test]
fn a_command_line_says_what_a_process_is_for() {
    let cases = [
        ("", Some((Role::Terminal, true))),
        ("../api --continue", Some((Role::Terminal, true))),
        ("--prompt run --agent stats", Some((Role::Terminal, true))),
        ("--auto", Some((Role::Terminal, false))),
        ("--log-level INFO run stats -- --help", Some((Role::Job, false))),
        ("serve --port 4096", Some((Role::Server, true))),
        ("acp", Some((Role::Server, true))),
        ("run --attach=http://localhost:4096 hello", None),
        ("attach http://localhost:4096", None),
        ("stats", None),
        ("--version", None),
    ];
    for (line, expected) in cases {
        let arguments: Vec<_> = line.split_whitespace().map(String::from).collect();
        assert_eq!(Command::parse(&arguments).map(|command| (command.role, command.asks)), expected, "{line}");
    }
}
