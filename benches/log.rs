//! `andon log` over all that is kept of fifteen busy sessions.

use crate::{
    home::Home,
    measure::{compare, millis, report},
};
use andon::{
    base::time::Millis,
    host::{
        clock,
        store::turns::{self, TurnLog},
    },
    model::{
        state::State,
        turns::{Entry, Outcome, Sighting, Who},
    },
};
use std::{fs, time::Duration};

const DAYS: u32 = 35;
const SESSIONS: u32 = 15;

/// A turn every ten minutes for ten hours, each with two permissions in it.
const TURNS_A_DAY: u32 = 60;
const TURN: [State; 6] = {
    use State::{Running, WaitingInput, WaitingPermission};
    [Running, WaitingPermission, Running, WaitingPermission, Running, WaitingInput]
};

const ROUNDS: usize = 21;

pub fn run() {
    let (home, now) = (Home::new(), clock::now());
    home.paths.create_state_dir().unwrap();
    let mut log = TurnLog::of(&home.paths);
    for day in (0..DAYS).rev() {
        let morning = now - Duration::from_hours(24) * day - Duration::from_hours(10);
        for turn in 0..TURNS_A_DAY {
            let at = morning + Duration::from_mins(10) * turn;
            (0..SESSIONS).flat_map(|session| entries(day, session, turn, at)).for_each(|entry| log.append(entry));
            log.commit(now).unwrap();
        }
    }
    let size = |extension| fs::metadata(turns::path(&home.paths).with_extension(extension)).unwrap().len();
    report("on disk, with the write-ahead log", (size("db") + size("db-wal")) as f64 / 1e6, "MB", Some(20.0));
    drop(log);

    let all: Vec<serde_json::Value> = serde_json::from_str(&home.ok(&["log", "--since", "35d", "-f", "json"])).unwrap();
    assert_eq!(all.len(), (DAYS * SESSIONS * TURNS_A_DAY) as usize);
    for (what, since, budget) in [("a day", "24h", 10.0), ("35 days", "35d", 50.0)] {
        for format in ["text", "json"] {
            let [took] = compare(ROUNDS, [&mut || drop(home.ok(&["log", "--since", since, "--format", format]))]);
            report(&format!("andon log, {what}, as {format}"), millis(took), "ms", Some(budget));
        }
    }
}

/// One turn. Each day has sessions of its own.
fn entries(day: u32, session: u32, turn: u32, at: Millis) -> impl Iterator<Item = Entry> {
    let project = format!("customer-portal-{session}");
    let who = Who {
        id: format!("{day:08x}-{session:04x}-4000-8000-000000000000"),
        agent: "claude".into(),
        label: project.as_str().into(),
        project: project.as_str().into(),
        title: Some("Move the invoices to the new tax rules".into()),
        root: format!("/home/me/src/{project}"),
        ..Who::default()
    };
    TURN.into_iter().zip(0..).map(move |(state, step)| {
        let mut seen = Sighting::new(who.clone(), state, turn.into(), at + Duration::from_millis(71_357) * step);
        match state {
            State::WaitingPermission => seen.tool = "Bash".into(),
            State::WaitingInput => {
                (seen.outcome, seen.gone) = (Some(Outcome::Done), turn + 1 == TURNS_A_DAY);
                seen.turns_ended += 1;
            }
            _ => {}
        }
        Entry::Sighting(Box::new(seen))
    })
}
