//! Serial lines in both directions, and a whole board driven by them.
//!
//! Any chunking gives the same lines, a line survives encoding, no text adds a field, and a board keeps answering.
#![no_main]

#[allow(dead_code)]
#[path = "../../tests/device/desk.rs"]
mod desk;

use andon::{
    base::text::Text,
    device::{
        board::Kind,
        protocol::{
            Activity, Command, Deframer, Event, Limit, REPLY_LINE_LIMIT, Reply, SHORTEST_LINE_LIMIT, Session, State,
            TAB5_LINE_LIMIT, Usage,
        },
    },
};
use andon_fuzz::{assert_shown, dice, pieces};
use desk::Desk;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let limit = [SHORTEST_LINE_LIMIT, 256, TAB5_LINE_LIMIT][dice(bytes) % 3];
    let mut plain: Vec<_> = bytes.split(|&byte| byte == b'\n').collect();
    plain.pop();
    let plain = plain.into_iter().filter(|line| line.len() <= limit).map(String::from_utf8_lossy);
    let plain: Vec<_> = plain.map(|line| line.trim_end_matches(['\r', ' ']).to_owned()).collect();
    assert_eq!(deframe([bytes], limit), plain);
    assert_eq!(deframe(pieces(bytes), limit), plain);

    for line in deframe([bytes], TAB5_LINE_LIMIT) {
        Command::decode(&line).into_iter().for_each(|command| check_command(&command, &line, limit));
        if let Some(reply) = Reply::decode(&line) {
            let again = reply_of(&reply);
            assert_eq!(reply_of(&again), again);
            assert!(again == reply || !is_plain(&line), "{reply:?} became {again:?}");
        }
    }
    check_text_stays_text(&Text::new(&String::from_utf8_lossy(&bytes[..bytes.len().min(400)])));
    drive(if dice(bytes).is_multiple_of(4) { Kind::Atoms3r } else { Kind::Tab5 }, bytes);
});

fn deframe<'a>(pieces: impl IntoIterator<Item = &'a [u8]>, limit: usize) -> Vec<String> {
    let (mut deframer, mut lines) = (Deframer::new(limit), Vec::new());
    for mut piece in pieces {
        lines.extend(std::iter::from_fn(|| deframer.next_line(&mut piece)));
    }
    lines
}

/// What the other end reads: exactly one line, in which only tabs are not printable.
fn received(encoded: &str, limit: usize) -> String {
    let [line] = deframe([encoded.as_bytes()], limit).try_into().expect("one line, within the limit");
    assert_shown(&line.replace('\t', ""), limit);
    line
}

fn reply_of(reply: &Reply) -> Reply {
    Reply::decode(&received(&reply.encode(), 4 * REPLY_LINE_LIMIT)).expect("a reply decodes")
}

fn command_of(command: &Command) -> Option<Command> {
    Command::decode(&received(&command.encode(TAB5_LINE_LIMIT), TAB5_LINE_LIMIT)).ok()
}

/// With nothing for a codec to cut or trim.
fn is_plain(line: &str) -> bool {
    let argument = line.split_once(' ').map_or("", |(_, argument)| argument);
    let is_word = |word: &str| word.len() < 160 && word.bytes().all(|byte| byte.is_ascii_graphic());
    line.len() < TAB5_LINE_LIMIT / 4 && argument.split('\t').all(is_word)
}

fn check_command(command: &Command, line: &str, limit: usize) {
    received(&command.encode(limit), limit);
    let Some(sent) = command_of(command) else {
        return assert!(!is_plain(line), "{command:?} was lost");
    };
    assert_eq!(sent.word(), command.word());
    match (command, &sent) {
        _ if !is_plain(line) => {}
        // These two round their numbers, and usage also shortens its names.
        (Command::Calibrate(_), _) => {}
        (Command::Usage(Some(before)), Command::Usage(Some(after))) => {
            let lists = |usage: &Usage| {
                let times: Vec<_> = usage.limits.iter().map(|limit| (limit.resets_in, limit.window)).collect();
                (times, usage.split.len(), usage.projects.len())
            };
            assert_eq!((before.age, before.clock, &before.history), (after.age, after.clock, &after.history));
            assert_eq!(lists(before), lists(after));
        }
        _ => assert_eq!(sent, *command),
    }
    // The first trip cuts and rounds, and the second trims what the cut left.
    if let Some(settled) = command_of(&sent).filter(|_| line.len() < TAB5_LINE_LIMIT / 4) {
        assert_eq!(command_of(&settled).as_ref(), Some(&settled));
    }
}

fn check_text_stays_text(text: &Text) {
    let copy = || text.clone();
    let activity = Activity { state: Some(State::Idle), ..Activity::default() };
    let (label, project, root, detail, host) = (copy(), copy(), copy(), copy(), copy());
    let session =
        Session { id: "a".into(), label, activity, project, root, detail, host, task: copy(), ..Session::default() };
    let Some(Command::Session(session)) = command_of(&Command::Session(session.into())) else { panic!() };
    assert_eq!((session.id.as_str(), session.activity), ("a", activity));

    let event = Event { name: "E".into(), session_id: "a".into(), fields: vec![(copy(), copy())] };
    let Some(Command::Event(event)) = command_of(&Command::Event(event)) else { panic!() };
    assert!(event.session_id.as_str() == "a" && event.fields.len() <= 1);

    let limit = Limit { label: format!("x{text}").into(), percent: 7.0, ..Limit::default() };
    let usage = Usage { source: "account".into(), limits: vec![limit], ..Usage::default() };
    let Some(Command::Usage(Some(usage))) = command_of(&Command::Usage(Some(usage.into()))) else { panic!() };
    assert!(matches!(usage.limits[..], [Limit { percent: 7.0, resets_in: None, severity: None, .. }]));
}

/// Lines that start with `@`, which a board ignores, stand for time, a finger and gravity.
fn drive(kind: Kind, bytes: &[u8]) {
    // Painting is a hundred times slower than all the rest, and a Tab5's screenshot slower still.
    let paints = (dice(bytes) >> 8).is_multiple_of(if kind == Kind::Tab5 { 128 } else { 16 });
    let mut desk = if paints { Desk::drawing(kind) } else { Desk::new(kind) };
    for line in bytes.split_inclusive(|&byte| byte == b'\n').take(if paints { 12 } else { usize::MAX }) {
        let tilt = |axis: u8| f32::from(axis as i8) / 64.0;
        match *line {
            [b'@', b'w', power, ..] => desk.jump_ms(1 << (power % 36)),
            [b'@', b't', x, y, ..] => desk.tap(i32::from(x) * 5, i32::from(y) * 5),
            [b'@', b'b', ..] => desk.press(),
            [b'@', b'g', x, y, z, ..] => desk.tilt([x, y, z].map(tilt), if paints { 40 } else { 700 }),
            _ if line.starts_with(b"screenshot") && !paints => &mut desk,
            _ => desk.feed(line),
        };
    }
    for line in desk.send("").output().lines() {
        assert!(line.len() <= REPLY_LINE_LIMIT && Reply::decode(line).is_some(), "{line:?}");
    }
    let answer = desk.send("session_clear\nidle\nquestion\nstatus").output();
    assert!(answer.contains("STATUS state=question "), "the board is wedged");
}
