//! Which versions of Claude Code are here, and so which hooks it is safe to ask for.

use crate::{
    agents::claude::{
        EVENTS,
        host::{dir as claude_dir, process::wrote_session_file},
    },
    base::time::Millis,
    host::{os, paths::Paths},
};
use serde::Deserialize;
use std::{fmt, fs, path::Path, process::Command, time::Duration};

/// Before this, a hook's `args` were ignored, and the client would run `andon` with no arguments.
pub const OLDEST_SUPPORTED: Version = Version([2, 1, 139]);

/// The oldest client seen to accept the Interrupt event. One that doesn't opens a warning at each start.
const OLDEST_WITH_INTERRUPT: Version = Version([2, 1, 335]);

/// `claude --version` takes under a second, unless a virus scanner reads the whole binary first.
const TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version([u32; 3]);

impl Version {
    /// Reads `2.1.358`, with anything after it.
    fn parse(text: &str) -> Option<Self> {
        let mut numbers = text.trim_start().split(|character: char| !character.is_ascii_digit()).map(str::parse);
        Some(Self([numbers.next()?.ok()?, numbers.next()?.ok()?, numbers.next()?.ok()?]))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.0;
        write!(formatter, "{major}.{minor}.{patch}")
    }
}

/// The installed client and those that are running. An editor's extension brings a client of its own.
pub struct Clients {
    pub installed: Option<Version>,
    pub running: Vec<Version>,
}

impl Clients {
    pub fn find(paths: &Paths) -> Self {
        let files = fs::read_dir(claude_dir(paths).join("sessions")).into_iter().flatten().flatten();
        Self {
            installed: installed_version(paths),
            running: files.filter_map(|file| running_version(&file.path())).collect(),
        }
    }

    pub fn oldest(&self) -> Option<Version> {
        self.running.iter().copied().chain(self.installed).min()
    }

    /// The events that the model reads and every client here is known to accept.
    pub fn events(&self) -> Vec<&'static str> {
        let accept_interrupt = self.oldest().is_some_and(|version| version >= OLDEST_WITH_INTERRUPT);
        EVENTS.iter().copied().filter(|&event| event != "Interrupt" || accept_interrupt).collect()
    }
}

fn installed_version(paths: &Paths) -> Option<Version> {
    let program = crate::agents::claude::host::program(paths)?;
    os::spawn::output_within(Command::new(program).arg("--version"), TIMEOUT).ok()?.lines().find_map(Version::parse)
}

fn running_version(session_file: &Path) -> Option<Version> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Fields {
        pid: u32,
        version: String,
        proc_start: Option<String>,
        started_at: Option<Millis>,
    }

    if session_file.extension()? != "json" {
        return None;
    }
    let file: Fields =
        serde_json::from_str(crate::host::setup::document::Document::read(session_file).ok()?.text()).ok()?;
    let process = os::process::identify(file.pid)?;
    wrote_session_file(process, file.proc_start.as_deref(), file.started_at).then(|| Version::parse(&file.version))?
}
