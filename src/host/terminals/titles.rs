//! Reads the titles that programs give their panes, without letting a terminal that has stopped hold up the caller.

use super::{named, server_of};
use crate::model::pane::Pane;
use std::{
    collections::BTreeMap,
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

/// How long to wait for titles of which an earlier reading is at hand. A hook waits longer than this for its receipt.
const TIMEOUT: Duration = Duration::from_millis(30);

/// The same when a pane is new, so that the first word on its session is already right.
const NEW_PANE_TIMEOUT: Duration = Duration::from_millis(250);

type Reading = BTreeMap<Pane, String>;

#[derive(Default)]
pub struct Titles {
    asked: Vec<Pane>,
    latest: Reading,
    under_way: Option<Receiver<Reading>>,
    /// When the latest reading was asked for, and when the one under way was.
    asked_at: [Option<Instant>; 2],
}

impl Titles {
    /// Asks each of these panes' servers once. An answer that comes late is taken by the next call.
    pub fn refresh(&mut self, panes: Vec<Pane>) {
        self.await_answer(Duration::ZERO);
        if panes.is_empty() {
            *self = Self::default();
        } else if self.under_way.is_none() {
            let any_new = panes.iter().any(|pane| !self.asked.contains(pane));
            self.asked.clone_from(&panes);
            self.asked_at[1] = Some(Instant::now());
            let (answer, under_way) = mpsc::channel();
            self.under_way = thread::Builder::new().spawn(move || answer.send(read(&panes))).ok().map(|_| under_way);
            self.await_answer(if any_new { NEW_PANE_TIMEOUT } else { TIMEOUT });
        }
    }

    /// How old the titles may be. Asking for it also takes an answer that has come late.
    pub fn age(&mut self) -> Option<Duration> {
        self.await_answer(Duration::ZERO);
        self.asked_at[0].map(|at| at.elapsed())
    }

    /// `None` if the pane has closed, or its terminal can't be asked.
    pub fn of(&self, pane: &Pane) -> Option<&str> {
        self.latest.get(pane).map(String::as_str)
    }

    fn await_answer(&mut self, timeout: Duration) {
        match self.under_way.as_ref().map(|under_way| under_way.recv_timeout(timeout)) {
            None | Some(Err(RecvTimeoutError::Timeout)) => {}
            Some(answer) => {
                (self.latest, self.under_way) = (answer.unwrap_or_default(), None);
                self.asked_at[0] = self.asked_at[1];
            }
        }
    }
}

fn read(panes: &[Pane]) -> Reading {
    let mut servers = BTreeMap::new();
    let mut reading = Reading::new();
    for pane in panes {
        let ask = || named(&pane.terminal).and_then(|terminal| terminal.open_panes(pane)).unwrap_or_default();
        let open = servers.entry(server_of(pane)).or_insert_with(ask);
        reading.extend(open.get(pane.id.as_str()).map(|title| (pane.clone(), title.clone())));
    }
    reading
}
