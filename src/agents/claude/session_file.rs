//! Reads the file that each running client keeps at `<config>/sessions/<pid>.json`. Its format is undocumented, so
//! every field but the id is optional.

use super::PROBE_SESSION;
use crate::{
    base::time::Millis,
    model::{
        json::{self, Object},
        pane::Pane,
        process::Namespace,
        secrets::display,
        self_report::{SelfReport, Status},
    },
};

/// `None` for a file that is half written, or is something else altogether.
pub fn decode(text: &str, pid: u32, account: &str) -> Option<SelfReport> {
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
    // A `derived` name is only the folder's and two letters.
    let name = |sources: &[&str]| {
        file.excerpt("name").filter(|_| sources.contains(&&*word("nameSource"))).map(|name| display(&name))
    };
    let tmux = word("tmux");
    Some(SelfReport {
        agent: Default::default(),
        pid,
        session: file.string("sessionId").filter(|id| id != PROBE_SESSION)?,
        account: account.into(),
        cwd: file.string("cwd"),
        name: name(&["user", "peer"]),
        title: name(&["auto"]),
        scripted: is_scripted(&word("entrypoint")),
        status,
        status_at: file.value("statusUpdatedAt").map(Millis),
        started_at: file.value("startedAt").map(Millis),
        proc_start: file
            .raw("procStartFt")
            .filter(|start| start.get() != "null")
            .or_else(|| file.raw("procStart"))
            .map(|start| json::excerpt(start).into_owned())
            .filter(|start| (1..=64).contains(&start.len())),
        pane: tmux.rfind('%').map(|at| Pane { terminal: "tmux".into(), id: tmux[at..].into(), server: None }),
        spare: file.value("spare").unwrap_or(false),
        background: word("kind") == "bg",
        job: file.string("jobId"),
        unplaced: None,
        blind_spot: None,
        hosted: None,
        parked_for: file.string("parkedJobId"),
    })
}

/// Whether a client with this entry point was started by a program: `claude -p`, or one of the SDKs.
pub fn is_scripted(entry_point: &str) -> bool {
    entry_point.starts_with("sdk-")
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
