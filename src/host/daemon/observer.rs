//! Watches whatever the monitor has heard of: session folders, processes, worktrees and transcripts.

use super::{handle::Daemon, ledger::Ledger};
use crate::{
    host::{
        journal::inbox::Stamp,
        os,
        sources::{
            folders::{Changed, Folders},
            projects, session_files,
            signs::{self, Signs},
        },
    },
    model::{hook::Event, input::Input, process::Process},
};
use std::{collections::HashSet, path::PathBuf};
use tokio::{sync::mpsc, time::Instant};

pub struct Observer {
    daemon: Daemon,
    folders: Folders,
    accounts: Vec<PathBuf>,
    processes: HashSet<Process>,
    to_watch: mpsc::UnboundedSender<Process>,
    signs: Signs,
    /// When to look for signs next.
    pub look_at: Option<Instant>,
}

/// A session that an input was about.
struct Touched {
    session: String,
    /// Its root is new, or a turn has begun or ended, in which a worktree's branch may change.
    locate: bool,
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
            processes: HashSet::new(),
            to_watch,
            signs: Signs::default(),
            look_at: Some(Instant::now()),
        };
        observer.take_inbox(ledger);
        observer.follow_accounts(ledger);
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

    /// Everything in the inbox is entered before any of it is followed up, since it is all older than what we see now.
    pub fn take_inbox(&mut self, ledger: &mut Ledger) {
        let waiting = ledger.collect_inbox().into_iter();
        let touched: Vec<_> = waiting.filter_map(|(stamp, input)| self.enter(Some(stamp), input, ledger).0).collect();
        self.follow(touched, ledger);
    }

    /// Safe to cancel.
    pub async fn files_changed(&mut self) -> Changed {
        self.folders.changed().await
    }

    pub fn read_files(&mut self, changed: Changed, ledger: &mut Ledger) {
        let inputs = match changed {
            Changed::Everything => session_files::scan(&self.accounts, ledger.monitor()),
            Changed::Files(paths) => {
                paths.iter().filter_map(|path| session_files::changed(path, ledger.monitor())).collect()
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
        self.accounts = self.daemon.config.borrow().accounts(&self.daemon.paths, ledger.monitor().accounts());
        if self.folders.watch(self.accounts.iter().map(|account| session_files::folder(account)).collect()) {
            self.read_files(Changed::Everything, ledger);
        }
    }

    fn enter(&mut self, stamp: Option<Stamp>, mut input: Input, ledger: &mut Ledger) -> (Option<Touched>, Vec<String>) {
        let session = input.session().map(String::from);
        let root = |ledger: &Ledger| ledger.monitor().root_of(session.as_ref()?).map(String::from);
        let root_before = root(ledger);
        let mut turn_edge = false;
        match &mut input {
            Input::Hook(hook, origin) => {
                if let (None, None, Some(transcript)) = (&origin.root, &root_before, &hook.transcript) {
                    origin.first_cwd = signs::first_directory(transcript, origin.account.as_deref());
                }
                turn_edge = matches!(hook.event(), Some(Event::UserPromptSubmit | Event::Stop));
            }
            Input::File(process, _) if self.processes.insert(*process) => drop(self.to_watch.send(*process)),
            Input::Exit(process) => drop(self.processes.remove(process)),
            _ => {}
        }
        let ended = ledger.enter(stamp, &input);
        let locate = turn_edge || root(ledger) != root_before;
        (session.map(|session| Touched { session, locate }), ended)
    }

    fn follow(&mut self, touched: impl IntoIterator<Item = Touched>, ledger: &mut Ledger) {
        let latest = ledger.monitor().accounts().first();
        if latest.is_some_and(|latest| !self.accounts.iter().any(|known| known == latest)) {
            self.follow_accounts(ledger);
        }
        for Touched { session, locate } in touched {
            let process = ledger.monitor().process_of(&session);
            if locate {
                let broken = process.and_then(|process| session_files::broken(process, ledger.monitor()));
                for input in ledger.monitor().root_of(&session).map(projects::located).into_iter().chain(broken) {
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
