//! VS Code and its kin. Opening a folder raises the window that has it. Nothing outside can select a terminal there.

use super::{Found, Occupant, Shown, Terminal};
use crate::host::os::{process::search::Variables, spawn};
use anyhow::Context;
use std::{path::Path, time::Duration};

/// Its command starts a whole JavaScript runtime.
const TIMEOUT: Duration = Duration::from_secs(10);

/// The path of the editor's own program, by which the kin differ.
const PROGRAM: &str = "VSCODE_GIT_ASKPASS_NODE";

/// How the command reaches the editor from another machine or from WSL.
const SOCKET: &str = "VSCODE_IPC_HOOK_CLI";

pub const VS_CODE: Editor =
    Editor { title: "VS Code", command: &["code"], bundle: "com.microsoft.VSCode", sign: "code" };

pub const VS_CODE_INSIDERS: Editor = Editor {
    title: "VS Code Insiders",
    command: &["code-insiders", "code - insiders"],
    bundle: "com.microsoft.VSCodeInsiders",
    sign: "insiders",
};

pub const CURSOR: Editor =
    Editor { title: "Cursor", command: &["cursor"], bundle: "com.todesktop.230313mzl4w4u92", sign: "cursor" };

pub struct Editor {
    title: &'static str,
    /// Its command, and any other name that its processes have.
    command: &'static [&'static str],
    bundle: &'static str,
    /// A word in the path of its program.
    sign: &'static str,
}

impl Terminal for Editor {
    fn title(&self) -> &'static str {
        self.title
    }

    fn part(&self) -> &'static str {
        "folder"
    }

    fn programs(&self) -> &'static [&'static str] {
        self.command
    }

    fn ids(&self) -> &'static [&'static str] {
        &["TERM_PROGRAM", "VSCODE_PID", "CURSOR_TRACE_ID", PROGRAM, SOCKET]
    }

    /// An extension's process has `VSCODE_PID`, and a terminal's `TERM_PROGRAM`.
    fn claims(&self, occupant: &Occupant) -> bool {
        let is_kin = occupant.get("TERM_PROGRAM") == Some("vscode") || occupant.get("VSCODE_PID").is_some();
        let by_bundle = || (occupant.get("__CFBundleIdentifier")? == self.bundle).then_some(true);
        let by_path = || Some(occupant.get(PROGRAM)?.to_lowercase().contains(self.sign));
        let usual = if occupant.get("CURSOR_TRACE_ID").is_some() { CURSOR.sign } else { VS_CODE.sign };
        is_kin && (occupant.distance_to(self).is_some() || by_bundle().or_else(by_path).unwrap_or(self.sign == usual))
    }

    fn is_seen_from_afar(&self, occupant: &Occupant) -> bool {
        occupant.get(SOCKET).is_some()
    }

    fn look(&self, occupant: &Occupant) -> anyhow::Result<Found> {
        self.folder(occupant).map(|_| Found { is_selected: None, shown: Shown::InOwnWindow })
    }

    fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown> {
        let (name, folder) = (self.command[0], self.folder(occupant)?);
        // On macOS the command is there only if the user has installed it.
        let (program, options) = match occupant.get(SOCKET) {
            None if cfg!(target_os = "macos") => ("open".into(), vec!["-b", self.bundle]),
            _ => (format!("{name}{}", if cfg!(windows) { ".cmd" } else { "" }), Vec::new()),
        };
        let mut open = occupant.command(&program, &[SOCKET]);
        occupant.desktop().apply(&mut open).args(options).arg(folder);
        spawn::output_within(&mut open, TIMEOUT).map(|_| Shown::InOwnWindow)
    }
}

impl Editor {
    /// Anything but a full path could be taken for an option.
    fn folder(&self, occupant: &Occupant) -> anyhow::Result<String> {
        let own =
            occupant.folder().filter(|folder| Path::new(folder).is_absolute()).context("its folder is not known")?;
        Ok(self.workspace(occupant).filter(|workspace| Path::new(&own).starts_with(workspace)).unwrap_or(own))
    }

    /// A session may be in a subfolder or a worktree, which would get a window of its own. The editor starts each
    /// terminal's shell in the window's folder, or in the home if it has none.
    fn workspace(&self, occupant: &Occupant) -> Option<String> {
        let maker = occupant.maker().filter(|&maker| occupant.distance_to(self) == Some(maker))?;
        let shells = Variables::of(occupant.line[maker - 1], &["PWD"]);
        let home = shells.home()?;
        shells.get("PWD").filter(|folder| !home.starts_with(folder)).map(String::from)
    }
}
