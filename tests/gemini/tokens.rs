//! Tokens by project, through `andon usage`.

use super::{NO_CALLS, header, reply};
use crate::home::Home;
use andon::host::clock;
use serde_json::{Value, json};

#[test]
fn each_reply_counts_once_under_its_project() {
    let (home, now) = (Home::new(), clock::now());
    let lines = |lines: &[Value]| lines.iter().map(|line| format!("{line}\n")).collect::<String>();
    let [first, again] = ["scheduled", "success"].map(|status| reply("a", "", &[format!("glob:{status}")], now));
    home.write(".gemini/tmp/api/.project_root", "/work/api");
    home.write(".gemini/tmp/api/chats/session-1.jsonl", lines(&[header("s", now), first, again.clone()]));
    home.write(".gemini/tmp/api/chats/s/child.jsonl", lines(&[reply("b", "", NO_CALLS, now)]));
    let old = json!({ "sessionId": "old", "messages": [again, reply("c", "", NO_CALLS, now)] });
    home.write(".gemini/tmp/api/chats/session-0.json", old.to_string());

    let usage: Value = serde_json::from_str(&home.ok(&["usage", "--format", "json"])).unwrap();
    let projects = usage["agents"]["gemini"]["projects"].as_array().unwrap();
    assert_eq!(projects.len(), 1, "{usage}");
    assert_eq!(projects[0]["root"], "/work/api");
    let tokens = &usage["agents"]["gemini"]["tokens"];
    assert_eq!(
        ["input", "cache_read", "output"].map(|key| tokens[key].as_u64()),
        [609, 3000, 210].map(Some),
        "{usage}"
    );
}
