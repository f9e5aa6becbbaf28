//! The editor of Claude Code's `settings.json`.
//!
//! It adds our entries and nothing else, installing twice changes nothing, and uninstalling gives the file's meaning back.
#![no_main]

// These belong to the host tier, which is too large to build with instrumentation for their sake.
#[allow(dead_code)]
#[path = "../../src/agents/claude/host/setup/settings.rs"]
mod settings;
#[allow(dead_code)]
#[path = "../../src/agents/claude/host/setup/shell.rs"]
mod shell;
#[allow(dead_code)]
#[path = "../../src/host"]
mod host {
    pub mod setup {
        pub mod call;
        pub mod hooks;
        pub mod json;
    }
    pub mod shell;
    pub mod syntax_hints;
}

use andon_fuzz::{plain_object, without_empty_lists};
use serde_json::{Value, json};
use settings::{Settings, StatusLine};

const PROGRAM: &str = "/home/Zoë O'Neil/bin/andon";
const EVENTS: [&str; 2] = ["Stop", "PreToolUse"];

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    andon_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let original = match Settings::parse(text) {
        Ok(settings) => settings,
        Err(refusal) => {
            assert!(plain_object(text.as_bytes()).is_none(), "{refusal}");
            return assert!(refusal.to_string().contains("line "), "{refusal}");
        }
    };
    let mut installed = original.clone();
    if let Err(refusal) = installed.install(&PROGRAM.into(), &EVENTS) {
        return assert!(refusal.to_string().contains("line "), "{refusal}");
    }

    let mut again = Settings::parse(installed.text()).expect("installing leaves valid JSON");
    again.install(&PROGRAM.into(), &EVENTS).unwrap();
    assert_eq!(again.text(), installed.text());
    let mut events: Vec<_> = installed.hooks().into_iter().map(|hook| hook.event).collect();
    events.sort();
    assert_eq!(events, ["PreToolUse", "Stop"]);

    let mut removed = installed.clone();
    removed.uninstall();
    assert!(!Settings::parse(removed.text()).expect("uninstalling leaves valid JSON").has_our_entries());

    // This reads the file as the client does, where the later of two equal keys counts.
    let meaning = |settings: &Settings| serde_json::from_str::<Value>(settings.text()).ok();
    let Some(before) = meaning(&original) else { return };
    let after = meaning(&installed).unwrap();
    for event in EVENTS {
        let runs_us = |handler: &Value| handler["command"] == PROGRAM && handler["args"] == json!(["hook"]);
        let handlers = after["hooks"][event].as_array().unwrap().iter().filter_map(|group| group["hooks"].as_array());
        assert_eq!(handlers.flatten().filter(|handler| runs_us(handler)).count(), 1);
    }
    if original.has_our_entries() || matches!(original.status_line(), StatusLine::Ours { .. }) {
        return;
    }
    if let StatusLine::Foreign { command } = original.status_line() {
        assert_eq!(installed.status_line(), StatusLine::Ours { program: PROGRAM.into(), wrapped: Some(command) });
    }
    assert_eq!(without_empty_lists(meaning(&removed).unwrap()), without_empty_lists(before));
    assert!(installed.differs_only_by_our_entries(text), "the backup, and so every byte, would not be restored");
});
