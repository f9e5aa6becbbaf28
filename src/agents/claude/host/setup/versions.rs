//! Which versions of Claude Code are here, and so which hooks it is safe to ask for.

use crate::{
    agents::claude::{
        EVENTS,
        host::{dir as claude_dir, process::wrote_session_file},
        session_file,
    },
    host::{clock, os, paths::Paths, text_file},
    model::json::Object,
};
use std::{
    fmt, fs,
    io::{Read, Seek, SeekFrom},
    path::{Path, PathBuf},
    process::Command,
    time::Duration,
};

/// Before this, a hook's `args` were ignored, and the client would run `andon` with no arguments.
pub const OLDEST_SUPPORTED: Version = Version([2, 1, 139]);

/// The oldest client seen to accept the Interrupt event. One that doesn't opens a warning at each start.
const OLDEST_WITH_INTERRUPT: Version = Version([2, 1, 335]);

/// `claude --version` takes under a second, unless a virus scanner reads the whole binary first.
const TIMEOUT: Duration = Duration::from_secs(10);

/// A client updates itself, so an older transcript says nothing of the one that will run next.
const RECENT: Duration = Duration::from_hours(14 * 24);

/// How much of a transcript's end is searched for a version, and how much of a session file is read.
const MOST_BYTES: u64 = 256 << 10;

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
    /// Where neither is found, the one that wrote the latest transcript.
    lately: Option<Version>,
}

impl Clients {
    pub fn find(paths: &Paths) -> Self {
        let installed = installed_version(paths);
        let running: Vec<_> =
            entries(claude_dir(paths).join("sessions")).filter_map(|file| running_version(&file)).collect();
        let lately = (installed.is_none() && running.is_empty()).then(|| latest_version(claude_dir(paths))).flatten();
        Self { installed, running, lately }
    }

    pub fn oldest(&self) -> Option<Version> {
        self.running.iter().copied().chain(self.installed).min()
    }

    /// The events that the model reads, but for any that a client here would refuse. With no sign of a client, the one
    /// that gets installed will be new.
    pub fn events(&self) -> Vec<&'static str> {
        let accept_interrupt = self.oldest().or(self.lately).is_none_or(|version| version >= OLDEST_WITH_INTERRUPT);
        EVENTS.iter().copied().filter(|&event| event != "Interrupt" || accept_interrupt).collect()
    }
}

fn installed_version(paths: &Paths) -> Option<Version> {
    let program = crate::agents::claude::host::program(paths)?;
    os::spawn::output_within(Command::new(program).arg("--version"), TIMEOUT).ok()?.lines().find_map(Version::parse)
}

fn running_version(path: &Path) -> Option<Version> {
    let pid = path.file_name()?.to_str()?.strip_suffix(".json")?.parse().ok()?;
    let text = text_file::read(path, MOST_BYTES).ok()?;
    let (file, process) = (session_file::decode(&text, pid, "")?, os::process::identify(pid)?);
    wrote_session_file(process, file.proc_start.as_deref(), file.started_at).then(|| version_in(&text))?
}

fn latest_version(claude_dir: &Path) -> Option<Version> {
    let files = entries(claude_dir.join("projects")).flat_map(entries);
    let transcripts = files.filter(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
    let dated = transcripts.filter_map(|file| Some((clock::written_at(&file)?, file)));
    let (_, latest) = dated.max().filter(|(at, _)| clock::now().since(*at) < RECENT)?;
    let (mut file, mut end) = (text_file::open_regular(&latest).ok()?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(MOST_BYTES))).ok()?;
    file.take(MOST_BYTES).read_to_end(&mut end).ok()?;
    String::from_utf8_lossy(&end).lines().rev().find_map(version_in)
}

fn version_in(json: &str) -> Option<Version> {
    Version::parse(&Object::parse(json)?.string("version")?)
}

fn entries(folder: PathBuf) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}
