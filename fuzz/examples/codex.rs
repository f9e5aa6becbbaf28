//! Codex's hooks, the rollouts of two threads, a terminal's title and a command line, decoded, surveyed and folded.
//!
//! Text is short, printable and masked, percents are in range, a finished turn has nothing open, and files that hold
//! still stop being news. Each input survives the journal, and the monitor its checkpoint.
#![no_main]

use andon::{
    agents::codex::{
        DIALECT,
        command::{self, Role},
        hook,
        pairing::Terminal,
        rollout::Rollout,
        survey::{Loaded, Survey},
        title::Title,
    },
    model::{event::Origin, input::Input, process::Process, secrets::DISPLAY_CHARACTERS},
};
use andon_fuzz::{Feed, START, assert_masked, assert_shown, lines};

const ACCOUNT: &str = "/home/me/.codex";
const FOLDER: &str = "/api";
const SERVER: Process = Process { pid: 1, start: 1 };

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    andon_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut feed, mut threads) = (Feed::default(), ["a", "b"].map(loaded));
    let process = Process { pid: 2, start: 1 };
    let mut terminals = [Terminal { process, started_at: START, folder: Some(FOLDER.into()), pane: None, title: None }];
    for ([pause, thread], line) in lines(bytes) {
        feed.wait(pause);
        if let Some(event) = hook::decode(&line) {
            let (agent, account) = (DIALECT.name.into(), Some(ACCOUNT.into()));
            let origin = Origin { agent, account, process: Some(SERVER), ..Origin::default() };
            feed.take_masked(Input::Event(Box::new(event), origin));
        } else if line.starts_with('{') {
            let rollout = &mut threads[usize::from(thread % 2)].rollout;
            rollout.take(&line);
            check(rollout);
        } else {
            terminals[0].title = Title::parse(&line, FOLDER);
            check_command(&line);
        }
        feed.settle(|monitor, now| {
            let (threads, known) = (&threads.each_ref(), monitor.known(&DIALECT));
            Survey { account: ACCOUNT, threads, terminals: &terminals, without_hooks: None, known, now }.inputs().0
        });
    }
    feed.finish();
});

fn loaded(id: &str) -> Loaded {
    let (role, rollout) = (Role::SharedServer, Rollout::default());
    Loaded { id: id.into(), holder: SERVER, role, directory: None, loaded_at: START, name: None, rollout }
}

fn check(rollout: &Rollout) {
    let mut texts: Vec<_> = rollout.first_prompt.iter().chain(&rollout.model).collect();
    if let Some(turn) = &rollout.turn {
        assert!(turn.outcome.is_none() || (turn.calls.is_empty() && turn.question.is_none()), "{turn:?}");
        texts.extend(turn.calls.iter().flat_map(|call| &call.1).chain([&turn.text]));
        texts.extend(turn.question.iter().map(|question| &question.text));
    }
    for text in texts {
        assert_shown(text, DISPLAY_CHARACTERS);
        assert_masked(text);
    }
    let limits = rollout.limits.iter().flat_map(|cache| &cache.limits);
    assert!(limits.map(|limit| limit.percent).all(|percent| (0.0..1000.0).contains(&percent)), "{rollout:?}");
    assert!(rollout.context_percent.is_none_or(|percent| (0.0..=100.0).contains(&percent)), "{rollout:?}");
}

fn check_command(line: &str) {
    let words: Vec<_> = ["codex"].into_iter().chain(line.split(' ')).map(String::from).collect();
    assert!(command::role(&words) != Role::SharedServer || line.contains("app-server"));
    assert!(command::chosen_directory(&words).is_none_or(|directory| line.contains(directory)));
}
