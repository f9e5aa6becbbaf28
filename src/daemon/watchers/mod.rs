//! Follows up each input by watching whatever the monitor has now heard of: accounts, processes, worktrees and clues.

mod accounts;
mod exits;
mod lookouts;
mod retirements;

use super::{
    catch_up::{self, Entered, Fold},
    engine::Engine,
};
use crate::{
    host::{
        agent::{Agents, ClueFinder},
        clock,
        ipc::handle::{Handle, Message},
        log,
        machine::claim::Claim,
        sources::{self, folders::Changed, projects},
        store::inbox::Stamp,
    },
    model::{dialect::Dialect, input::Input},
};
use accounts::Accounts;
use exits::Exits;
use lookouts::Lookouts;
use retirements::Retirements;
use std::{slice, time::Duration};
use tokio::time::Instant;

/// A daemon that comes this late to an event or a deadline may also be behind with the self-reports.
const HELD_UP: Duration = Duration::from_millis(100);

/// How long the loop waits to learn whether a new project is a worktree, so that its first name is already right.
/// A later answer still counts.
const NEW_PROJECT_TIMEOUT: Duration = Duration::from_millis(250);

/// The same for a project that has a name already. A hook waits longer than this for its receipt.
const KNOWN_PROJECT_TIMEOUT: Duration = Duration::from_millis(20);

pub struct Watchers {
    daemon: Handle,
    agents: Agents,
    accounts: Accounts,
    retirements: Retirements,
    exits: Exits,
    lookouts: Lookouts,
    clue_finders: Vec<(&'static Dialect, Box<dyn ClueFinder>)>,
    /// When to look for clues next.
    look_at: Option<Instant>,
}

impl Watchers {
    /// Catches up with all that happened while no daemon ran.
    pub fn start(daemon: Handle, agents: Agents, is_demo: bool, engine: &mut Engine) -> Self {
        catch_up::inherit(engine, &daemon.paths);
        if let Err(error) = Claim::renew(&daemon.paths.state_dir) {
            log::line(format_args!("can't note which machine this is: {error}"));
        }
        let mut watchers = Self {
            exits: Exits::start(daemon.clone()),
            // A lookout would find no trace of the demo's sessions, and end them.
            lookouts: if is_demo { Lookouts::default() } else { Lookouts::new(agents, &daemon.paths) },
            daemon,
            agents,
            accounts: Accounts::new(agents),
            retirements: Retirements::default(),
            clue_finders: agents.all.iter().filter_map(|agent| Some((agent.dialect(), agent.clue_finder()?))).collect(),
            look_at: Some(Instant::now()),
        };
        // So these go by the user's own spellings, whichever a hook brings first.
        for (home, own) in watchers.daemon.paths.agent_dirs.iter().filter(|(_, own)| own.is_dir()) {
            let agent = if home.agent == agents.first().dialect().name { "" } else { home.agent };
            let mut own = Input::AccountOf(agent.into(), own.to_string_lossy().into());
            sources::accounts::respell(&mut own, engine.monitor());
            if engine.monitor().is_news(&own) {
                engine.amend(&own);
            }
        }
        watchers.update_accounts(engine);
        watchers.take_missed(engine.collect_inbox(), true, engine);
        let exits: Vec<_> = engine.monitor().processes().filter_map(|process| watchers.exits.follow(process)).collect();
        exits.iter().for_each(|exit| drop(engine.enter(None, exit)));
        watchers.look_out(engine);
        watchers
    }

    /// Enters an input, and follows it up. Returns the sessions that it ended.
    pub fn take(&mut self, stamp: Option<Stamp>, input: Input, engine: &mut Engine) -> Vec<String> {
        self.lookouts.expect(&input, engine.monitor());
        self.look_out(engine);
        self.lookouts.note_input(&input);
        let entered = catch_up::enter(engine, self.agents, stamp, input);
        self.follow(slice::from_ref(&entered), engine);
        entered.ended
    }

    /// Takes the inbox, and if the daemon has been held up, the self-reports too.
    pub fn catch_up(&mut self, engine: &mut Engine) {
        let waiting = engine.collect_inbox();
        let mut owed = waiting.first().map(|(stamp, _)| stamp.at()).into_iter().chain(engine.monitor().next_deadline());
        let was_away = owed.any(|at| clock::now().since(at) > HELD_UP);
        self.take_missed(waiting, was_away, engine);
    }

    /// All is entered before any of it is followed up, since it is all older than what we see now.
    fn take_missed(&mut self, waiting: Vec<(Stamp, Input)>, was_away: bool, engine: &mut Engine) {
        let reports = if was_away { self.accounts.scan(engine.monitor()) } else { Vec::new() };
        waiting.iter().for_each(|(_, input)| self.lookouts.note_input(input));
        let entered = catch_up::missed(engine, self.agents, waiting, reports);
        self.follow(&entered, engine);
    }

    /// Safe to cancel.
    pub async fn files_changed(&mut self) -> Changed {
        self.accounts.folders.changed().await
    }

    pub fn read_files(&mut self, changed: Changed, engine: &mut Engine) {
        self.lookouts.note_change(&changed);
        let inputs = match changed {
            Changed::Everything => {
                self.retire_accounts(engine);
                self.update_accounts(engine);
                self.accounts.scan(engine.monitor())
            }
            Changed::Files(files) => {
                files.iter().filter_map(|file| self.accounts.changed(file, engine.monitor())).flatten().collect()
            }
        };
        for input in inputs {
            self.take(None, input, engine);
        }
    }

    /// When [`Self::look`] next has something to do.
    pub fn next_look(&self) -> Option<Instant> {
        self.look_at.into_iter().chain(self.lookouts.due()).min()
    }

    pub fn look(&mut self, engine: &mut Engine) {
        self.look_out(engine);
        self.look_for_clues(engine);
    }

    fn look_out(&mut self, engine: &mut Engine) {
        if self.lookouts.due().is_none_or(|due| due > Instant::now()) {
            return;
        }
        let now = engine.now();
        let (inputs, moved) = self.lookouts.look(engine.monitor(), now);
        let entered: Vec<_> =
            inputs.into_iter().map(|input| catch_up::enter(engine, self.agents, None, input)).collect();
        self.follow(&entered, engine);
        if moved {
            self.follow_accounts(engine);
        }
    }

    fn look_for_clues(&mut self, engine: &mut Engine) {
        if self.look_at.take_if(|at| *at <= Instant::now()).is_none() {
            return;
        }
        let now = engine.now();
        for (agent, finder) in &mut self.clue_finders {
            let (clues, wait) = finder.look(engine.monitor().known(agent), now);
            self.look_at = sooner(self.look_at, wait);
            clues.iter().for_each(|clue| drop(engine.enter(None, clue)));
        }
    }

    pub fn follow_accounts(&mut self, engine: &mut Engine) {
        self.retire_accounts(engine);
        if self.update_accounts(engine) {
            self.read_files(Changed::Everything, engine);
        }
    }

    fn retire_accounts(&mut self, engine: &mut Engine) {
        let config = self.daemon.config.borrow().clone();
        for retired in self.retirements.review(self.agents, &self.daemon.paths, &config, engine.monitor()) {
            engine.enter(None, &retired);
        }
    }

    fn update_accounts(&mut self, engine: &Engine) -> bool {
        let others = self.lookouts.folders().collect();
        self.accounts.update(&self.daemon.paths, &self.daemon.config.borrow(), engine.monitor(), others)
    }

    fn follow(&mut self, entered: &[Entered], engine: &mut Engine) {
        entered.iter().for_each(|entered| self.exits.note(&entered.input));
        let any_ended = entered.iter().any(|entered| !entered.ended.is_empty());
        if self.retirements.is_due(engine.monitor(), any_ended) {
            self.follow_accounts(engine);
        }
        self.locate(entered, engine);
        for Entered { input, new_root, turn_edge, .. } in entered {
            let Some(session) = input.session() else { continue };
            let process = engine.monitor().process_of(session);
            if *new_root || *turn_edge {
                self.accounts.folders.check();
                if let Some(loss) = process.and_then(|process| self.accounts.broken(process, engine.monitor())) {
                    engine.enter(None, &loss);
                }
            }
            if let Some(exit) = process.and_then(|process| self.exits.follow(process)) {
                engine.enter(None, &exit);
            }
            for (agent, finder) in &mut self.clue_finders {
                let target = engine.monitor().known(agent).fallback_target(session);
                self.look_at =
                    sooner(self.look_at, target.map(|target| finder.prepare(&target, engine.monitor().now())));
            }
        }
    }

    fn locate(&self, entered: &[Entered], engine: &mut Engine) {
        let due = entered.iter().filter(|entered| entered.new_root || entered.turn_edge);
        let roots = due.filter_map(|entered| engine.monitor().root_of(entered.input.session()?));
        let any_new = entered.iter().any(|entered| entered.new_root);
        let messages = self.daemon.messages.clone();
        let late = move |input| {
            messages.blocking_send(Message::Input { stamp: None, input: Box::new(input), done: None }).ok();
        };
        for input in projects::locate(roots, if any_new { NEW_PROJECT_TIMEOUT } else { KNOWN_PROJECT_TIMEOUT }, late) {
            engine.enter(None, &input);
        }
    }
}

fn sooner(planned: Option<Instant>, wait: Option<Duration>) -> Option<Instant> {
    planned.into_iter().chain(wait.map(|wait| Instant::now() + wait)).min()
}
