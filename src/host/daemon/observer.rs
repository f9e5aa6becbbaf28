//! Watches whatever the monitor has heard of: session folders, processes, worktrees and transcripts.

use super::{
    handle::{Daemon, Message},
    ledger::Ledger,
};
use crate::{
    host::{
        clock,
        journal::inbox::Stamp,
        log,
        machine::claim::Claim,
        os,
        sources::{
            folders::{Changed, Folders},
            pids, projects,
            relinked::Relinked,
            session_files,
            signs::{self, Signs},
        },
    },
    model::{dialect::Signal, input::Input, process::Process},
};
use std::{collections::HashSet, path::PathBuf, time::Duration};
use tokio::{sync::mpsc, time::Instant};

/// A daemon that comes this late to an event or a deadline may also be behind with the session files.
const HELD_UP: Duration = Duration::from_millis(100);

/// How long the loop waits to learn whether a new project is a worktree, so that its first name is already right.
/// A later answer still counts.
const NEW_PROJECT_TIMEOUT: Duration = Duration::from_millis(250);

/// The same for a project that has a name already. A hook waits longer than this for its receipt.
const KNOWN_PROJECT_TIMEOUT: Duration = Duration::from_millis(20);

pub struct Observer {
    daemon: Daemon,
    folders: Folders,
    accounts: Vec<PathBuf>,
    relinked: Relinked,
    processes: HashSet<Process>,
    to_watch: mpsc::UnboundedSender<Process>,
    signs: Signs,
    /// When to look for signs next.
    pub look_at: Option<Instant>,
}

/// A session that an input was about.
struct Touched {
    session: String,
    new_root: bool,
    /// A turn has begun or ended, in which a worktree's branch may change.
    turn_edge: bool,
}

impl Observer {
    /// Catches up with all that happened while no daemon ran.
    pub fn start(daemon: Daemon, ledger: &mut Ledger) -> Self {
        let (to_watch, processes) = mpsc::unbounded_channel();
        tokio::spawn(await_exits(processes, daemon.clone()));
        let mut observer = Self {
            daemon,
            folders: Folders::default(),
            accounts: Vec::new(),
            relinked: Relinked::default(),
            processes: HashSet::new(),
            to_watch,
            signs: Signs::default(),
            look_at: Some(Instant::now()),
        };
        if let Some(renumbered) = pids::inherit(&observer.daemon.paths, ledger.monitor()) {
            ledger.amend(&renumbered);
        }
        if let Err(error) = Claim::renew(&observer.daemon.paths.state_dir) {
            log::line(format_args!("can't note which machine this is: {error}"));
        }
        observer.watch_accounts(ledger);
        observer.take_missed(ledger.collect_inbox(), true, ledger);
        for process in ledger.monitor().processes().collect::<Vec<_>>() {
            observer.follow_process(process, ledger);
        }
        observer
    }

    /// Enters an input, and follows it up. Returns the sessions that it ended.
    pub fn take(&mut self, stamp: Option<Stamp>, input: Input, ledger: &mut Ledger) -> Vec<String> {
        let (touched, ended) = self.enter(stamp, input, ledger);
        self.follow(touched, ledger);
        ended
    }

    /// Takes the inbox, and if the daemon has been held up, the session files too.
    pub fn catch_up(&mut self, ledger: &mut Ledger) {
        let waiting = ledger.collect_inbox();
        let mut owed = waiting.first().map(|(stamp, _)| stamp.at()).into_iter().chain(ledger.monitor().next_deadline());
        let was_away = owed.any(|at| clock::now().since(at) > HELD_UP);
        self.take_missed(waiting, was_away, ledger);
    }

    /// All is entered before any of it is followed up, since it is all older than what we see now.
    fn take_missed(&mut self, waiting: Vec<(Stamp, Input)>, was_away: bool, ledger: &mut Ledger) {
        let files = if was_away { session_files::scan(&self.accounts, ledger.monitor()) } else { Vec::new() };
        files.iter().for_each(|file| ledger.expect(file));
        let hooks = waiting.into_iter().map(|(stamp, input)| (Some(stamp), input));
        let inputs = hooks.chain(files.into_iter().map(|file| (None, file)));
        let touched: Vec<_> = inputs.filter_map(|(stamp, input)| self.enter(stamp, input, ledger).0).collect();
        self.follow(touched, ledger);
    }

    /// Safe to cancel.
    pub async fn files_changed(&mut self) -> Changed {
        self.folders.changed().await
    }

    pub fn read_files(&mut self, changed: Changed, ledger: &mut Ledger) {
        let inputs = match changed {
            Changed::Everything => {
                self.watch_accounts(ledger);
                session_files::scan(&self.accounts, ledger.monitor())
            }
            Changed::Files(paths) => {
                paths.iter().flat_map(|path| session_files::changed(path, ledger.monitor())).collect()
            }
        };
        for input in inputs {
            self.take(None, input, ledger);
        }
    }

    pub fn look_for_signs(&mut self, ledger: &mut Ledger) {
        if self.look_at.is_some_and(|at| at <= Instant::now()) {
            let now = ledger.now();
            let (inputs, wait) = self.signs.look(ledger.monitor(), now);
            self.look_at = wait.map(|wait| Instant::now() + wait);
            for input in inputs {
                ledger.enter(None, &input);
            }
        }
    }

    pub fn follow_accounts(&mut self, ledger: &mut Ledger) {
        if self.watch_accounts(ledger) {
            self.read_files(Changed::Everything, ledger);
        }
    }

    /// Says whether they have changed.
    fn watch_accounts(&mut self, ledger: &Ledger) -> bool {
        self.accounts = self.daemon.config.borrow().accounts(&self.daemon.paths, ledger.monitor().accounts());
        let former = self.relinked.former_places(&self.accounts, ledger.monitor());
        self.folders.watch(self.accounts.iter().chain(&former).map(|account| session_files::folder(account)).collect())
    }

    fn enter(&mut self, stamp: Option<Stamp>, mut input: Input, ledger: &mut Ledger) -> (Option<Touched>, Vec<String>) {
        pids::localise(&mut input, stamp.map_or_else(clock::now, Stamp::at));
        let session = input.session().map(String::from);
        let root = |ledger: &Ledger| ledger.monitor().root_of(session.as_ref()?).map(String::from);
        let root_before = root(ledger);
        let turn_edge = matches!(ledger.monitor().signal_of(&input), Some(Signal::Prompted { .. } | Signal::TurnDone));
        match &mut input {
            Input::Hook(hook, origin) => {
                if let (None, None, Some(transcript)) = (&origin.root, &root_before, &hook.transcript) {
                    origin.first_cwd = signs::first_directory(transcript, origin.account.as_deref());
                }
            }
            Input::File(process, _) if self.processes.insert(*process) => drop(self.to_watch.send(*process)),
            Input::Exit(process) => drop(self.processes.remove(process)),
            _ => {}
        }
        let ended = ledger.enter(stamp, &input);
        let new_root = root(ledger) != root_before;
        (session.map(|session| Touched { session, new_root, turn_edge }), ended)
    }

    fn follow(&mut self, touched: impl IntoIterator<Item = Touched>, ledger: &mut Ledger) {
        if ledger.monitor().accounts().iter().any(|heard| !self.accounts.iter().any(|known| known == heard)) {
            self.follow_accounts(ledger);
        }
        let touched: Vec<_> = touched.into_iter().collect();
        self.locate(&touched, ledger);
        for Touched { session, new_root, turn_edge } in touched {
            let process = ledger.monitor().process_of(&session);
            if new_root || turn_edge {
                self.folders.check();
                if let Some(input) = process.and_then(|process| session_files::broken(process, ledger.monitor())) {
                    ledger.enter(None, &input);
                }
            }
            process.into_iter().for_each(|process| self.follow_process(process, ledger));
            if let Some(lookout) = ledger.monitor().lookout(&session) {
                self.signs.prepare(&lookout, ledger.monitor().now());
                let soon = Instant::now() + signs::SHORTEST_INTERVAL;
                self.look_at = Some(self.look_at.map_or(soon, |at| at.min(soon)));
            }
        }
    }

    fn locate(&self, touched: &[Touched], ledger: &mut Ledger) {
        let due = touched.iter().filter(|touched| touched.new_root || touched.turn_edge);
        let roots = due.filter_map(|touched| ledger.monitor().root_of(&touched.session));
        let any_new = touched.iter().any(|touched| touched.new_root);
        let messages = self.daemon.messages.clone();
        let late = move |input| {
            messages.blocking_send(Message::Input { stamp: None, input: Box::new(input), done: None }).ok();
        };
        for input in projects::locate(roots, if any_new { NEW_PROJECT_TIMEOUT } else { KNOWN_PROJECT_TIMEOUT }, late) {
            ledger.enter(None, &input);
        }
    }

    fn follow_process(&mut self, process: Process, ledger: &mut Ledger) {
        if self.processes.contains(&process) {
        } else if os::process::is_alive(process) {
            self.processes.insert(process);
            self.to_watch.send(process).ok();
        } else {
            ledger.enter(None, &Input::Exit(process));
        }
    }
}

/// Watches begin one at a time, so that a restart's many hold up no caller. Each process is queued only once.
async fn await_exits(mut processes: mpsc::UnboundedReceiver<Process>, daemon: Daemon) {
    while let Some(process) = processes.recv().await {
        let daemon = daemon.clone();
        tokio::spawn(async move {
            os::process::exited(process).await;
            daemon.send(Input::Exit(process)).await
        });
        tokio::task::yield_now().await;
    }
}
