//! `andon wait`, around turns and failures.

use crate::home::{Client, Home, Running, program};
use serde_json::json;
use std::{
    io::{BufRead, BufReader, read_to_string},
    process::Stdio,
};

/// Returns once the wait has noted the session's state, which it has when it runs its command.
fn begin(home: &Home, more: &[&str]) -> impl FnOnce() -> (Option<i32>, String) + use<> {
    let mut wait = home.andon(&["wait", "api", "--timeout", "30s"]);
    wait.args(more).args(["--", &program(), "--version"]).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut wait = Running(wait.spawn().unwrap());
    let mut stdout = BufReader::new(wait.0.stdout.take().unwrap());
    stdout.skip_until(b'\n').unwrap();
    move || {
        let said = read_to_string(stdout).unwrap() + &read_to_string(wait.0.stderr.take().unwrap()).unwrap();
        (wait.wait_for_exit().code(), said)
    }
}

fn turn(client: &Client, id: &str, events: &[&str]) {
    let fields = json!({ "prompt_id": id, "tool_name": "Bash", "last_assistant_message": "Overloaded" });
    events.iter().for_each(|event| client.hook(event, fields.clone()));
}

#[test]
fn next_takes_neither_an_old_result_nor_an_old_failure() {
    let home = Home::new();
    let api = home.client("api");
    for end in ["Stop", "StopFailure"] {
        turn(&api, end, &["UserPromptSubmit", end]);
        home.list();
        assert_eq!(home.fails(&["wait", "api", "--next", "--timeout", "50ms"]), "Error: timed out\n");
    }
    let ended = begin(&home, &[]);
    turn(&api, "last", &["UserPromptSubmit", "Stop"]);
    assert_eq!(ended(), (Some(0), "waiting_input\n".into()));
}

#[test]
fn a_turn_that_has_begun_is_the_next_to_end_and_a_new_dialog_counts() {
    let home = Home::new();
    let api = home.client("api");
    turn(&api, "1", &["UserPromptSubmit"]);
    let (ended, asked) = (begin(&home, &[]), begin(&home, &["--until", "done,needs_you"]));
    turn(&api, "1", &["PermissionRequest"]);
    assert_eq!(asked(), (Some(0), "waiting_permission\n".into()));
    turn(&api, "1", &["PostToolUse", "StopFailure"]);
    assert_eq!(ended(), (Some(1), "Error: api failed: Overloaded\n".into()));
    assert_eq!(home.fails(&["wait", "api"]), "Error: api failed: Overloaded\n");
    assert_eq!(home.fails(&["wait", "api", "--until", "working", "--timeout", "10ms"]), "Error: timed out\n");
}

#[cfg(unix)]
#[test]
fn a_turn_that_is_over_before_its_command_returns_is_not_missed() {
    let home = Home::new();
    let api = home.client("api");
    turn(&api, "1", &["UserPromptSubmit", "Stop"]);
    let hook = |event| {
        format!("echo '{}' | CLAUDE_PID={} \"$0\" hook", api.payload(event, json!({ "prompt_id": "2" })), api.pid())
    };
    let script = ["UserPromptSubmit", "Stop"].map(hook).join("; ");
    assert_eq!(home.ok(&["wait", "api", "--timeout", "30s", "--", "sh", "-c", &script, &program()]), "waiting_input\n");
    assert!(home.fails(&["wait", "api", "--", "false"]).contains("false failed"));
}

#[test]
fn a_death_ends_the_wait() {
    let home = Home::new();
    let mut api = home.client("api");
    turn(&api, "1", &["UserPromptSubmit"]);
    let (plain, ended) = (begin(&home, &[]), begin(&home, &["--until", "ended"]));
    api.process.kill();
    assert_eq!(plain(), (Some(1), "Error: the session died in mid-turn\n".into()));
    assert_eq!(ended(), (Some(0), "ended\n".into()));
}
