//! Full tables and long backlogs: what makes room, and that no event counts twice.

use crate::{
    home::{Home, wait_until},
    scenarios::START,
};
use andon::{
    agents::{self, claude::host::scenario::GRAMMAR},
    daemon::restore,
    host::{
        ipc::{client, request},
        os, scenario,
        store::inbox::{Inbox, Stamp},
    },
    model::{
        input::Input,
        monitor::Monitor,
        remote::stream::{self, Decoder, Encoder},
        state::State,
    },
};
use std::{fs, time::Duration};

fn input(action: &str) -> Input {
    scenario::parse(&GRAMMAR, &format!("0s {action}"), START).unwrap().remove(0).input
}

/// Two live sessions, long silent, and then so many failed ones with no process.
fn crowded(others: usize) -> Monitor {
    let mut monitor = Monitor::new(agents::settings());
    monitor.handle(START, &input("hook asking PermissionRequest Bash pid=1"));
    monitor.handle(START, &input("hook idle SessionStart pid=2"));
    for number in 0..others {
        monitor.handle(START + Duration::from_secs(1), &input(&format!("hook h{number} StopFailure pid=none")));
    }
    monitor
}

#[test]
fn a_full_table_gives_up_sessions_with_no_process_first() {
    let mut monitor = crowded(10_010);
    assert_eq!(monitor.session_ids().count(), 10_000);
    assert_eq!(monitor.state_of("asking"), Some(State::WaitingPermission));
    assert_eq!(monitor.state_of("idle"), Some(State::WaitingInput));
    // One that made room has not ended.
    assert_eq!(monitor.state_of("h0"), None);
    monitor.handle(monitor.now(), &input("hook h0 PermissionRequest Bash pid=none"));
    assert_eq!(monitor.state_of("h0"), Some(State::WaitingPermission));
}

#[test]
fn a_machine_with_too_many_sessions_streams_the_live_ones() {
    let (_, bytes) = Encoder::start(Duration::from_secs(3), &crowded(stream::MOST_SESSIONS).view(), START);
    let sessions = Decoder::default().take(&bytes).remove(0).unwrap().sessions;
    assert_eq!(sessions.len(), stream::MOST_SESSIONS);
    assert_eq!(sessions.iter().filter(|session| ["asking", "idle"].contains(&session.id.as_str())).count(), 2);
}

/// Fills the inbox with calls of the session `busy` that are newer than `first`. Returns the next free stamp.
fn fill_inbox(home: &Home, first: Stamp, count: i64) -> Stamp {
    let folder = home.paths.state_dir.join("inbox");
    // Two that differ, since a repeat of the event just before counts as its copy.
    let calls = [1, 2].map(|place| {
        let (stamp, call) = (Stamp(first.0 + place), format!("hook busy PostToolUse Read call=c{place} pid=none"));
        Inbox::of(&home.paths).leave(stamp, &input(&call)).unwrap();
        fs::read(folder.join(format!("{}.json", stamp.0))).unwrap()
    });
    for (place, call) in (1..=count).zip(calls.iter().cycle()) {
        fs::write(folder.join(format!("{}.json", first.0 + place)), call).unwrap();
    }
    Stamp(first.0 + count + 1)
}

fn deliver(home: &Home, stamp: Stamp, action: &str) {
    let request = request::Event(stamp, input(action));
    client::ask_running(&home.paths, &request, crate::home::TIMEOUT).unwrap();
}

#[test]
fn a_full_inbox_keeps_what_a_quiet_session_last_said() {
    let home = Home::new();
    let (inbox, api, first) = (Inbox::of(&home.paths), home.client("api"), Stamp::now());
    let mut asked = input("hook api PermissionRequest Bash");
    if let Input::Event(_, origin) = &mut asked {
        origin.process = os::process::identify(api.pid());
    }
    inbox.leave(first, &asked).unwrap();
    let next = fill_inbox(&home, first, 10_000);
    inbox.leave(next, &input("hook busy Stop pid=none")).unwrap();
    assert!(inbox.waiting().len() <= 10_000);
    let monitor = restore::fold(&home.paths);
    assert_eq!(monitor.state_of("api"), Some(State::WaitingPermission));
    assert_eq!(monitor.state_of("busy"), Some(State::WaitingInput));
}

#[test]
fn what_the_socket_still_holds_after_a_long_backlog_undoes_nothing() {
    // The longer backlog has overflowed, and given up the event itself.
    for (backlog, is_kept) in [(9000, true), (10_000, false)] {
        let home = Home::new();
        let (inbox, first, asked) = (Inbox::of(&home.paths), Stamp::now(), "hook api PermissionRequest Bash pid=none");
        if is_kept {
            inbox.leave(first, &input(asked)).unwrap();
        }
        let next = fill_inbox(&home, first, backlog - 1);
        inbox.leave(next, &input("hook api Stop pid=none")).unwrap();
        let _daemon = home.start_daemon(&[]);
        deliver(&home, first, asked);
        deliver(&home, Stamp::now(), "hook busy StopFailure pid=none");
        home.expect(&["busy error", "api waiting_input"]);
    }
}

#[test]
fn a_long_backlog_that_outlasts_a_crash_counts_once_with_a_daemon_and_without() {
    const BACKLOG: i64 = 9000;
    let home = Home::new();
    let first = Stamp::now();
    let catch_up = || {
        let _daemon = home.start_daemon(&[]);
        wait_until(|| Inbox::of(&home.paths).waiting().is_empty());
    };
    let counted = || restore::fold(&home.paths).event_count("busy");
    fill_inbox(&home, first, BACKLOG);
    catch_up();
    assert_eq!(counted(), Some(BACKLOG as u64));
    // As if the daemon had died between writing the journal and removing the files.
    fill_inbox(&home, first, BACKLOG);
    assert_eq!(counted(), Some(BACKLOG as u64));
    catch_up();
    assert_eq!(counted(), Some(BACKLOG as u64));
}
