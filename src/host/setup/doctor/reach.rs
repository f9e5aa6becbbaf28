//! The doctor's check of how far a jump would get to each live session.

use crate::{
    host::{
        agent_setup::{Finding, note, ok},
        terminals,
    },
    model::view::{SessionView, View},
};
use std::time::{Duration, Instant};

/// After this long no further session is looked into, as a terminal must be hanging.
const TIMEOUT: Duration = Duration::from_secs(5);

pub fn check_reach(view: &View, has_focus_command: bool) -> Vec<Finding> {
    let began = Instant::now();
    let sessions: Vec<_> = view.iter().collect();
    let in_time = sessions.iter().take_while(|_| began.elapsed() < TIMEOUT);
    let mut findings: Vec<_> = in_time.map(|session| check(session, has_focus_command)).collect();
    let left = sessions.len() - findings.len();
    findings.extend((left > 0).then(|| note(format!("{left} more not checked, for lack of time"), "")));
    findings
}

fn check(session: &SessionView, has_focus_command: bool) -> Finding {
    match &session.host {
        Some(host) if session.lost => return note(format!("{}: {host} is out of reach", session.title()), ""),
        Some(host) => return ok(format!("{}: the link to {host}; the rest is found at a jump", session.title())),
        None => {}
    }
    let mut trip = terminals::reach(session);
    if trip.is_behind {
        trip.reached.clear();
    }
    trip.reached.extend(has_focus_command.then(|| "your focus_command".into()));
    let reached = if trip.reached.is_empty() { "out of reach".into() } else { trip.reached.join(", ") };
    let fact = format!("{}: {reached}", session.title());
    match (trip.obstacle, &session.unplaced) {
        _ if has_focus_command => ok(fact),
        (Some(why), _) => note(fact, format!("andon {why:#}.")),
        (None, Some(why)) => note(fact, format!("It {why}.")),
        (None, None) if trip.reached.is_empty() && session.job => {
            ok(format!("{}: a job, in no terminal", session.title()))
        }
        (None, None) if trip.reached.is_empty() => note(fact, "Run it in tmux, or set focus_command."),
        (None, None) => ok(fact),
    }
}
