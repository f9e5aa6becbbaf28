//! The log of turns: the rules, on a fake clock; the file; and `andon log` with real daemons.

pub mod command;
mod file;
mod properties;
mod remotes;
mod rules;

use crate::scenarios::START;
use andon::{
    agents::{self, claude::host::scenario::GRAMMAR},
    base::time::Millis,
    host::scenario,
    model::{
        input::Input,
        monitor::{Effect, Monitor},
        settings::Settings,
        turns::{Entry, Key, Record, Turn},
    },
};
use std::{collections::BTreeMap, ops::Range};

const ALWAYS: Range<Millis> = Millis(0)..Millis(i64::MAX);

pub fn settings() -> Settings {
    Settings { logs_turns: true, ..agents::settings() }
}

/// A monitor, and the entries that it has made.
struct Desk {
    monitor: Monitor,
    entries: Vec<Entry>,
}

impl Desk {
    fn new() -> Self {
        Self { monitor: Monitor::new(settings()), entries: Vec::new() }
    }

    fn playing(scenario: &str) -> Self {
        let mut desk = Self::new();
        desk.play(scenario);
        desk
    }

    fn play(&mut self, scenario: &str) {
        scenario::parse(&GRAMMAR, scenario, START).unwrap().iter().for_each(|line| self.take(line.at, &line.input));
    }

    fn take(&mut self, at: Millis, input: &Input) {
        self.entries.extend(logged(self.monitor.handle(at, input)));
    }

    /// As from a checkpoint.
    fn restart(&mut self) {
        self.monitor = serde_json::from_str(&serde_json::to_string(&self.monitor).unwrap()).unwrap();
        self.monitor.configure(settings());
        self.take(self.monitor.now(), &Input::Tick);
    }

    fn records(&self) -> Vec<Record> {
        records(&self.entries)
    }

    /// Each as `label outcome: state tool from-until, ...`, in whole seconds from the start.
    fn turns(&self) -> Vec<String> {
        let records = self.records();
        let turns = records.iter().flat_map(|it| it.all_turns().map(|turn| (it.who.on_host(&it.who.label), turn)));
        turns.map(|(label, turn)| format!("{label} {}", words(turn))).collect()
    }
}

pub fn logged(effects: Vec<Effect>) -> impl Iterator<Item = Entry> {
    effects.into_iter().filter_map(|effect| if let Effect::Logged(entry) = effect { Some(entry) } else { None })
}

fn records(entries: &[Entry]) -> Vec<Record> {
    let mut records = BTreeMap::<Key, Record>::new();
    for entry in entries {
        match entry {
            Entry::Sighting(sighting) => records.entry(sighting.who.key()).or_default().take(entry),
            _ => records.values_mut().for_each(|record| record.take(entry)),
        }
    }
    records.into_values().collect()
}

/// How each turn ended, with spaces between. One that has not is `runs`.
pub fn outcomes(entries: &[Entry]) -> String {
    let records = records(entries);
    records.iter().flat_map(Record::all_turns).map(outcome).collect::<Vec<_>>().join(" ")
}

fn outcome(turn: &Turn) -> &'static str {
    turn.end.map_or("runs", |(_, outcome)| outcome.name())
}

fn words(turn: &Turn) -> String {
    let second = |at: Millis| (at.0 - START.0).div_euclid(1000).to_string();
    let spans = turn.spans.iter().map(|span| {
        let what = format!("{} {}", span.state.label(false), span.tool);
        format!("{} {}-{}", what.trim(), second(span.from), span.until.map(second).unwrap_or_default())
    });
    format!("{}: {}", outcome(turn), spans.collect::<Vec<_>>().join(", "))
}
