//! The file that each running client keeps at `<config>/sessions/<pid>.json`. Its format is
//! undocumented, so every field but the id is optional.

use super::{
    json::Object,
    pane::{Pane, TMUX},
    process::Namespace,
    secrets::display,
    time::Millis,
};
use crate::device::text::Text;
use alloc::string::String;
use core::time::Duration;

/// How long the file may take to follow a hook. It is usually under 150 ms, and this stays below the
/// second after which a wait sounds an alert.
pub const LAG: Duration = Duration::from_millis(600);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SessionFile {
    pub pid: u32,
    pub session: String,
    /// The config directory that the file is in.
    pub account: String,
    /// The directory that the client was started in.
    pub cwd: Option<String>,
    /// The name that the user gave, as opposed to one that the client made up.
    pub name: Option<Text>,
    pub status: Option<Status>,
    pub status_at: Option<Millis>,
    pub started_at: Option<Millis>,
    pub proc_start: Option<String>,
    pub pane: Option<Pane>,
    /// Started ahead of need by agent view; nobody is using it.
    pub spare: bool,
    /// Runs without a terminal, though it may have inherited some terminal's variables.
    pub background: bool,
    /// The id of the background job that it is.
    pub job: Option<String>,
    /// The job that its conversation has moved to. The client now only shows that job, and its status stands still.
    pub parked_for: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Busy,
    /// A permission or plan dialog.
    Permission,
    /// A question from Claude or an MCP server.
    Question,
    /// A menu that the user opened. During a turn the file says `busy` instead.
    Menu,
    Idle,
    /// Idle, with a background shell still running.
    Shell,
}

impl Status {
    pub fn is_dialog(self) -> bool {
        matches!(self, Self::Permission | Self::Question)
    }

    pub fn is_resting(self) -> bool {
        matches!(self, Self::Idle | Self::Shell | Self::Menu)
    }

    /// The file's own words for it.
    pub fn words(self) -> &'static str {
        match self {
            Self::Busy => "busy",
            Self::Permission => "waiting (permission prompt)",
            Self::Question => "waiting (input needed)",
            Self::Menu => "waiting (dialog open)",
            Self::Idle => "idle",
            Self::Shell => "shell",
        }
    }
}

impl SessionFile {
    /// Whether `other` is the same word on the same session, whatever else was rewritten.
    pub fn has_status_of(&self, other: &Self) -> bool {
        (self.status, self.status_at, &self.session) == (other.status, other.status_at, &other.session)
    }

    /// `None` for a file that is half written, or is something else altogether.
    pub fn decode(text: &str, pid: u32, account: &str) -> Option<Self> {
        let file = Object::parse(text)?;
        let word = |key: &str| file.string(key).unwrap_or_default();
        let status = match (word("status").as_str(), word("waitingFor").as_str()) {
            ("busy", _) => Some(Status::Busy),
            ("idle", _) => Some(Status::Idle),
            ("shell", _) => Some(Status::Shell),
            ("waiting", "dialog open") => Some(Status::Menu),
            ("waiting", "input needed") => Some(Status::Question),
            // Whatever else a client waits for, it waits for the user.
            ("waiting", _) => Some(Status::Permission),
            _ => None,
        };
        let name = file.excerpt("name").filter(|_| word("nameSource") == "user");
        let tmux = word("tmux");
        Some(Self {
            pid,
            session: file.string("sessionId")?,
            account: account.into(),
            cwd: file.string("cwd"),
            name: name.map(|name| display(&name)),
            status,
            status_at: file.value("statusUpdatedAt").map(Millis),
            started_at: file.value("startedAt").map(Millis),
            proc_start: file
                .raw("procStart")
                .map(|start| super::json::excerpt(start).into_owned())
                .filter(|start| (1..=64).contains(&start.len())),
            pane: tmux.rfind('%').map(|at| Pane { terminal: TMUX.into(), id: tmux[at..].into(), server: None }),
            spare: file.value("spare").unwrap_or(false),
            background: word("kind") == "bg",
            job: file.string("jobId"),
            parked_for: file.string("parkedJobId"),
        })
    }
}

/// Where a file's pid means something, from `pidDomain`: `linux:<machine id>:pid:[<inode>]`, or `win32:…`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PidDomain {
    Ours,
    /// Another PID namespace. A container has a machine id of its own, so only finding its process shows that it is here.
    Boxed {
        namespace: Namespace,
        has_our_id: bool,
    },
    /// Another machine or system.
    Foreign,
}

impl PidDomain {
    /// For a reader on `system`, as Rust names it. A file that doesn't say is ours.
    pub fn of(text: &str, system: &str, machine_id: &str, own: Option<Namespace>) -> Self {
        let domain = Object::parse(text).and_then(|file| file.string("pidDomain")).unwrap_or_default();
        let (named, rest) = domain.split_once(':').unwrap_or((&domain, ""));
        let systems = [("linux", "linux"), ("darwin", "macos"), ("win32", "windows")];
        if systems.iter().any(|(theirs, ours)| *theirs == named && *ours != system) {
            return Self::Foreign;
        }
        let Some((id, namespace)) = rest.split_once(':').filter(|_| named == "linux") else { return Self::Ours };
        let has_our_id = id == machine_id || id.is_empty() || machine_id.is_empty();
        match Namespace::parse(namespace).filter(|namespace| own.is_some_and(|own| own != *namespace)) {
            Some(namespace) => Self::Boxed { namespace, has_our_id },
            None if has_our_id => Self::Ours,
            None => Self::Foreign,
        }
    }
}
