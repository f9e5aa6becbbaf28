//! What the daemon has to look for, since nothing announces it.

use crate::home::{Home, wait_for};
use andon::{
    base::time::Millis,
    daemon::restore,
    host::{clock, sources::pulses},
    model::{
        input::{Clue, Input},
        monitor::Pulse,
    },
};
use rustix::process::Signal;
use serde_json::json;

#[test]
fn a_stopped_client_is_paused_with_or_without_a_daemon() {
    let home = Home::new();
    let api = home.client("api");
    api.hook("PermissionRequest", json!({ "tool_name": "Bash" }));
    home.expect(&["api waiting_permission"]);
    api.process.suspend();
    home.expect(&["api paused"]);
    assert_eq!(home.list()[0]["needs_you"], false);
    api.process.signal(Signal::CONT);
    home.expect(&["api waiting_permission"]);

    home.stop_daemon();
    api.process.suspend();
    assert!(restore::folded_view(&home.paths).sessions[0].suspended);
}

#[test]
fn a_transcript_says_when_it_last_grew() {
    let home = Home::new();
    let before = Millis(clock::now().0 - 2000);
    let pulse = |path: &std::path::Path| Pulse {
        session: "api".into(),
        process: None,
        suspended: false,
        updated_at: before,
        transcript: Some(path.display().to_string()),
    };
    let (written, missing) = (home.write("api.jsonl", "{}"), home.path().join("gone.jsonl"));
    let inputs = wait_for(|| pulses::take(vec![pulse(&written), pulse(&missing)]), |inputs| !inputs.is_empty());
    assert!(matches!(inputs[..], [Input::Clue { clue: Clue::WrittenAt(at), .. }] if at > before), "{inputs:?}");
}
