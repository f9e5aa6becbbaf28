//! User hooks and desktop notifications, run by the real daemon through a real shell.

mod commands;
#[cfg(target_os = "linux")]
mod desktop;
mod lateness;
#[cfg(target_os = "linux")]
mod notifications;
mod overall_state;

use crate::home::{Home, feed, wait_for};
use andon::{
    agents::claude::host::scenario::GRAMMAR,
    host::{
        scenario,
        store::inbox::{Inbox, Stamp},
    },
};
use serde_json::json;
use std::sync::atomic::{AtomicU32, Ordering};

/// Waits until the lines in `~/fired` are these, in any order.
#[track_caller]
fn expect_fired(home: &Home, expected: &[&str]) {
    let sorted = |mut lines: Vec<String>| {
        lines.sort();
        lines
    };
    let expected = sorted(expected.iter().map(|line| line.to_string()).collect());
    wait_for(|| sorted(home.read("fired").lines().map(String::from).collect()), |fired| *fired == expected);
}

fn hook(trigger: &str, words: &str) -> String {
    format!("[[hooks]]\n{trigger}\ncommand = 'echo \"{words}\" >> ~/fired'\n")
}

/// Gives a status line's report of the session limit, after a new response.
fn report_usage(home: &Home, percent: u32, resets_at: i64) {
    static COST: AtomicU32 = AtomicU32::new(1);
    let cost = COST.fetch_add(1, Ordering::SeqCst);
    let limits = json!({ "five_hour": { "used_percentage": percent, "resets_at": resets_at } });
    let payload = json!({ "session_id": "s", "cost": { "total_cost_usd": cost }, "rate_limits": limits });
    feed(&mut home.andon(&["statusline"]), payload.to_string().as_bytes());
    home.list();
}

/// Leaves an event in the inbox as a hook did so many seconds ago.
fn leave(home: &Home, seconds_ago: i64, action: &str) {
    let stamp = Stamp(Stamp::now().0 - seconds_ago * 1_000_000 * 1024);
    let line = &scenario::parse(&GRAMMAR, &format!("0s hook {action} pid=none"), stamp.at()).unwrap()[0];
    Inbox::of(&home.paths).leave(stamp, &line.input).unwrap();
}
