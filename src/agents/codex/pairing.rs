//! Works out which terminal shows which thread, which nothing that Codex writes says.
//!
//! A thread belongs to the terminal that loaded it, and a terminal shows the latest of its own. The evidence is the
//! folder, the time and the title. What it does not settle is left unsure.

use super::title::{Activity, Title};
use crate::{base::time::Millis, model::pane::Pane, model::process::Process};
use alloc::{string::String, vec::Vec};
use core::{cmp::Reverse, time::Duration};

/// How long a title may take to follow its thread.
pub const TITLE_LAG: Duration = Duration::from_millis(700);

/// A terminal loads its first thread within this time, unless it asks the user something first.
const START_UP: Duration = Duration::from_secs(10);

/// A thread's automatic reviewer is loaded this soon after it, and looks like any blank thread until it is used.
const REVIEWER_LAG: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub struct Terminal {
    pub process: Process,
    pub started_at: Millis,
    pub folder: Option<String>,
    pub pane: Option<Pane>,
    pub title: Option<Title>,
}

#[derive(Clone, Debug)]
pub struct Thread<'a> {
    /// The terminal that runs it. With none, the shared server does.
    pub run_by: Option<Process>,
    /// The terminal that it was last known to belong to.
    pub owner: Option<Process>,
    /// `None` while it is blank: it has had no prompt, and so has no rollout.
    pub folder: Option<&'a str>,
    pub names: Vec<&'a str>,
    pub loaded_at: Millis,
    /// When it was loaded or last prompted.
    pub used_at: Millis,
    /// When its title last had reason to change.
    pub changed_at: Millis,
    pub in_turn: bool,
    /// It or a subagent is in a turn.
    pub is_busy: bool,
}

/// Terminals are given by their index.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Shown(usize),
    /// No terminal shows it. This one did, and has moved on or ended.
    Left(Option<Process>),
    /// One of several terminals has it. Where it must be one that shows nothing else, one of those stands in.
    Unsure {
        stand_in: Option<usize>,
    },
}

/// The place of each thread.
pub fn pair(threads: &[Thread], terminals: &[Terminal], now: Millis) -> Vec<Place> {
    let owners = threads.iter().map(|thread| thread.run_by.or(thread.owner)).collect();
    let mut pairing = Pairing { threads, terminals, now, owners };
    pairing.follow_names();
    // Each thread that is settled can settle others, by ruling its terminal out.
    while pairing.settle_one() {}
    pairing.hand_over_busy();
    pairing.places()
}

struct Pairing<'a> {
    threads: &'a [Thread<'a>],
    terminals: &'a [Terminal],
    now: Millis,
    owners: Vec<Option<Process>>,
}

impl Pairing<'_> {
    /// The terminals that show the shared server's threads.
    fn sharing(&self) -> impl Iterator<Item = usize> {
        let runs_own = |index: usize| self.threads.iter().any(|it| it.run_by == Some(self.terminals[index].process));
        (0..self.terminals.len()).filter(move |index| !runs_own(*index))
    }

    fn owned_by(&self, terminal: usize) -> impl Iterator<Item = usize> + Clone {
        (0..self.threads.len()).filter(move |thread| self.owners[*thread] == Some(self.terminals[terminal].process))
    }

    fn title(&self, terminal: usize) -> Option<&Title> {
        self.terminals[terminal].title.as_ref()
    }

    /// A name that just one title and one thread have outweighs all else.
    fn follow_names(&mut self) {
        let shared = || (0..self.threads.len()).filter(|thread| self.threads[*thread].run_by.is_none());
        let names =
            |terminal, thread: usize| self.title(terminal).is_some_and(|it| it.has_one_of(&self.threads[thread].names));
        let named = shared().filter_map(|thread| {
            let terminal = only(self.sharing().filter(|terminal| names(*terminal, thread)))?;
            Some((only(shared().filter(|other| names(terminal, *other)))?, terminal))
        });
        for (thread, terminal) in named.collect::<Vec<_>>() {
            self.owners[thread] = Some(self.terminals[terminal].process);
        }
    }

    fn settle_one(&mut self) -> bool {
        let unowned = (0..self.threads.len()).filter(|thread| self.owners[*thread].is_none());
        let settled = unowned.filter_map(|thread| Some((thread, only(self.loaders(thread).into_iter())?)));
        let earliest = settled.min_by_key(|(thread, _)| self.threads[*thread].loaded_at);
        earliest.map(|(thread, terminal)| self.owners[thread] = Some(self.terminals[terminal].process)).is_some()
    }

    /// The terminals that may have loaded a thread.
    fn loaders(&self, thread: usize) -> Vec<usize> {
        let thread = &self.threads[thread];
        let has_loaded_none = |index: &usize| {
            self.owned_by(*index).all(|owned| self.threads[owned].loaded_at < self.terminals[*index].started_at)
        };
        let mut pool: Vec<_> = self.sharing().filter(|it| self.terminals[*it].started_at <= thread.loaded_at).collect();
        // A thread can be resumed from another folder, or be moved to a worktree.
        if !narrow(&mut pool, |index| self.is_in_folder_of(*index, thread)) {
            pool.retain(has_loaded_none);
        }
        let is_steady = self.now.since(thread.changed_at) >= TITLE_LAG;
        if is_steady {
            narrow(&mut pool, |index| self.title(*index).is_none_or(|title| title.could_be_of(&thread.names)));
        }
        if narrow(&mut pool, has_loaded_none) {
            narrow(&mut pool, |index| thread.loaded_at.since(self.terminals[*index].started_at) <= START_UP);
        } else if self.now.since(thread.loaded_at) < TITLE_LAG {
            // It may yet prove to be a subagent's.
            pool.clear();
        }
        if is_steady {
            narrow(&mut pool, |index| self.title(*index).is_none_or(|title| acts_like(title, thread)));
        }
        pool
    }

    fn is_in_folder_of(&self, terminal: usize, thread: &Thread) -> bool {
        thread.folder.zip(self.terminals[terminal].folder.as_deref()).is_none_or(|(own, other)| own == other)
    }

    /// The thread that a terminal shows.
    fn shown_in(&self, terminal: usize) -> Option<usize> {
        let owned = self.owned_by(terminal).map(|index| (index, &self.threads[index]));
        let follows = |thread: &Thread, other: &Thread| {
            (self.terminals[terminal].started_at..thread.loaded_at).contains(&other.loaded_at)
                && thread.loaded_at <= other.loaded_at + REVIEWER_LAG
        };
        let is_reviewer = |thread: &Thread| thread.folder.is_none() && owned.clone().any(|(_, it)| follows(thread, it));
        let rank = |(_, thread): &(usize, &Thread)| {
            let fits = |title: &Title| (thread.in_turn && acts_like(title, thread), title.could_be_of(&thread.names));
            (self.title(terminal).map(fits), thread.used_at)
        };
        owned.clone().filter(|(_, thread)| !is_reviewer(thread)).max_by_key(rank).map(|(index, _)| index)
    }

    /// A thread that is resumed while at work is not loaded again, so its new terminal seems to have none.
    fn hand_over_busy(&mut self) {
        let shown: Vec<_> = (0..self.terminals.len()).map(|terminal| self.shown_in(terminal)).collect();
        let is_adrift = |index: &usize| {
            let thread = &self.threads[*index];
            let has_no_loader = self.owners[*index].is_some() || self.loaders(*index).is_empty();
            thread.is_busy && thread.run_by.is_none() && !shown.contains(&Some(*index)) && has_no_loader
        };
        let adrift: Vec<_> = (0..self.threads.len()).filter(is_adrift).collect();
        let could_show = |terminal: usize, thread: usize| {
            let thread = &self.threads[thread];
            shown[terminal].is_none()
                && self.terminals[terminal].started_at > thread.loaded_at
                && self.is_in_folder_of(terminal, thread)
                && self.title(terminal).is_none_or(|title| title.could_be_of(&thread.names))
        };
        let pairs = adrift.iter().filter_map(|thread| {
            let terminal = only(self.sharing().filter(|terminal| could_show(*terminal, *thread)))?;
            Some((*only(adrift.iter().filter(|other| could_show(terminal, **other)))?, terminal))
        });
        for (thread, terminal) in pairs.collect::<Vec<_>>() {
            self.owners[thread] = Some(self.terminals[terminal].process);
        }
    }

    fn places(&self) -> Vec<Place> {
        let mut places: Vec<_> = self.owners.iter().map(|owner| Place::Left(*owner)).collect();
        let mut empty = Vec::new();
        for terminal in 0..self.terminals.len() {
            match self.shown_in(terminal) {
                Some(thread) => places[thread] = Place::Shown(terminal),
                None => empty.push(terminal),
            }
        }
        let mut unowned: Vec<_> = (0..self.threads.len()).filter(|thread| self.owners[*thread].is_none()).collect();
        unowned.sort_by_key(|index| (self.threads[*index].folder.is_none(), Reverse(self.threads[*index].used_at)));
        for thread in unowned {
            let pool = self.loaders(thread);
            if !pool.is_empty() {
                let stand_in = empty.iter().position(|terminal| pool.contains(terminal)).map(|at| empty.remove(at));
                places[thread] = Place::Unsure { stand_in };
            }
        }
        places
    }
}

fn acts_like(title: &Title, thread: &Thread) -> bool {
    match title.activity {
        Activity::Resting => !thread.in_turn,
        Activity::Working => thread.in_turn,
        Activity::Waiting => thread.is_busy,
    }
}

/// Keeps only the `preferred`, if there are any, and says whether there were.
fn narrow(pool: &mut Vec<usize>, preferred: impl Fn(&usize) -> bool) -> bool {
    let any = pool.iter().any(&preferred);
    pool.retain(|member| !any || preferred(member));
    any
}

fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}
