//! Gemini CLI's hooks, chat file and title, decoded, compared with the session and folded, one to a line.
//!
//! Text is short, printable and masked, a token counts once, a finished turn has nothing open, and a file that holds
//! still stops being news. Each input survives the journal, and the monitor its checkpoint.
#![no_main]

use andon::{
    agents::gemini::{
        DIALECT,
        chat::{self, Chat},
        hook,
        news::{Seen, Status, Title},
    },
    model::{
        event::{Event, Origin},
        input::Input,
        json::Object,
        process::Process,
        secrets::DISPLAY_CHARACTERS,
    },
};
use andon_fuzz::{Feed, START, assert_masked, assert_shown, lines};

const SESSION: &str = "s";

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    andon_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut feed, mut chat, mut title) = (Feed::default(), Chat::default(), None);
    for ([pause, shell], line) in lines(bytes) {
        feed.wait(pause);
        if let Some(event) = hook::decode(&line) {
            feed.take_masked(input(event));
        } else if let Some(status) = Status::of_title(&line) {
            title = Some((status, feed.now));
        } else {
            chat.read(&line, feed.now);
            check(&chat, &line);
        }
        let shell_at = (shell == b'$').then_some(feed.now);
        feed.settle(|monitor, now| {
            let title = title.map(|(status, since)| Title { status, since, read_at: now });
            let seen = Seen { chat: Some(&chat), started_at: START, title, shell_at, ..Seen::default() };
            let news = monitor.known(&DIALECT).session(SESSION).map(|session| seen.news(session, now));
            news.into_iter().flatten().map(|event| input(Event { session: SESSION.into(), ..event })).collect()
        });
    }
    feed.finish();
});

fn input(event: Event) -> Input {
    let process = Some(Process { pid: 1, start: 1 });
    Input::Event(Box::new(event), Origin { agent: DIALECT.name.into(), process, ..Origin::default() })
}

fn check(chat: &Chat, line: &str) {
    for text in chat.title.iter().chain(&chat.model) {
        assert_shown(text, DISPLAY_CHARACTERS);
        assert_masked(text);
    }
    assert!(chat.turn.iter().all(|turn| turn.end.is_none() || turn.calls.is_empty()), "{chat:?}");
    let Some(line) = Object::parse(line) else { return };
    // What was cached is part of the input, and is counted once.
    let counts = ["input", "tool"].map(|key| line.object("tokens").value::<u64>(key).unwrap_or(0));
    let read = chat::tokens(&line).map(|tokens| tokens.input.saturating_add(tokens.cache_read));
    assert!(read.is_none_or(|read| read == counts[0].saturating_add(counts[1])), "{read:?} of {counts:?}");
}
