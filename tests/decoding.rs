//! What is kept of a payload: tolerant of anything, with secrets masked and text made safe.

use crate::seeded;
use andon::{
    agents::claude::{
        self,
        hook::{Defaults, Undecodable},
    },
    base::text::{Text, is_unprintable},
    model::{event::Event, secrets::display},
};
use proptest::prelude::*;
use serde_json::json;

fn decode(payload: &str) -> Result<Event, Undecodable> {
    claude::hook::decode(payload, &Defaults::default())
}

fn with(fields: &str) -> Event {
    decode(&format!(r#"{{"session_id":"s","hook_event_name":"PreToolUse",{fields}}}"#)).unwrap()
}

#[test]
fn likely_secrets_are_masked() {
    let secret = "Zq8x7Vb2Nm4Lk9Jh6Gf3";
    let places = [
        "export ANTHROPIC_API_KEY=sk-ant-api03-S",
        "use ghp_S to push",
        "AKIAS",
        "DB_PASSWORD=S ./run",
        "PGPASSWORD='two S' psql",
        "login --token S",
        "login --password=S",
        "curl -H 'Authorization: Bearer S' localhost",
        "curl -H \"x-api-key: S\"",
        "curl -u me:S localhost",
        "git clone https://me:S@example.com/repo",
        "redis://:S@cache",
        "https://example.com/?access_token=S&page=2",
        r#"{"clientSecret": "S"}"#,
        r#"[{"text":"line\nsk-S"}]"#,
        r#"["{\"password\":\"S\"}"]"#,
        "-----BEGIN OPENSSH PRIVATE KEY-----\nS",
        "eyJhbGciOi.S.signature",
        "curl -H 'Authorization: token S'",
        "curl -H 'Cookie: a=b; session=S'",
        "PASSWORD=\"!@#S\"",
        "API_KEY=@S",
        "apikey: Bearer S",
        "token: --password S",
        "https://ghp_S:x@example.com",
        "SECRET_KEY_BASE=S",
        "aws configure set aws_secret_access_key S",
        "git clone https://S@example.com/repo",
        "https://example.com/?key=S",
        "sshpass -p S ssh host",
        "docker login -u me -p S",
        "mysql -u root -pS shop",
        r#"["--password","S"]"#,
    ];
    for place in places {
        let (before, after) = place.rsplit_once('S').unwrap();
        let shown = display(&format!("{before}{secret}{after}"));
        assert!(!shown.contains(&secret[..6]) && shown.contains("***"), "{shown}");
    }
    assert_eq!(with(r#""tool_input":{"api_key":"hunter2"}"#).fields.last().unwrap().1.as_str(), "***");
}

#[test]
fn ordinary_text_is_left_alone() {
    let texts = [
        "cargo publish --token-file ~/.cargo/credentials.toml",
        "Fix the password reset page",
        "curl http://localhost:8080/a@b",
        "git checkout task-sk-learn",
        "max_tokens=4096 npm_config",
        "Explain basic authentication",
        "mkdir -p build && sort -u a.txt b:c",
        "git clone ssh://git@example.com/repo src/secrets.rs:10",
        "naïve → 設定 🙂",
    ];
    for text in texts {
        assert_eq!(display(text).as_str(), text);
    }
}

#[test]
fn a_secret_is_masked_before_the_text_is_cut() {
    for padding in 130..165 {
        let shown = display(&format!("{} sk-ant-0123456789abcdefghij and more", "x".repeat(padding)));
        assert!(!shown.contains("sk-") && shown.chars().count() <= 160, "{shown}");
    }
}

#[test]
fn a_bad_field_costs_only_itself() {
    assert_eq!(with(r#""tool_name":"Bash","tool_input":{"command":"echo \ud83d"}"#).text.chars().next(), Some('e'));
    assert_eq!(
        with(r#""tool_name":7,"cwd":[],"agent_id":null,"background_tasks":"none","\ud83d":1"#).tool.as_str(),
        ""
    );
    let deep = format!(r#""tool_response":{}{},"tool_name":"Bash""#, "[".repeat(100_000), "]".repeat(100_000));
    assert_eq!(with(&deep).tool.as_str(), "Bash");
    let wide: String = (0..5000).map(|number| format!(r#""k{number}":1,"#)).collect();
    assert_eq!(decode(&format!(r#"{{{wide}"session_id":"s","hook_event_name":"Stop"}}"#)).unwrap().session, "s");
}

#[test]
fn ids_and_paths_stay_whole() {
    let (id, cwd) = ("i".repeat(300), format!("/{}/sk-0123456789abcdefgh", "d".repeat(900)));
    let hook = decode(&json!({ "session_id": id, "hook_event_name": "Stop", "cwd": cwd }).to_string()).unwrap();
    assert_eq!((hook.session, hook.cwd), (id, Some(cwd)));
}

#[test]
fn what_is_no_event_says_why() {
    assert_eq!(decode("[]"), Err(Undecodable::NotAnObject));
    assert_eq!(decode(r#"{"session_id":"s","hook_event_name":"St"#), Err(Undecodable::NotAnObject));
    assert_eq!(decode(r#"{"session_id":"s"}"#), Err(Undecodable::NoEvent));
    assert_eq!(decode(r#"{"session_id":"","hook_event_name":"Stop"}"#), Err(Undecodable::NoSession));
}

proptest! {
    #![proptest_config(seeded::cases(300))]

    #[test]
    fn any_text_comes_out_short_and_printable(piece in "(\\PC|[\\x00-\\x1f\\x7f-\\x9f\u{202e}\"\\\\:=@]){0,40}", times in 1..700_usize) {
        let text = piece.repeat(times);
        let payload = json!({ "session_id": "s", "hook_event_name": "UserPromptSubmit", "prompt": text, piece: { "list": [text] } });
        let hook = decode(&payload.to_string()).unwrap();
        for shown in hook.fields.iter().flat_map(|(key, value)| [key, value]).chain([&hook.text]) {
            prop_assert!(shown.chars().count() <= 160 && !shown.contains(is_unprintable), "{shown:?}");
        }
        // However much of a long string is decoded, it reads as the whole would.
        prop_assert_eq!(hook.text, display(&text));
    }

    #[test]
    fn text_from_json_is_cleaned_too(raw in any::<String>()) {
        prop_assert_eq!(serde_json::from_value::<Text>(json!(raw)).unwrap(), Text::new(&raw));
    }
}

#[test]
fn neither_a_folders_name_nor_a_number_makes_a_long_line() {
    use andon::model::names::Nicknames;
    assert_eq!(Nicknames::default().project(&"é".repeat(2000), None).chars().count(), 160);
    let status = claude::status_line::decode(r#"{"context_window": {"used_percentage": 1e300}}"#, None).unwrap();
    assert_eq!(status.line([]).as_str(), "");
}
