//! A made-up week for the log of turns. It is the same at every start, but for ending when the demo begins.

use crate::{
    base::time::Millis,
    host::scenario::directory,
    model::{
        dialect::Dialect,
        state::State,
        turns::{Entry, Outcome, Sighting, Who},
    },
};
use std::time::Duration;

const DAYS: u32 = 7;
const WORKING_DAY: Duration = Duration::from_hours(7);

/// Each session's project and title, and last a job. The agents take them in turn.
const CAST: [(&str, &str); 7] = [
    ("gateway", "Rate limits for the public API"),
    ("invoices", "Move invoices to the new tax rules"),
    ("customer-portal-frontend", "Keyboard focus in the date picker"),
    ("sensor", "Wake from deep sleep on a touch"),
    ("website", "Pricing page in three languages"),
    ("catalogue", "Reindex without downtime"),
    ("nightly", "Check the links"),
];

const TOOLS: [&str; 6] = ["Shell", "Shell", "Shell", "Edit", "Edit", "WebFetch"];

/// What the monitor would have said of the sessions, each from its start to its end.
pub fn entries(agents: &[&Dialect], now: Millis) -> Vec<Entry> {
    let mut day = Day { entries: Vec::new(), dice: 1 };
    for days_ago in (0..DAYS).rev() {
        let until = now - Duration::from_hours(24) * days_ago;
        for (part, ((project, title), agent)) in CAST.into_iter().zip(agents.iter().cycle()).enumerate() {
            let who = Who {
                id: format!("{:08x}-demo", day.roll(u32::MAX)),
                agent: agent.name.into(),
                label: project.into(),
                project: project.into(),
                title: (!agent.titles_with_prompt).then(|| title.into()),
                root: directory(project),
                job: part == CAST.len() - 1,
                ..Who::default()
            };
            let from = until - WORKING_DAY + day.minutes(0, 150);
            let until = until - day.minutes(0, 20) * u32::try_from(part).unwrap_or_default();
            day.session(who, from, until, part == 1);
        }
    }
    day.entries
}

struct Day {
    entries: Vec<Entry>,
    dice: u32,
}

impl Day {
    fn session(&mut self, who: Who, mut at: Millis, until: Millis, dies: bool) {
        for number in 0.. {
            let mut steps = vec![(State::Running, "", self.minutes(1, if who.job { 3 } else { 12 }))];
            for _ in 0..if who.job { 0 } else { self.roll(3) } {
                steps.push(match self.roll(24) {
                    0 => (State::Paused, "", self.minutes(20, 40)),
                    1..=5 => (State::WaitingQuestion, "", self.minutes(1, 6)),
                    _ => (State::WaitingPermission, TOOLS[self.roll(6) as usize], self.minutes(0, 5)),
                });
                steps.push((State::Running, "", self.minutes(2, 10)));
            }
            let rest = self.minutes(2, 35);
            let is_last = at + steps.iter().map(|(.., length)| *length).sum() + rest >= until;
            for (state, tool, length) in steps {
                self.see(Sighting { tool: tool.into(), ..Sighting::new(who.clone(), state, number, at) });
                at = (at + length).min(until);
            }
            let outcome = match self.roll(25) {
                _ if is_last && dies => Outcome::Died,
                0 => Outcome::Failed,
                1 => Outcome::Interrupted,
                _ => Outcome::Done,
            };
            let at_rest = Sighting::new(who.clone(), State::WaitingInput, number, at);
            self.see(Sighting { outcome: Some(outcome), turns_ended: number + 1, gone: is_last, ..at_rest });
            at = at + rest;
            if is_last {
                return;
            }
        }
    }

    fn see(&mut self, sighting: Sighting) {
        self.entries.push(Entry::Sighting(Box::new(sighting)));
    }

    fn minutes(&mut self, least: u32, most: u32) -> Duration {
        Duration::from_secs((60 * least + self.roll(60 * (most - least))).into())
    }

    /// A number below `sides`, by xorshift.
    fn roll(&mut self, sides: u32) -> u32 {
        self.dice ^= self.dice << 13;
        self.dice ^= self.dice >> 17;
        self.dice ^= self.dice << 5;
        self.dice % sides
    }
}
