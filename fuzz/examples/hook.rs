//! What Claude Code sends, decoded, journalled and folded: hooks, session files and status lines, one to a line.
//!
//! Up to two bytes before a line's JSON say how much time has passed and which process it came from.
#![no_main]

use andon::{
    agents::claude::{self, hook::Defaults},
    model::{
        event::Origin,
        input::Input,
        json::LONGEST_PATH,
        monitor::Monitor,
        process::Process,
        secrets::{self, DISPLAY_CHARACTERS},
    },
};
use andon_fuzz::{START, assert_shown, check_view, dice, meet_deadlines, monitor, plain_object, settings};
use std::time::Duration;

const ACCOUNT: &str = "/home/me/.claude";

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    andon_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut monitor, mut now) = (monitor(), START);
    for line in String::from_utf8_lossy(bytes).lines() {
        check_masking(line);
        let (prefix, payload) = line.split_at(line.find('{').unwrap_or(line.len()));
        let mut choices = prefix.bytes();
        now = now + Duration::from_millis(1 << (choices.next().unwrap_or(0) % 28));
        let process = Process { pid: u32::from(choices.next().unwrap_or(1) % 3), start: 1 };
        for mut input in decode(payload, process) {
            // The whole text is never stored.
            if let Input::Event(event, _) = &mut input {
                assert!(std::mem::take(&mut event.whole).chars().count() <= andon::model::detail::WHOLE_CHARACTERS);
            }
            let journalled = serde_json::to_string(&input).unwrap();
            assert_eq!(serde_json::from_str::<Input>(&journalled).unwrap(), input);
            monitor.handle(now, &input);
            if let Input::Vitals(status) = &input {
                assert_shown(&monitor.status_line(status, &jiff::tz::TimeZone::UTC), 2 * DISPLAY_CHARACTERS);
            }
        }
    }
    check_view(&monitor.view());

    let mut restarted: Monitor = serde_json::from_slice(&serde_json::to_vec(&monitor).unwrap()).unwrap();
    restarted.configure(settings());
    assert_eq!(restarted.view(), monitor.view());
    meet_deadlines(&mut monitor);
    check_view(&monitor.view());
});

fn decode(payload: &str, process: Process) -> Vec<Input> {
    let hook = claude::hook::decode(payload, &Defaults::default());
    if let Some(plain) = plain_object(payload.as_bytes()) {
        let word = |key: &str| plain[key].as_str().filter(|word| !word.is_empty());
        let session = word("hook_event_name").and(word("session_id")).filter(|id| id.len() <= LONGEST_PATH);
        assert_eq!(hook.as_ref().ok().map(|hook| hook.session.as_str()), session);
    }
    if let Ok(hook) = hook {
        let fields = hook.fields.iter().flat_map(|(key, value)| [key, value]);
        for text in [&hook.name, &hook.kind, &hook.tool, &hook.text].into_iter().chain(fields) {
            assert_shown(text, DISPLAY_CHARACTERS);
        }
        let process = Some(process).filter(|process| process.pid > 0);
        return vec![Input::Event(hook.into(), Origin { process, account: Some(ACCOUNT.into()), ..Origin::default() })];
    }
    match (claude::session_file::decode(payload, process.pid, ACCOUNT), payload) {
        (Some(file), _) => vec![Input::SelfReport(process, file)],
        (None, "{exit") => vec![Input::Exit(process)],
        (None, "{outdated") => vec![Input::SelfReportOutdated(process)],
        (None, "{gone") => vec![Input::SelfReportGone(process)],
        (None, _) => {
            claude::status_line::decode(payload, Some(ACCOUNT.into())).map(Input::Vitals).into_iter().collect()
        }
    }
}

/// No text around a key may uncover it.
fn check_masking(text: &str) {
    const SECRET: &str = "Zq7Zq7Zq7Zq7Zq7Zq7Zq7";
    if text.contains("Zq7") {
        return;
    }
    let dice = dice(text.as_bytes());
    let (before, after) = text.split_at(text.floor_char_boundary(dice % (text.len() + 1)));
    let lead = ["ghp_", "API_TOKEN=", "--password ", "Bearer "][dice >> 32 & 3];
    let planted = format!("{before} {lead}{SECRET} {after}");
    assert!(!secrets::mask(&planted).contains(SECRET), "{planted:?}");
    assert_shown(&secrets::display(&planted), DISPLAY_CHARACTERS);
}
