//! A file of the user's is replaced whole or not at all.

use super::{Machine, SETTINGS, assert_says};
use andon::host::setup::document::Document;
use std::fs;

#[test]
fn a_file_that_another_program_saved_meanwhile_is_not_overwritten() {
    for before in [Some("{}"), None] {
        let machine = before.map_or_else(Machine::new, Machine::with_settings);
        let document = Document::read(&machine.path().join(SETTINGS)).unwrap();
        machine.write(SETTINGS, r#"{"theirs": 1}"#);
        assert_says(&format!("{:#}", document.replace(r#"{"ours": 1}"#).unwrap_err()), "another program changed it");
        assert_eq!(machine.read(SETTINGS), r#"{"theirs": 1}"#);
        assert_eq!(fs::read_dir(&machine.claude_dir).unwrap().count(), 1);
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs strace"]
fn settings_are_written_beside_synced_and_then_renamed() {
    let machine = Machine::with_settings("{}");
    let mut traced = machine.command("strace");
    traced.args(["-y", "-E", "PATH=", "-e", "trace=write,fsync,/^rename", "-o", "calls", crate::home::ANDON]);
    assert!(traced.args(["setup", "--no-service"]).output().unwrap().status.success());
    let calls = machine.read("calls");
    let on = |file: &str| {
        let calls = calls.lines().filter(|call| call.split(',').take(2).any(|part| part.contains(file)));
        calls.filter(|call| !call.starts_with("write(1<")).map(|call| &call[..5]).collect::<Vec<_>>()
    };
    assert_eq!(on("/.claude/.andon-"), ["write", "fsync", "renam"], "{calls}");
    assert_eq!(on("/.claude/settings.json>"), [""; 0], "{calls}");
}
