//! Looks at every Codex directory that andon knows of, and decides when to look again.

use super::{
    directory::{Directory, SEARCH_INTERVAL},
    trust,
};
use crate::{
    agents::codex::{DIALECT, pairing::TITLE_LAG, survey::Survey, title::Title},
    base::time::Millis,
    host::{
        agent::{Lookout, Sighting},
        os::place,
        sources::tokens::about,
        terminals::Titles,
    },
    model::{input::Input, monitor::Known, usage::News},
};
use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    time::Duration,
};

/// No file tells of a dialog or its answer, so titles are polled this often while a call is open.
const DIALOG_INTERVAL: Duration = Duration::from_millis(200);

/// And this often for the rest of a turn, or once a call has lasted for [`LONG_CALL`].
const TURN_INTERVAL: Duration = Duration::from_millis(600);
const LONG_CALL: Duration = Duration::from_secs(30);

/// The longer nothing changes, the less often it is polled: the wait is this fraction of the time since the last change.
const BACK_OFF: u32 = 64;

/// The limits of that. The first is also how late the answer to an old dialog can show.
const LONGEST_TITLE_INTERVAL: Duration = Duration::from_secs(2);
const LONGEST_SEARCH_INTERVAL: Duration = Duration::from_secs(30);

/// A burst of writes has the titles read once.
const TITLE_REST: Duration = Duration::from_millis(100);

/// Only Linux reports each write to a file that is held open.
const IDLE_INTERVAL: Option<Duration> = if cfg!(target_os = "linux") { None } else { Some(Duration::from_secs(1)) };

/// How long it is believed that the hooks are, or are not, set up and trusted.
const TRUST_LIFE: Duration = Duration::from_secs(5);

pub struct Threads {
    watched: Vec<Watched>,
    titles: Titles,
    titles_read_at: Millis,
}

struct Watched {
    directory: Directory,
    /// Some thread that is shown has no certain terminal.
    seeks_terminals: bool,
    /// What [`trust::blind_spot`] said, and when.
    blind_spot: (Option<&'static str>, Millis),
    told_limits_of: Option<Millis>,
}

impl Watched {
    fn new(path: PathBuf) -> Self {
        let blind_spot = (None, Millis(0));
        Self { directory: Directory::new(path), seeks_terminals: false, blind_spot, told_limits_of: None }
    }
}

impl Threads {
    pub fn new(own: &Path) -> Self {
        Self { watched: vec![Watched::new(own.into())], titles: Titles::default(), titles_read_at: Millis(0) }
    }
}

impl Lookout for Threads {
    fn look(&mut self, known: Known, now: Millis) -> Sighting {
        // The first is our own. Any other is watched for as long as it is an account.
        let mut is_own = true;
        self.watched.retain(|it| {
            std::mem::take(&mut is_own) || known.accounts().any(|account| it.directory.path == Path::new(account))
        });
        for account in known.accounts() {
            if !self.watched.iter().any(|watched| place::is_same(&watched.directory.path, account.as_ref())) {
                self.watched.push(Watched::new(account.into()));
            }
        }
        let endings = self.watched.iter_mut().flat_map(|watched| {
            // The interval has grown by the time that it is over.
            let seek_after = watched.search_interval(now).map(|interval| interval / 2);
            watched.directory.update(seek_after, known, now)
        });
        let mut inputs: Vec<_> = endings.collect();
        let directories = || self.watched.iter().map(|watched| &watched.directory);
        let folders: BTreeSet<_> = directories().flat_map(Directory::folders).collect();
        let is_rested = !(self.titles_read_at..self.titles_read_at + TITLE_REST).contains(&now);
        if is_rested {
            self.titles.refresh(directories().flat_map(|it| &it.terminals).filter_map(|it| it.pane.clone()).collect());
            self.titles_read_at = now;
        }
        let mut waits = Vec::new();
        for watched in &mut self.watched {
            inputs.extend(watched.survey(&self.titles, known, now));
            waits.extend(watched.next_look(now));
        }
        Sighting { inputs, folders: folders.into_iter().collect(), again_in: waits.into_iter().min() }
    }
}

impl Watched {
    fn survey(&mut self, titles: &Titles, known: Known, now: Millis) -> Vec<Input> {
        let directory = &mut self.directory;
        for terminal in &mut directory.terminals {
            let text = terminal.pane.as_ref().and_then(|pane| titles.of(pane));
            terminal.title = text.and_then(|text| Title::parse(text, terminal.folder.as_deref().unwrap_or_default()));
        }
        let (account, threads) = (directory.path.to_string_lossy(), directory.threads().collect::<Vec<_>>());
        if !threads.is_empty() && !(self.blind_spot.1..self.blind_spot.1 + TRUST_LIFE).contains(&now) {
            self.blind_spot = (trust::blind_spot(&directory.path), now);
        }
        let mut inputs = Vec::new();
        if let Some(limits) = directory.limits.as_ref().filter(|limits| limits.fetched_at != self.told_limits_of) {
            self.told_limits_of = limits.fetched_at;
            inputs.push(Input::AccountOf(DIALECT.name.into(), account.to_string()));
            inputs.push(about(&directory.path, News::Cache(limits.clone())));
        }
        let (terminals, without_hooks) = (&directory.terminals, self.blind_spot.0);
        let (reports, any_unplaced) =
            Survey { account: &account, threads: &threads, terminals, without_hooks, known, now }.inputs();
        self.seeks_terminals = any_unplaced;
        inputs.extend(reports);
        inputs
    }

    fn next_look(&self, now: Millis) -> Option<Duration> {
        let has_titles = self.directory.terminals.iter().any(|terminal| terminal.pane.is_some());
        let waits = self.directory.threads().flat_map(|thread| {
            // Pairing waits for titles to settle, and then looks at them once more.
            let changed_at = thread.turn().map_or(thread.loaded_at, |turn| turn.changed_at);
            let to_settle = (now.since(changed_at) < 2 * TITLE_LAG).then_some(TITLE_LAG / 2);
            let for_dialogs = thread.open_turn().filter(|_| has_titles).map(|turn| {
                let quiet = now.since(turn.moved_at);
                let may_ask = !turn.calls.is_empty() && quiet < LONG_CALL;
                if may_ask { DIALOG_INTERVAL } else { (quiet / BACK_OFF).clamp(TURN_INTERVAL, LONGEST_TITLE_INTERVAL) }
            });
            [to_settle, for_dialogs, IDLE_INTERVAL]
        });
        waits.flatten().chain(self.search_interval(now)).min()
    }

    /// How often to list the processes. `None` if every thread has its terminal.
    fn search_interval(&self, now: Millis) -> Option<Duration> {
        let intervals = self.directory.threads().map(|thread| {
            let changed_at = thread.turn().map_or(thread.loaded_at, |turn| turn.changed_at.max(turn.moved_at));
            let shortest = if thread.open_turn().is_some() { SEARCH_INTERVAL } else { 2 * SEARCH_INTERVAL };
            (now.since(changed_at) / BACK_OFF).clamp(shortest, LONGEST_SEARCH_INTERVAL)
        });
        intervals.min().filter(|_| self.seeks_terminals)
    }
}
