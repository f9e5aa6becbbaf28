//! What Claude Code sends, decoded, journalled and folded: hooks, session files and status lines, one to a line. Up to
//! two bytes before a line's JSON say how much time has passed and which process it came from.
//!
//! Text is short and printable, each input survives the journal, and the monitor its checkpoint.
#![no_main]

use andon::{
    agents::claude::{self, hook::Defaults},
    model::{event::Origin, input::Input, json::LONGEST_PATH, process::Process, secrets::DISPLAY_CHARACTERS},
};
use andon_fuzz::{Feed, assert_shown, plain_object};

const ACCOUNT: &str = "/home/me/.claude";

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    andon_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut feed = Feed::default();
    for line in String::from_utf8_lossy(bytes).lines() {
        let (prefix, payload) = line.split_at(line.find('{').unwrap_or(line.len()));
        let mut choices = prefix.bytes();
        feed.wait(choices.next().unwrap_or(0));
        let process = Process { pid: u32::from(choices.next().unwrap_or(1) % 3), start: 1 };
        for input in decode(payload, process) {
            feed.take(input.clone());
            if let Input::Vitals(status) = &input {
                assert_shown(&feed.monitor.status_line(status, &jiff::tz::TimeZone::UTC), 2 * DISPLAY_CHARACTERS);
            }
        }
    }
    feed.finish();
});

fn decode(payload: &str, process: Process) -> Vec<Input> {
    let hook = claude::hook::decode(payload, &Defaults::default());
    if let Some(plain) = plain_object(payload.as_bytes()) {
        let word = |key: &str| plain[key].as_str().filter(|word| !word.is_empty());
        let session = word("hook_event_name").and(word("session_id")).filter(|id| id.len() <= LONGEST_PATH);
        assert_eq!(hook.as_ref().ok().map(|hook| hook.session.as_str()), session);
    }
    if let Ok(hook) = hook {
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
