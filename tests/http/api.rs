//! claude-monitor's API.

use super::caller::Http;
use crate::home::Home;
use andon::host::clock;
use serde_json::{Value, json};

fn prompt(fields: Value) -> String {
    let mut payload = json!({ "session_id": "one", "cwd": "/src/api/lib", "hook_event_name": "UserPromptSubmit" });
    payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    payload.to_string()
}

#[test]
fn a_posted_hook_changes_the_session_and_gets_an_empty_reply() {
    let home = Home::new();
    let reply = Http::of(&home).post("/hook", home.client("api").payload("PreCompact", json!({})));
    assert_eq!((reply.status, reply.body.as_str()), (200, ""));
    home.expect(&["api compacting"]);
}

#[test]
fn an_event_that_comes_by_http_and_by_command_counts_once() {
    let home = Home::new();
    let (http, api) = (Http::of(&home), home.client("api"));
    api.hook("UserPromptSubmit", json!({ "prompt": "go" }));
    http.post("/hook", api.payload("UserPromptSubmit", json!({ "prompt": "go" })));
    assert_eq!(http.get("/events").json()["count"], 1);
}

#[test]
fn headers_name_the_project_and_the_pane() {
    let home = Home::new();
    let http = Http::of(&home);
    let seen = |session: &str, headers: &[(&str, &str)]| {
        http.request("POST", "/hook", headers, prompt(json!({ "session_id": session })));
        let listed = home.list().into_iter().find(|listed| listed["session_id"] == session).unwrap();
        json!([listed["root"], listed["pane_terminal"], listed["pane_id"], listed["pane_socket"]])
    };
    let tmux =
        [("X-Claude-Project", "/src/café"), ("X-Tmux-Pane", "%3"), ("X-Tmux", "/run/t,12,0"), ("X-Wezterm-Pane", "7")];
    assert_eq!(seen("a", &tmux), json!(["/src/café", "tmux", "%3", "/run/t"]));
    assert_eq!(seen("b", &[("X-Tmux-Pane", ""), ("X-Wezterm-Pane", "7")]), json!(["/src/api/lib", "wez", "7", null]));
    let unset = [("X-Claude-Project", "${CLAUDE_PROJECT_DIR}"), ("X-Tmux-Pane", "$TMUX_PANE")];
    assert_eq!(seen("c", &unset), json!(["/src/api/lib", null, null, null]));
}

#[test]
fn a_header_in_latin_1_is_read() {
    let home = Home::new();
    let (http, body) = (Http::of(&home), prompt(json!({})));
    let head = http.head("POST", "/hook", &[("X-Claude-Project", "/src/café")], body.len());
    let mut connection = http.connect();
    connection.send((head + &body).chars().map(|character| character as u8).collect::<Vec<_>>());
    assert_eq!(connection.reply().status, 200);
    home.expect(&["café running"]);
}

#[test]
fn the_transcript_gives_the_account_and_root_only_in_a_real_config_directory() {
    let home = Home::new();
    let http = Http::of(&home);
    home.write("work/settings.json", "{}");
    let seen = |directory: &str| {
        let transcript = home.write(format!("{directory}/projects/-src-api/one.jsonl"), r#"{"cwd":"/src/api"}"#);
        http.post("/hook", prompt(json!({ "session_id": directory, "transcript_path": transcript })));
        let listed = home.list().into_iter().find(|listed| listed["session_id"] == directory).unwrap();
        json!([listed["account"], listed["root"]])
    };
    assert_eq!(seen(".claude"), json!([home.claude_dir, "/src/api"]));
    assert_eq!(seen("work"), json!([home.path().join("work"), "/src/api"]));
    assert_eq!(seen("photos"), json!([null, "/src/api/lib"]));
    assert_eq!(seen("photos/../work"), json!([null, "/src/api/lib"]));
}

#[test]
fn an_event_without_an_id_is_the_unknown_sessions() {
    let home = Home::new();
    Http::of(&home).post("/hook", b"\xef\xbb\xbf{\"hook_event_name\":\"UserPromptSubmit\",\"prompt\":\"\xff\"}\r\n");
    assert_eq!(home.list()[0]["session_id"], "unknown");
}

#[test]
fn mistakes_get_a_reason_and_change_nothing() {
    let home = Home::new();
    let http = Http::of(&home);
    for (method, path, body, status, error) in [
        ("POST", "/hook", "{\"hook_event_name\":", 400, "bad json"),
        ("POST", "/hook", "", 400, "bad json"),
        ("POST", "/hook", "[]", 400, "bad json"),
        ("POST", "/hook", "{}", 400, "the payload has no hook_event_name"),
        ("GET", "/hook", "", 405, "method not allowed"),
        ("GET", "/../config.toml", "", 404, "not found"),
    ] {
        let reply = http.request(method, path, &[], body);
        assert_eq!((reply.status, reply.json()), (status, json!({ "error": error })), "{method} {path} {body}");
    }
    assert_eq!(http.get("/events?n=many").status, 400);
    assert_eq!(http.get("/health").json(), json!({ "ok": true }));
    home.expect(&[]);
}

#[test]
fn the_status_line_is_printed_and_its_limits_reach_usage() {
    let home = Home::new();
    let http = Http::of(&home);
    assert_eq!(http.get("/usage").json()["limits"], json!([]));
    let payload = json!({
        "session_id": "one",
        "model": { "display_name": "Opus" },
        "context_window": { "used_percentage": 12 },
        "rate_limits": { "seven_day": { "used_percentage": 4, "resets_at": clock::now().seconds() + 86_400 } },
    });
    let reply = http.post("/statusline", payload.to_string());
    assert_eq!(reply.body, "Opus · ctx 12% · 7d 4%");
    assert_eq!(reply.header("content-type"), Some("text/plain; charset=utf-8"));
    let usage = http.get("/usage").json();
    assert_eq!(
        json!([usage["source"], usage["limits"][0]["key"], usage["limits"][0]["percent"]]),
        json!(["statusline", "weekly_all", 4.0])
    );

    let reply = http.post("/statusline", "not json");
    assert_eq!((reply.status, reply.body.as_str()), (200, ""));
}

#[test]
fn events_are_listed_newest_first() {
    let home = Home::new();
    let http = Http::of(&home);
    for number in 0..60 {
        http.post("/hook", prompt(json!({ "hook_event_name": "PreToolUse", "tool_name": format!("Tool{number}") })));
    }
    assert_eq!(http.get("/events").json()["events"].as_array().unwrap().len(), 20);
    let listed = http.get("/events?n=2").json();
    let tags: Vec<_> = listed["events"].as_array().unwrap().iter().map(|event| &event["tag"]).collect();
    assert_eq!(json!([listed["count"], tags]), json!([50, ["PreToolUse/Tool59", "PreToolUse/Tool58"]]));
    let line = listed["events"][0]["line"].as_str().unwrap();
    assert!(line.starts_with("event PreToolUse\tsession_id=one\tsummary=PreToolUse/Tool59\tproject=lib\t"), "{line}");
}

#[test]
fn whole_payloads_are_logged_only_on_request() {
    for (config, logged) in [("", false), ("log_events = true", true)] {
        let home = Home::new();
        home.configure(config);
        let (http, secret) = (Http::of(&home), format!("sk-ant-api03-{}", "x7Qz".repeat(12)));
        http.post("/hook", prompt(json!({ "prompt": format!("use {secret}") })));
        assert_eq!(home.read(home.paths.state_dir.join("hooks.jsonl")).contains(&secret), logged);
        assert!(!http.get("/events").body.contains(&secret));
        assert!(!super::feed::Feed::of(http).next().to_string().contains(&secret));
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs bash"]
fn the_connections_owner_is_the_sessions_process_only_if_it_is_a_client() {
    use crate::home::{Running, wait_until};
    use std::{os::unix::process::CommandExt, process::Stdio};

    let home = Home::new();
    let http = Http::of(&home);
    let post_as = |program: &str, session: &str| {
        let body = prompt(json!({ "session_id": session, "cwd": format!("/src/{session}") }));
        let request = http.head("POST", "/hook", &[], body.len()) + &body;
        let script = format!(
            r#"exec 3<>/dev/tcp/127.0.0.1/{}; printf %s "$0" >&3; read -u 3; echo >>replies; read"#,
            http.0.port()
        );
        let replies = home.read("replies");
        let poster = home.command("bash").arg0(program).args(["-c", &script, &request]).stdin(Stdio::piped()).spawn();
        let poster = Running(poster.unwrap());
        wait_until(|| home.read("replies") != replies);
        poster
    };
    let (mut client, tunnel) = (post_as("claude", "api"), post_as("sshd", "docs"));
    let second_client = post_as("claude", "api");
    let pids: Vec<_> = home.list().iter().map(|session| session["pid"].clone()).collect();
    assert_eq!(json!(pids), json!([client.0.id(), null]));
    drop((tunnel, second_client));
    client.kill();
    home.expect(&["docs running"]);
}
