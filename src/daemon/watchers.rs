//! Watches whatever the monitor has heard of: session folders, processes, worktrees and transcripts.

use super::engine::Engine;
use crate::{
    agents::claude::host::{
        fallback::{self, Fallback},
        session_files,
    },
    host::{
        clock,
        ipc::handle::{Handle, Message},
        log,
        machine::claim::Claim,
        os,
        sources::{
            folders::{Changed, Folders},
            pids, projects,
            relinked::Relinked,
        },
        store::inbox::Stamp,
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

pub struct Watchers {
    daemon: Handle,
    folders: Folders,
    accounts: Vec<PathBuf>,
    relinked: Relinked,
    processes: HashSet<Process>,
    to_watch: mpsc::UnboundedSender<Process>,
    fallback: Fallback,
    /// When to look for fallback next.
    pub look_at: Option<Instant>,
}

/// A session that an input was about.
struct Touched {
    session: String,
    new_root: bool,
    /// A turn has begun or ended, in which a worktree's branch may change.
    turn_edge: bool,
}

impl Watchers {
    /// Catches up with all that happened while no daemon ran.
    pub fn start(daemon: Handle, engine: &mut Engine) -> Self {
        let (to_watch, processes) = mpsc::unbounded_channel();
        tokio::spawn(await_exits(processes, daemon.clone()));
        let mut watchers = Self {
            daemon,
            folders: Folders::default(),
            accounts: Vec::new(),
            relinked: Relinked::default(),
            processes: HashSet::new(),
            to_watch,
            fallback: Fallback::default(),
            look_at: Some(Instant::now()),
        };
        if let Some(renumbered) = pids::inherit(&watchers.daemon.paths, engine.monitor()) {
            engine.amend(&renumbered);
        }
        if let Err(error) = Claim::renew(&watchers.daemon.paths.state_dir) {
            log::line(format_args!("can't note which machine this is: {error}"));
        }
        watchers.watch_accounts(engine);
        watchers.take_missed(engine.collect_inbox(), true, engine);
        for process in engine.monitor().processes().collect::<Vec<_>>() {
            watchers.follow_process(process, engine);
        }
        watchers
    }

    /// Enters an input, and follows it up. Returns the sessions that it ended.
    pub fn take(&mut self, stamp: Option<Stamp>, input: Input, engine: &mut Engine) -> Vec<String> {
        let (touched, ended) = self.enter(stamp, input, engine);
        self.follow(touched, engine);
        ended
    }

    /// Takes the inbox, and if the daemon has been held up, the session files too.
    pub fn catch_up(&mut self, engine: &mut Engine) {
        let waiting = engine.collect_inbox();
        let mut owed = waiting.first().map(|(stamp, _)| stamp.at()).into_iter().chain(engine.monitor().next_deadline());
        let was_away = owed.any(|at| clock::now().since(at) > HELD_UP);
        self.take_missed(waiting, was_away, engine);
    }

    /// All is entered before any of it is followed up, since it is all older than what we see now.
    fn take_missed(&mut self, waiting: Vec<(Stamp, Input)>, was_away: bool, engine: &mut Engine) {
        let files = if was_away { session_files::scan(&self.accounts, engine.monitor()) } else { Vec::new() };
        files.iter().for_each(|file| engine.expect(file));
        let hooks = waiting.into_iter().map(|(stamp, input)| (Some(stamp), input));
        let inputs = hooks.chain(files.into_iter().map(|file| (None, file)));
        let touched: Vec<_> = inputs.filter_map(|(stamp, input)| self.enter(stamp, input, engine).0).collect();
        self.follow(touched, engine);
    }

    /// Safe to cancel.
    pub async fn files_changed(&mut self) -> Changed {
        self.folders.changed().await
    }

    pub fn read_files(&mut self, changed: Changed, engine: &mut Engine) {
        let inputs = match changed {
            Changed::Everything => {
                self.watch_accounts(engine);
                session_files::scan(&self.accounts, engine.monitor())
            }
            Changed::Files(paths) => {
                paths.iter().flat_map(|path| session_files::changed(path, engine.monitor())).collect()
            }
        };
        for input in inputs {
            self.take(None, input, engine);
        }
    }

    pub fn look_for_clues(&mut self, engine: &mut Engine) {
        if self.look_at.is_some_and(|at| at <= Instant::now()) {
            let now = engine.now();
            let (inputs, wait) = self.fallback.look(engine.monitor(), now);
            self.look_at = wait.map(|wait| Instant::now() + wait);
            for input in inputs {
                engine.enter(None, &input);
            }
        }
    }

    pub fn follow_accounts(&mut self, engine: &mut Engine) {
        if self.watch_accounts(engine) {
            self.read_files(Changed::Everything, engine);
        }
    }

    /// Says whether they have changed.
    fn watch_accounts(&mut self, engine: &Engine) -> bool {
        self.accounts = crate::agents::claude::host::config::accounts(
            &self.daemon.config.borrow(),
            &self.daemon.paths,
            engine.monitor().accounts(),
        );
        let former = self.relinked.former_places(&self.accounts, engine.monitor());
        self.folders.watch(self.accounts.iter().chain(&former).map(|account| session_files::folder(account)).collect())
    }

    fn enter(&mut self, stamp: Option<Stamp>, mut input: Input, engine: &mut Engine) -> (Option<Touched>, Vec<String>) {
        pids::localise(&mut input, stamp.map_or_else(clock::now, Stamp::at));
        let session = input.session().map(String::from);
        let root = |engine: &Engine| engine.monitor().root_of(session.as_ref()?).map(String::from);
        let root_before = root(engine);
        let turn_edge = matches!(engine.monitor().signal_of(&input), Some(Signal::Prompted { .. } | Signal::TurnDone));
        match &mut input {
            Input::Event(hook, origin) => {
                if let (None, None, Some(transcript)) = (&origin.root, &root_before, &hook.transcript) {
                    origin.first_cwd = fallback::first_directory(transcript, origin.account.as_deref());
                }
            }
            Input::SelfReport(process, _) if self.processes.insert(*process) => drop(self.to_watch.send(*process)),
            Input::Exit(process) => drop(self.processes.remove(process)),
            _ => {}
        }
        let ended = engine.enter(stamp, &input);
        let new_root = root(engine) != root_before;
        (session.map(|session| Touched { session, new_root, turn_edge }), ended)
    }

    fn follow(&mut self, touched: impl IntoIterator<Item = Touched>, engine: &mut Engine) {
        if engine.monitor().accounts().iter().any(|heard| !self.accounts.iter().any(|known| known == heard)) {
            self.follow_accounts(engine);
        }
        let touched: Vec<_> = touched.into_iter().collect();
        self.locate(&touched, engine);
        for Touched { session, new_root, turn_edge } in touched {
            let process = engine.monitor().process_of(&session);
            if new_root || turn_edge {
                self.folders.check();
                if let Some(input) = process.and_then(|process| session_files::broken(process, engine.monitor())) {
                    engine.enter(None, &input);
                }
            }
            process.into_iter().for_each(|process| self.follow_process(process, engine));
            if let Some(target) = engine.monitor().fallback_target(&session) {
                self.fallback.prepare(&target, engine.monitor().now());
                let soon = Instant::now() + fallback::SHORTEST_INTERVAL;
                self.look_at = Some(self.look_at.map_or(soon, |at| at.min(soon)));
            }
        }
    }

    fn locate(&self, touched: &[Touched], engine: &mut Engine) {
        let due = touched.iter().filter(|touched| touched.new_root || touched.turn_edge);
        let roots = due.filter_map(|touched| engine.monitor().root_of(&touched.session));
        let any_new = touched.iter().any(|touched| touched.new_root);
        let messages = self.daemon.messages.clone();
        let late = move |input| {
            messages.blocking_send(Message::Input { stamp: None, input: Box::new(input), done: None }).ok();
        };
        for input in projects::locate(roots, if any_new { NEW_PROJECT_TIMEOUT } else { KNOWN_PROJECT_TIMEOUT }, late) {
            engine.enter(None, &input);
        }
    }

    fn follow_process(&mut self, process: Process, engine: &mut Engine) {
        if self.processes.contains(&process) {
        } else if os::process::is_alive(process) {
            self.processes.insert(process);
            self.to_watch.send(process).ok();
        } else {
            engine.enter(None, &Input::Exit(process));
        }
    }
}

/// Watches begin one at a time, so that a restart's many hold up no caller. Each process is queued only once.
async fn await_exits(mut processes: mpsc::UnboundedReceiver<Process>, daemon: Handle) {
    while let Some(process) = processes.recv().await {
        let daemon = daemon.clone();
        tokio::spawn(async move {
            os::process::exited(process).await;
            daemon.send(Input::Exit(process)).await
        });
        tokio::task::yield_now().await;
    }
}
