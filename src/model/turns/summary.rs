//! Adds up the turns within a window of time. The command and the dashboard both show this, and add nothing up.

use super::{Outcome, Record, Turn, Who};
use crate::{
    base::{format::total, text::Text, time::Millis},
    model::{names::Nicknames, state::State},
};
use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    string::String,
    vec::Vec,
};
use core::{cmp::Reverse, ops::Range, time::Duration};

/// Past these few, a list of tools no longer says what to allow.
const MOST_TOOLS: usize = 5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Totals {
    pub turns: usize,
    pub worked: Duration,
    /// In a dialog.
    pub waited: Duration,
    pub paused: Duration,
}

impl Totals {
    /// Such as `12 turns, 2h5m worked, 14m03s waiting for you`.
    pub fn words(self) -> String {
        let [worked, waited] = [self.worked, self.waited].map(|span| total(span.as_secs()));
        let turns = if self.turns == 1 { "turn" } else { "turns" };
        format!("{} {turns}, {worked} worked, {waited} waiting for you", self.turns)
    }

    pub(super) fn count(&mut self, state: State, length: Duration) {
        let total = match state {
            State::Paused => &mut self.paused,
            _ if state.is_dialog() => &mut self.waited,
            _ => &mut self.worked,
        };
        *total = total.saturating_add(length);
    }

    fn add(&mut self, other: Self) {
        self.turns += other.turns;
        self.count(State::Running, other.worked);
        self.count(State::WaitingPermission, other.waited);
        self.count(State::Paused, other.paused);
    }
}

/// The turns of one session, or of all the jobs.
#[derive(Clone, Debug, Default)]
pub struct Lane<'a> {
    /// `None` for the jobs.
    pub session: Option<&'a Record>,
    /// In the order in which they ended, and then those that run.
    pub turns: Vec<&'a Turn>,
    /// Those of them that failed or died, in the same order.
    pub mishaps: Vec<Mishap<'a>>,
    pub totals: Totals,
}

#[derive(Clone, Copy, Debug)]
pub struct Mishap<'a> {
    pub who: &'a Who,
    pub at: Millis,
    pub outcome: Outcome,
}

impl Lane<'_> {
    /// How its latest turn stands, in a word.
    pub fn word(&self) -> &'static str {
        match self.turns.last() {
            Some(Turn { end: Some((_, outcome)), .. }) => outcome.name(),
            turn => turn.and_then(|turn| turn.state()).map_or("out of reach", |state| state.label(false)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ToolWait {
    pub tool: Text,
    pub waited: Duration,
    pub dialogs: usize,
}

/// A turn that crosses an edge of the window counts on both sides, but its time only once.
#[derive(Clone, Debug, Default)]
pub struct Summary<'a> {
    pub totals: Totals,
    /// In the order in which they began, and then the jobs.
    pub lanes: Vec<Lane<'a>>,
    /// Most time first.
    pub projects: Vec<(Text, Totals)>,
    /// Those whose permissions took longest, longest first.
    pub tools: Vec<ToolWait>,
}

impl<'a> Summary<'a> {
    pub fn of(records: &'a [Record], window: &Range<Millis>, now: Millis) -> Self {
        let (mut summary, mut jobs) = (Self::default(), Lane::default());
        let (mut projects, mut tools) = (BTreeMap::<_, Totals>::new(), BTreeMap::<_, (Duration, usize)>::new());
        let shown = records.iter().filter(|record| record.all_turns().any(|turn| turn.touches(window, now)));
        let folders = folder_names(shown.clone().map(|record| &record.who));
        for record in shown {
            let turns: Vec<_> = record.all_turns().filter(|turn| turn.touches(window, now)).collect();
            let mut totals = Totals { turns: turns.len(), ..Totals::default() };
            for turn in &turns {
                let mut before = None;
                for (span, part) in turn.spans.iter().filter_map(|span| Some((span, span.within(window, now)?))) {
                    let length = part.end.since(part.start);
                    totals.count(span.state, length);
                    // A sleep or a suspension cuts one dialog in two.
                    let is_another = span.state != State::Paused
                        && before.replace(span).is_none_or(|before| !before.is_like(span.state, &span.tool));
                    if span.state == State::WaitingPermission && !span.tool.is_empty() {
                        let (waited, dialogs) = tools.entry(&span.tool).or_default();
                        (*waited, *dialogs) = (waited.saturating_add(length), *dialogs + usize::from(is_another));
                    }
                }
            }
            summary.totals.add(totals);
            let folder = folders.get(record.who.root.as_str()).filter(|_| goes_by_folder(&record.who));
            projects.entry(record.who.on_host(folder.unwrap_or(&record.who.project))).or_default().add(totals);
            let ends = turns.iter().filter_map(|turn| turn.end);
            let mishaps = ends.filter(|(_, outcome)| matches!(outcome, Outcome::Failed | Outcome::Died));
            let mishaps: Vec<_> = mishaps.map(|(at, outcome)| Mishap { who: &record.who, at, outcome }).collect();
            if record.who.job {
                jobs.totals.add(totals);
                jobs.mishaps.extend(mishaps);
                jobs.turns.extend(turns);
            } else {
                summary.lanes.push(Lane { session: Some(record), turns, mishaps, totals });
            }
        }
        summary.lanes.sort_by_key(|lane| lane.turns[0].started_at);
        jobs.turns.sort_by_key(|turn| turn.end.map_or(Millis(i64::MAX), |(at, _)| at));
        jobs.mishaps.sort_by_key(|mishap| mishap.at);
        summary.lanes.extend((!jobs.turns.is_empty()).then_some(jobs));
        summary.projects.extend(projects);
        summary.projects.sort_by_key(|(_, totals)| Reverse(totals.worked.saturating_add(totals.waited)));
        let tools = tools.into_iter().map(|(tool, (waited, dialogs))| ToolWait { tool: tool.clone(), waited, dialogs });
        summary.tools.extend(tools);
        summary.tools.sort_by_key(|tool| Reverse(tool.waited));
        summary.tools.truncate(MOST_TOOLS);
        summary
    }
}

/// Two folders of one name are two projects, so each root gets a name that tells it from the others.
fn folder_names<'a>(sessions: impl Iterator<Item = &'a Who>) -> BTreeMap<&'a str, Text> {
    let roots: BTreeSet<_> = sessions.filter(|who| goes_by_folder(who)).map(|who| who.root.as_str()).collect();
    let names = Nicknames::default().projects(roots.iter().copied());
    roots.into_iter().zip(names).collect()
}

/// A nickname, a worktree's repository and another machine's project stay as they are.
fn goes_by_folder(who: &Who) -> bool {
    who.host.is_none() && who.project == Nicknames::default().project(&who.root, None)
}
