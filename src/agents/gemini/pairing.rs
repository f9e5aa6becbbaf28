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
    /// The session that it was last given, if that was a guess. A rival's exit neither changes nor confirms a guess.
    pub guessed: Option<&'a str>,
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

/// What a client had open until it exited, and no other is to be given.
pub struct Left {
    first: String,
    session: String,
    opened_at: Millis,
    exited_at: Millis,
}

impl Pairing<'_> {
    pub fn left(&self, exited_at: Millis) -> Left {
        Left { first: self.first.into(), session: self.session.into(), opened_at: self.opened_at, exited_at }
    }
}

impl Left {
    fn owns(&self, opening: &Opening) -> bool {
        let session = if opening.at < self.opened_at { &self.first } else { &self.session };
        opening.at <= self.exited_at && opening.session == session
    }
}

impl Switch {
    fn leads_to(&self, at: Millis) -> bool {
        self.from <= at && self.until.is_none_or(|until| at <= until)
    }
}

impl Client<'_> {
    /// The session that it began with, if the guess is right and that is still on file.
    fn guessed_first<'a>(&self, openings: &[Opening<'a>], switches: &[Switch]) -> Option<&'a str> {
        let opening = |session: &str| openings.iter().find(|it| it.session == session && it.at >= self.started_at);
        let guessed = opening(self.guessed?)?;
        let first = switches.iter().filter(|switch| switch.leads_to(guessed.at)).find_map(|it| opening(&it.first));
        Some(first.unwrap_or(guessed).session)
    }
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
    left: &[Left],
) -> Vec<Option<Pairing<'a>>> {
    openings.sort_unstable();
    let mut paired: Vec<Option<Pairing>> = vec![None; clients.len()];
    let mut doubtful: Vec<_> = clients.iter().map(|client| client.guessed.is_some()).collect();
    let is_unhooked = |session: &&str| clients.iter().all(|client| client.hooked != Some(*session));
    let firsts: Vec<_> = clients.iter().map(|it| it.guessed_first(&openings, switches).filter(is_unhooked)).collect();
    let is_on_file = |session: &str| openings.iter().any(|opening| opening.session == session);
    for &Opening { at, session } in openings.iter().filter(|opening| !left.iter().any(|left| left.owns(opening))) {
        let is_anothers = |index: usize| {
            clients[index].hooked != Some(session) && clients.iter().any(|client| client.hooked == Some(session))
        };
        let running = || (0..clients.len()).filter(|&index| clients[index].started_at <= at && !is_anothers(index));
        let moves = |pairing: &Pairing| {
            switches.iter().any(|switch| {
                // A session with no prompt loses its file, so a client's first may be one that we never saw.
                let is_its = switch.first == pairing.first || (clients.len() == 1 && !is_on_file(&switch.first));
                is_its && pairing.opened_at <= switch.from && switch.leads_to(at)
            })
        };
        let unpaired = || running().filter(|&index| paired[index].is_none());
        let starting: Vec<_> = unpaired().filter(|&index| at <= clients[index].started_at + LONGEST_START).collect();
        // Of those that have stopped to ask something, the newest is the likeliest.
        let rivals: Vec<_> = if starting.is_empty() { unpaired().rev().collect() } else { starting };
        let opener = unpaired().find(|&index| firsts[index] == Some(session));
        let opener = opener.or(rivals.iter().copied().find(|&index| firsts[index].is_none()));
        if paired.iter().flatten().any(|pairing| pairing.session == session) {
            // A compaction opens its session anew.
        } else if let Some(index) = running().find(|&index| paired[index].as_ref().is_some_and(moves)) {
            paired[index] = paired[index].map(|pairing| Pairing { session, opened_at: at, ..pairing });
        } else if let Some(index) = opener {
            rivals.iter().for_each(|&index| doubtful[index] |= rivals.len() > 1);
            paired[index] = Some(Pairing { session, first: session, opened_at: at, is_sure: !doubtful[index] });
        }
    }
    let hooked = |session| Pairing { session, first: session, opened_at: Millis::default(), is_sure: true };
    clients.iter().zip(paired).map(|(client, paired)| client.hooked.map(hooked).or(paired)).collect()
}
