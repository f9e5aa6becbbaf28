//! OpenCode's log and command line, and the rows of a conversation and its subagent, decoded, told and folded.
//!
//! Text is short, printable and masked, no quoted value adds a key to a log line, and rows that hold still stop being
//! news. Each input survives the journal, and the monitor its checkpoint.
#![no_main]

use andon::{
    agents::opencode::{
        DIALECT,
        command::{Command, Role},
        conversation::{Conversation, Turn},
        log::{Line, Runs},
        news::{self, Sighted},
        rows::{Message, Part},
    },
    model::{event::Origin, process::Process},
};
use andon_fuzz::{Feed, lines};
use std::collections::BTreeMap;

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    andon_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (mut feed, mut runs, mut tables) = (Feed::default(), Runs::default(), [Rows::default(), Rows::default()]);
    let origin =
        Origin { agent: DIALECT.name.into(), process: Some(Process { pid: 1, start: 1 }), ..Origin::default() };
    for ([pause, row], line) in lines(bytes) {
        feed.wait(pause);
        if line.starts_with('{') {
            tables[usize::from(row.is_ascii_uppercase())].take(row, &line);
        } else {
            check_quoting(&line);
            check_command(&line);
            runs.take(&line, |_| true);
        }
        let Some(run) = runs.0.first() else { continue };
        let subagents = vec![tables[1].conversation("sub")];
        let conversation = &Conversation { subagents, ..tables[0].conversation("s") };
        let sighted = Sighted { conversation, origin: &origin, run, asks: true };
        feed.settle(|monitor, now| news::tell(&sighted, monitor.known(&DIALECT), now));
    }
    feed.finish();
});

/// The newest step of one conversation, as the database would give it.
#[derive(Default)]
struct Rows {
    turn: Option<Turn>,
    parts: BTreeMap<u8, Part>,
}

impl Rows {
    /// A part replaces the one with the same `id`. One whose id is a digit belongs to the prompt.
    fn take(&mut self, id: u8, data: &str) {
        match (Message::decode(data), &mut self.turn) {
            (Ok(Some(Message::Step(step))), turn) => *turn = Some(Turn { step, ..Turn::default() }),
            (Ok(Some(Message::Prompt { created_at })), Some(turn)) => turn.next_prompt_at = Some(created_at),
            _ => self.parts.extend(Part::decode(&id.to_string(), data).ok().flatten().map(|part| (id, part))),
        }
    }

    fn conversation(&self, id: &str) -> Conversation {
        let of = |prompt: bool| {
            self.parts.iter().filter(|(id, _)| id.is_ascii_digit() == prompt).map(|(_, part)| part.clone()).collect()
        };
        let turn = self.turn.clone().map(|turn| Turn { prompt: of(true), parts: of(false), ..turn });
        Conversation { id: id.into(), directory: "/api".into(), turn, ..Conversation::default() }
    }
}

/// Nothing in a quoted value is taken for a key.
fn check_quoting(value: &str) {
    let line = format!("error={} run=ours", serde_json::to_string(value).unwrap());
    assert_eq!(["error", "run"].map(|key| Line(&line).get(key)), [Some(value.into()), Some("ours".into())]);
}

/// What follows `--` is a prompt, whatever it looks like.
fn check_command(line: &str) {
    let parse =
        |start: &str| Command::parse(&format!("{start} {line}").split(' ').map(String::from).collect::<Vec<_>>());
    assert_eq!(parse("run --"), Some(Command { role: Role::Job, asks: false }));
    assert!(parse("--pure").is_none_or(|command| command.role != Role::Job || !command.asks));
}
