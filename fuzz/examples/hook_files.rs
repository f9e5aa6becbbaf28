//! The editors of Codex's and Gemini CLI's `hooks.json`.
//!
//! Each leaves one hook of ours on every event, installing twice changes nothing, and uninstalling gives the file's
//! meaning back. Codex trusts a hook by its place, so none of the user's moves.
#![no_main]

// These belong to the host tier, which is too large to build with instrumentation for their sake.
#[allow(dead_code)]
#[path = "../../src/agents/codex/host/hooks_file.rs"]
mod codex;
#[allow(dead_code)]
#[path = "../../src/agents/gemini/host/extension.rs"]
mod gemini;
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

use andon::agents;
use andon_fuzz::{plain_object, without_empty_lists};
use codex::HooksFile;
use gemini::Hooks;
use host::{setup::call::Location, shell::Shell};
use serde_json::Value;

const PROGRAM: &str = "/home/Zoë O'Neil/bin/andon";

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    andon_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    for refusal in [check_codex(text), check_gemini(text)].into_iter().filter_map(Result::err) {
        assert!(refusal.to_string().contains("line "), "{refusal}");
    }
});

fn check_codex(text: &str) -> anyhow::Result<()> {
    let original = HooksFile::parse(text)?;
    let mut file = original.clone();
    file.install(Shell::Posix, &PROGRAM.into())?;
    let mut again = HooksFile::parse(file.text()).expect("installing leaves valid JSON");
    again.install(Shell::Posix, &PROGRAM.into()).unwrap();
    assert_eq!(again.text(), file.text());
    for event in agents::codex::DIALECT.events {
        let programs = file.ours().into_iter().filter(|(hook, _)| hook.event == *event).map(|(_, program)| program);
        assert_eq!(programs.collect::<Vec<_>>(), [Location::from(PROGRAM)]);
    }

    again.uninstall();
    assert!(HooksFile::parse(again.text()).expect("uninstalling leaves valid JSON").ours().is_empty());
    if original.ours().is_empty() {
        assert!(!file.has_hooks_after_ours() && file.differs_only_by_ours(text));
        assert_same_meaning(text, again.text());
    }
    Ok(())
}

fn check_gemini(text: &str) -> anyhow::Result<()> {
    let mut file = Hooks::parse(text)?;
    let had_ours = file.missing().len() < agents::gemini::HOOKS.len();
    file.install(Shell::Posix, &PROGRAM.into())?;
    assert_eq!((file.missing(), file.program()), (Vec::new(), Some(PROGRAM.into())));
    let mut again = Hooks::parse(file.text()).expect("installing leaves valid JSON");
    again.install(Shell::Posix, &PROGRAM.into()).unwrap();
    assert_eq!(again.text(), file.text());

    again.uninstall();
    assert_eq!(Hooks::parse(again.text()).expect("uninstalling leaves valid JSON").missing(), agents::gemini::HOOKS);
    if !had_ours {
        assert_same_meaning(text, again.text());
    }
    Ok(())
}

fn assert_same_meaning(before: &str, after: &str) {
    let Some(before) = plain_object(before.as_bytes()) else { return };
    assert_eq!(without_empty_lists(serde_json::from_str::<Value>(after).unwrap()), without_empty_lists(before));
}
