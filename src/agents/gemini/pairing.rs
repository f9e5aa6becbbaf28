//! Works out which session each client in one folder has open. No file names a pid, so it goes by the times.

use crate::{base::time::Millis, model::json::Object};
use alloc::{string::String, vec, vec::Vec};
use core::time::Duration;

/// A client opens its first session within this time of starting, unless it stops to ask something.
const LONGEST_START: Duration = Duration::from_secs(30);

/// `/clear` opens the next session within this time. A menu of old sessions stays open for as long as the user likes.
const LONGEST_CLEAR: Duration = Duration::from_secs(10);

pub struct Client<'a> {
    pub started_at: Millis,
    /// The session that its hooks name, which settles the matter.
    pub hooked: Option<&'a str>,
}

/// The moment at which some client began a session or took it up again.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Opening<'a> {
    pub at: Millis,
    pub session: &'a str,
}

/// A command with which the user may have moved a client to another session.
#[derive(Clone, Debug)]
pub struct Switch {
    /// The first session of that client, under which it logs all that is typed.
    first: String,
    /// When the other session must have been opened.
    from: Millis,
    until: Option<Millis>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pairing<'a> {
    pub session: &'a str,
    first: &'a str,
    opened_at: Millis,
    /// No other client was starting at the same time.
    pub is_sure: bool,
}

/// Reads the folder's `logs.json`. Nothing that was typed is kept.
pub fn switches(log: &str) -> Vec<Switch> {
    let mut switches: Vec<Switch> = Vec::new();
    for entry in serde_json::from_str::<Vec<Object>>(log).unwrap_or_default() {
        let Some((first, at)) = entry.string("sessionId").zip(entry.instant("timestamp")) else { continue };
        if let Some(last) = switches.iter_mut().rfind(|switch| switch.first == first) {
            last.until = Some(last.until.map_or(at, |until| until.min(at)));
        }
        match entry.excerpt("message").unwrap_or_default().trim() {
            "/clear" | "/new" => switches.push(Switch { first, from: at, until: Some(at + LONGEST_CLEAR) }),
            "/resume" | "/chat" => switches.push(Switch { first, from: at, until: None }),
            _ => {}
        }
    }
    switches
}

/// For each of the `clients`, which are oldest first, its session.
pub fn pair<'a>(
    clients: &[Client<'a>],
    mut openings: Vec<Opening<'a>>,
    switches: &[Switch],
) -> Vec<Option<Pairing<'a>>> {
    openings.sort_unstable();
    let mut paired: Vec<Option<Pairing>> = vec![None; clients.len()];
    let mut doubtful = vec![false; clients.len()];
    let is_on_file = |session: &str| openings.iter().any(|opening| opening.session == session);
    for &Opening { at, session } in &openings {
        let is_anothers = |index: usize| {
            clients[index].hooked != Some(session) && clients.iter().any(|client| client.hooked == Some(session))
        };
        let running = || (0..clients.len()).filter(|&index| clients[index].started_at <= at && !is_anothers(index));
        let moves = |pairing: &Pairing| {
            switches.iter().any(|switch| {
                // A session with no prompt loses its file, so a client's first may be one that we never saw.
                let is_its = switch.first == pairing.first || (clients.len() == 1 && !is_on_file(&switch.first));
                is_its
                    && (pairing.opened_at..=at).contains(&switch.from)
                    && switch.until.is_none_or(|until| at <= until)
            })
        };
        let unpaired = || running().filter(|&index| paired[index].is_none());
        let starting: Vec<_> = unpaired().filter(|&index| at <= clients[index].started_at + LONGEST_START).collect();
        if paired.iter().flatten().any(|pairing| pairing.session == session) {
            // A compaction opens its session anew.
        } else if let Some(index) = running().find(|&index| paired[index].as_ref().is_some_and(moves)) {
            paired[index] = paired[index].map(|pairing| Pairing { session, opened_at: at, ..pairing });
        } else if let Some(index) = starting.first().copied().or(unpaired().next_back()) {
            starting.iter().for_each(|&index| doubtful[index] |= starting.len() > 1);
            paired[index] = Some(Pairing { session, first: session, opened_at: at, is_sure: !doubtful[index] });
        }
    }
    let hooked = |session| Pairing { session, first: session, opened_at: Millis::default(), is_sure: true };
    clients.iter().zip(paired).map(|(client, paired)| client.hooked.map(hooked).or(paired)).collect()
}
