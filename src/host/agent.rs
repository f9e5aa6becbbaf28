//! What the host asks of an agent.

use super::{
    agent_setup::Setup,
    config::{Config, Schema, Section},
    ipc::handle::{Gone, Handle},
    os,
    paths::{AgentHome, Paths},
    scenario::{Grammar, Showcase},
    terminals,
};
use crate::{
    base::{text::Text, time::Millis},
    model::{
        dialect::{Dialect, Dialects},
        event::{Event, Origin},
        input::Input,
        monitor::{FallbackTarget, Known},
        process::Process,
        usage::{Cache, Period, ProjectUse, RefreshOutcome, ScanReport},
        vitals::Vitals,
    },
};
use std::{
    io,
    path::{Path, PathBuf},
    pin::Pin,
    process::ExitCode,
    time::Duration,
};

pub trait Agent: Sync {
    fn dialect(&self) -> &'static Dialect;

    /// Where the agent keeps its files.
    fn home(&self) -> Option<&'static AgentHome> {
        None
    }

    /// The installed client.
    fn program(&self, _paths: &Paths) -> Option<PathBuf> {
        os::dirs::find_program(self.dialect().name, [])
    }

    /// The variables that the daemon must keep in order to run the agent's programs.
    fn kept_variables(&self) -> &'static [&'static str] {
        &[]
    }

    /// The agent's own keys in `config.toml`.
    fn config_section(&self) -> Option<Section> {
        None
    }

    /// `None` if there is nothing to set up.
    fn setup(&self) -> Option<&dyn Setup> {
        None
    }

    /// How scenario files spell the agent's events.
    fn grammar(&self) -> Option<&'static Grammar> {
        None
    }

    fn showcase(&self) -> Option<Showcase> {
        None
    }

    /// What `andon hook` has been told, with what the hook's environment adds. `words` are its plain arguments. The
    /// caller fills in the agent's name, its directory and the pane. This runs on every tool call, so it must be quick.
    fn read_hook(&self, _payload: &str, _words: &[&str]) -> Option<(Event, Origin)> {
        None
    }

    /// Whether a hook run by this process has the variables of its session's terminal.
    fn runs_hooks_in_terminal(&self, _process: Option<Process>) -> bool {
        true
    }

    /// Whether `log_events` may keep the payload that this event came in.
    fn may_log_payload(&self, _event: &Event) -> bool {
        true
    }

    /// For `andon` with no arguments: if it was run as one of the agent's hooks, reads the payload and returns true.
    fn discard_bare_hook(&self) -> bool {
        false
    }

    /// The whole of `andon statusline`.
    fn print_status_line(&self, _arguments: &[String]) -> ExitCode {
        ExitCode::SUCCESS
    }

    /// A hook's event that was posted over HTTP, or why it is refused.
    fn read_posted_hook(&self, _payload: &str, _header: Header, _paths: &Paths) -> Result<(Event, Origin), String> {
        Err(format!("{} posts no hooks", self.dialect().title))
    }

    fn read_posted_status_line(&self, _payload: &str, _paths: &Paths) -> Option<Vitals> {
        None
    }

    /// Whether this process is the agent itself, whose end is the end of its sessions.
    fn is_client(&self, _pid: u32) -> bool {
        false
    }

    /// The directory of each of the agent's accounts, given those that it has been heard from. One may come twice.
    fn accounts(&self, _paths: &Paths, _config: &Config, heard_from: &[String]) -> Vec<PathBuf> {
        heard_from.iter().map(PathBuf::from).collect()
    }

    /// The key of the config that lists more accounts, and the directories that it names.
    fn listed_accounts(&self, _config: &Config) -> Option<(&'static str, Vec<PathBuf>)> {
        None
    }

    /// The files in which the agent's clients say what they are doing, which are read even with no daemon.
    fn report_files(&self) -> Option<&'static dyn ReportFiles> {
        None
    }

    /// Finds the sessions, and what they do, wherever hooks and self-report files don't tell.
    fn lookout(&self, _paths: &Paths) -> Option<Box<dyn Lookout>> {
        None
    }

    /// The directory that the event's session began in. It is asked only if nothing has named the project.
    fn first_directory(&self, _event: &Event, _origin: &Origin) -> Option<String> {
        None
    }

    fn clue_finder(&self) -> Option<Box<dyn ClueFinder>> {
        None
    }

    /// Whatever else the daemon is to do for the agent, for as long as it runs.
    fn task(&self, _daemon: Handle) -> Option<Task> {
        None
    }

    /// The plan's limits, as the agent last noted them in an account's directory.
    fn read_usage(&self, _account: &Path) -> Option<Cache> {
        None
    }

    /// Has the agent note them anew. It blocks, so the daemon leaves this to the agent's task.
    fn refresh_usage(&self, _paths: &Paths, _account: &Path) -> io::Result<Option<RefreshOutcome>> {
        Ok(None)
    }

    /// Whether its task does that unasked.
    fn refreshes_usage(&self, _config: &Config) -> bool {
        false
    }

    /// For an agent known by its desktop notifications: the key of their session, and whether they are being read.
    fn notifications(&self, _config: &Config) -> Option<(&'static str, bool)> {
        None
    }

    fn usage_words(&self) -> UsageWords {
        UsageWords { heading: self.dialect().title, no_limits: "No plan limits are known.", ways: &[] }
    }

    fn count_tokens(&self, _paths: &Paths, _config: &Config, _wanted: &TokenQuery) -> Option<TokenCount> {
        None
    }
}

/// Looks up a header of an HTTP request, by its name in lower case.
pub type Header<'a> = &'a dyn Fn(&str) -> Option<String>;

pub type Task = Pin<Box<dyn Future<Output = Result<(), Gone>> + Send>>;

pub trait ReportFiles: Sync {
    /// The folder to watch in an account's directory.
    fn folder(&self, account: &Path) -> PathBuf;

    /// Everything in these accounts' folders, and the loss of every known file that has gone or outlived its client.
    fn scan(&self, accounts: &[PathBuf], known: Known) -> Vec<Input>;

    /// What a change to one file in such a folder amounts to.
    fn changed(&self, path: &Path, known: Known) -> Vec<Input>;

    /// The loss of this process's file, if it has become garbage. It is asked as a turn begins or ends.
    fn broken(&self, _process: Process, _known: Known) -> Option<Input> {
        None
    }
}

/// Reads an agent's own files and processes. The daemon keeps one, and with no daemon a new one looks once.
pub trait Lookout {
    /// Returns only what `known` lacks, so that a restart tells nothing twice. It must not wait for anything.
    ///
    /// The daemon calls it at its start, and after a change in the folders, a hook of this agent's or a client's exit.
    fn look(&mut self, known: Known, now: Millis) -> Sighting;

    /// Whether it must look just before the end of a turn is entered, to say how the turn went. Every lookout does so
    /// before the exit of one of its clients.
    fn has_last_word(&self) -> bool {
        false
    }
}

#[derive(Default)]
pub struct Sighting {
    pub inputs: Vec<Input>,
    /// The folders to watch from now on, without their subfolders. They need not exist.
    pub folders: Vec<PathBuf>,
    /// When to look again even if nothing changes.
    pub again_in: Option<Duration>,
}

/// Polls for what an agent's events and self-reports leave out.
pub trait ClueFinder {
    /// Called after each of a session's inputs. Returns how long until it should be looked at.
    fn prepare(&mut self, target: &FallbackTarget, now: Millis) -> Duration;

    /// Looks at every session that is due. Returns the clues, and how long until the next look.
    fn look(&mut self, known: Known, now: Millis) -> (Vec<Input>, Option<Duration>);
}

/// What `andon usage` says of the agent's plan.
pub struct UsageWords {
    pub heading: &'static str,
    /// For an account with no limits. It leads into `ways`.
    pub no_limits: &'static str,
    /// Each command that would get them, and what it does.
    pub ways: &'static [(&'static str, &'static str)],
}

pub struct TokenQuery<'a> {
    pub accounts: &'a [PathBuf],
    pub periods: &'a [Period],
    /// The local midnight at which today began.
    pub today: Millis,
    /// To be told the bytes read so far, and the bytes to read.
    pub progress: &'a (dyn Fn(u64, u64) + Sync),
}

pub struct TokenCount {
    /// For each period, heaviest first.
    pub projects: Vec<Vec<ProjectUse>>,
    pub scan: ScanReport,
    /// What went wrong without spoiling the count.
    pub problem: Option<Text>,
}

/// The agents that a program knows, the default one first.
#[derive(Clone, Copy)]
pub struct Agents {
    pub all: &'static [&'static dyn Agent],
    /// Theirs, in the same order.
    pub dialects: Dialects,
}

impl Agents {
    /// The paths that this environment names, with every agent's directory. See [`Paths::from_env`].
    pub fn paths(self) -> io::Result<Paths> {
        let of_terminals = terminals::multiplexers().flat_map(|terminal| terminal.variables().kept);
        let kept_variables = self.all.iter().flat_map(|agent| agent.kept_variables()).chain(of_terminals).copied();
        let paths = Paths::from_env(self.all.iter().filter_map(|agent| agent.home()))?;
        Ok(Paths { kept_variables: kept_variables.collect(), ..paths })
    }

    /// What all the agents add to `config.toml`.
    pub fn schema(self) -> Schema {
        Schema {
            dialects: self.dialects,
            sections: self.all.iter().filter_map(|agent| agent.config_section()).collect(),
        }
    }

    pub fn config(self, paths: &Paths) -> Config {
        let mut config = Config::load(paths, &self.schema());
        for (key, directories) in self.all.iter().filter_map(|agent| agent.listed_accounts(&config)).collect::<Vec<_>>()
        {
            directories.into_iter().for_each(|directory| config.require(paths, key, directory));
        }
        config
    }

    pub fn first(self) -> &'static dyn Agent {
        self.all[0]
    }

    /// Those that are installed or have a directory. With none here, the default agent is expected to come.
    pub fn present(self, paths: &Paths) -> Vec<&'static dyn Agent> {
        let is_present = |agent: &&dyn Agent| {
            paths.agent_dir(agent.dialect().name).is_some_and(|dir| dir.exists() || agent.program(paths).is_some())
        };
        let present: Vec<_> = self.all.iter().copied().filter(is_present).collect();
        if present.is_empty() { vec![self.first()] } else { present }
    }

    /// Whether `andon setup` has yet to be run, and would add anything.
    pub fn need_setup(self, paths: &Paths) -> bool {
        !paths.is_set_up() && self.present(paths).iter().filter_map(|agent| agent.setup()).any(Setup::is_needed)
    }

    /// An empty name stands for the default agent.
    pub fn named(self, name: &str) -> Option<&'static dyn Agent> {
        self.all.iter().copied().find(|agent| name.is_empty() || agent.dialect().name == name)
    }
}
