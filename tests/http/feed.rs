//! What the dashboard is sent.

use super::caller::{Connection, Http};
use crate::home::Home;
use serde_json::{Value, json};

pub struct Feed(Connection);

impl Feed {
    pub fn of(http: Http) -> Self {
        let mut connection = http.connect();
        // The older version of HTTP has no chunks to take apart.
        connection.send("GET /feed HTTP/1.0\r\nHost: localhost\r\n\r\n");
        assert_eq!(connection.reply().header("content-type"), Some("text/event-stream"));
        Self(connection)
    }

    /// The next message that is more than a heartbeat.
    pub fn next(&mut self) -> Value {
        std::iter::repeat_with(|| self.any()).take(10).find(|message| *message != json!({})).unwrap()
    }

    /// The next message, without its time.
    fn any(&mut self) -> Value {
        let (data, _blank) = (self.0.line(), self.0.line());
        let mut message: Value = serde_json::from_str(data.strip_prefix("data: ").unwrap()).unwrap();
        assert!(message.as_object_mut().unwrap().remove("sent_at").unwrap().is_number());
        message
    }

    /// The next message that has this part.
    fn next_with(&mut self, part: &str) -> Value {
        std::iter::repeat_with(|| self.next()).take(2).find(|message| message.get(part).is_some()).unwrap()
    }
}

#[test]
fn the_first_message_is_whole_even_with_nothing_to_show() {
    let home = Home::new();
    let first = Feed::of(Http::of(&home)).next();
    assert_eq!(json!([first["order"], first["problems"], first["usage"]]), json!([[], [], []]));
    assert_eq!(first["summary"]["headline"], "No sessions");
}

#[test]
fn a_quiet_daemon_sends_heartbeats() {
    let home = Home::new();
    let mut feed = Feed::of(Http::of(&home));
    assert!(std::iter::repeat_with(|| feed.any()).take(5).any(|message| message == json!({})));
}

#[test]
fn later_messages_carry_only_what_changed() {
    let home = Home::new();
    let http = Http::of(&home);
    let post = |project: &str, event: &str| {
        let payload = json!({ "session_id": project, "cwd": format!("/{project}"), "hook_event_name": event });
        http.post("/hook", payload.to_string())
    };
    post("api", "UserPromptSubmit");
    post("docs", "UserPromptSubmit");
    let mut feed = Feed::of(http);
    let first = feed.next();
    assert_eq!(first["summary"]["headline"], "2 sessions working");
    assert!(first["icons"]["running"].as_str().unwrap().starts_with("<svg"));

    post("docs", "PermissionRequest");
    let change = feed.next_with("sessions");
    assert_eq!(change["order"], json!(["docs", "api"]));
    assert_eq!(
        json!([change["summary"]["headline"], change["summary"]["rest"]]),
        json!(["docs needs you", ["1 working"]])
    );
    assert_eq!(change["sessions"].as_array().unwrap().len(), 1);
    assert_eq!(change["icons"].as_object().unwrap().keys().collect::<Vec<_>>(), ["waiting_permission"]);

    post("api", "PreToolUse");
    assert_eq!(feed.next_with("sessions").as_object().unwrap().keys().collect::<Vec<_>>(), ["sessions"]);
}

#[test]
fn acting_on_no_session_says_why() {
    let home = Home::new();
    let http = Http::of(&home);
    for action in ["go", "seen", "snooze", "wake"] {
        let reply = http.post(&format!("/{action}?key=gone"), "");
        assert_eq!((reply.status, reply.json()), (409, json!({ "error": "there is no such session any more" })));
    }
    assert_eq!(http.post("/seen", "").status, 400);
}

#[test]
fn errors_that_have_been_seen_are_counted_as_failed() {
    let home = Home::new();
    home.configure("focus_command = 'exit 0'");
    for (id, headline) in [("api", "api failed"), ("web", "2 sessions failed")] {
        home.ok(&["update", "--session-id", id, "--cwd", id, "--state", "error"]);
        home.ok(&["next"]);
        assert_eq!(Feed::of(Http::of(&home)).next()["summary"]["headline"], headline);
    }
}
