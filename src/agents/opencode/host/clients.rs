//! Finds the OpenCode processes that use our directory, and which run in the log is each one's.

use super::{HOME, database, log_file};
use crate::{
    agents::opencode::{
        command::{Command, Role},
        log::{Run, Runs},
    },
    base::time::Millis,
    host::{
        os::{
            self,
            process::search::{self, Variables},
        },
        terminals,
    },
    model::{pane::Pane, process::Process},
};
use std::path::{Path, PathBuf};

#[derive(Clone, Debug)]
pub struct Client {
    pub process: Process,
    pub started_at: Millis,
    pub command: Command,
    pub directory: Option<String>,
    pub pane: Option<Pane>,
    named_database: Option<PathBuf>,
    pub run: Option<String>,
    /// Whether `run` may be that of another client, which started in the same directory at about the same time.
    pub is_confusable: bool,
}

/// Oldest first. What is known of those in `before` is kept.
pub fn find(home: &Path, before: &[Client]) -> Vec<Client> {
    // Nix wraps the program, and the desktop app has its own copy.
    let processes = search::named(|name| name.trim_start_matches('.').split('-').next() == Some("opencode"));
    let known = |process| before.iter().find(|client| client.process == process).cloned();
    processes.into_iter().filter_map(|process| known(process).or_else(|| Client::new(process, home))).collect()
}

impl Client {
    fn new(process: Process, home: &Path) -> Option<Self> {
        HOME.of_process(process.pid).filter(|own| os::dirs::fingerprint(own) == os::dirs::fingerprint(home))?;
        let arguments = os::process::arguments(process.pid);
        let variables = Variables::of(process.pid, &[database::VARIABLE, "BUN_BE_BUN"]);
        // The same program also runs language servers and installs packages, and between a fork and an exec it is a tool.
        let is_fork = || search::parent(process.pid).is_some_and(|parent| os::process::arguments(parent) == arguments);
        if variables.get("BUN_BE_BUN").is_some() || is_fork() {
            return None;
        }
        Some(Self {
            process,
            started_at: os::process::start_time(process),
            command: Command::parse(arguments.get(1..)?)?,
            directory: directory_of(process),
            pane: terminals::pane_of(process.pid),
            named_database: variables.get(database::VARIABLE).map(|name| home.join(name)),
            run: None,
            is_confusable: false,
        })
    }

    /// Where builds of several channels have each made one, it is the one that the client has open.
    pub fn database(&self, home: &Path) -> Option<PathBuf> {
        self.named_database.clone().or_else(|| {
            let all = database::all_in(home);
            let is_open = |path: &&PathBuf| {
                all.len() > 1 && path.canonicalize().is_ok_and(|real| search::has_open(self.process.pid, &real))
            };
            all.iter().find(is_open).or(all.first()).cloned()
        })
    }
}

fn directory_of(process: Process) -> Option<String> {
    search::directory(process.pid)?.into_os_string().into_string().ok()
}

/// Gives each client its run, once it has logged something. The log names no pid.
pub fn pair(clients: &mut [Client], runs: &Runs, log: &Path) {
    for place in 0..clients.len() {
        let client = &clients[place];
        // One that has opened the log and not yet written may stand after the last line of an earlier process.
        let run = client.run.as_ref().and_then(|id| runs.get(id));
        if run.is_some_and(|run| run.began_at >= client.started_at) && !client.is_confusable {
            continue;
        }
        // One that is given a project moves there as it starts.
        let directory = directory_of(client.process).or_else(|| client.directory.clone());
        clients[place].directory = directory;
        (clients[place].run, clients[place].is_confusable) =
            match &search::positions_in(clients[place].process.pid, log_file::NAME)[..] {
                [] => by_time(clients, place, runs).map_or((None, false), |(run, confusable)| (Some(run), confusable)),
                positions => (by_position(positions, runs, log), false),
            };
    }
}

/// A process that appends to a file stands just after the last line that it wrote.
fn by_position(positions: &[u64], runs: &Runs, log: &Path) -> Option<String> {
    let mut own = positions.iter().filter_map(|&position| log_file::run_before(log, position));
    // Another of its threads may have a run of its own, which opens no directory.
    own.find(|id| runs.get(id).is_some_and(|run| run.directory.is_some() || !run.conversations.is_empty()))
}

/// The first run to begin in the client's directory after it started, of those that no older client has.
fn by_time(clients: &[Client], place: usize, runs: &Runs) -> Option<(String, bool)> {
    let could_own = |client: &Client, run: &Run| {
        let is_there = run.directory == client.directory || client.command.role == Role::Server;
        run.began_at >= client.started_at && is_there
    };
    let is_free = |run: &Run| !run.closed && clients[..place].iter().all(|older| older.run.as_ref() != Some(&run.id));
    let run =
        runs.0.iter().filter(|run| is_free(run) && could_own(&clients[place], run)).min_by_key(|run| run.began_at)?;
    let is_rival = |(other, rival): (usize, &Client)| match rival.run.as_ref().and_then(|id| runs.get(id)) {
        Some(theirs) if other < place => could_own(&clients[place], theirs) && could_own(rival, run),
        _ => other != place && could_own(rival, run),
    };
    Some((run.id.clone(), clients.iter().enumerate().any(is_rival)))
}
