//! `andon setup`, `uninstall`, `import` and `doctor`, and the plugin.

mod doctor;
mod document;
mod editor;
mod import;
mod other_clients;
#[cfg(unix)]
mod plugin;
#[cfg(unix)]
mod program;
#[cfg(target_os = "linux")]
mod service;
mod settings;
#[cfg(unix)]
mod shared;
mod shells;
#[cfg(unix)]
mod status_line;
mod uninstall;

use crate::home::{ANDON, Home};
use serde_json::Value;
use std::{
    ops::Deref,
    path::{Path, PathBuf},
    process::Command,
};

const SETTINGS: &str = ".claude/settings.json";

/// A home whose PATH is only its own `bin`, so that no real client or service manager can be reached.
struct Machine(Home);

impl Deref for Machine {
    type Target = Home;

    fn deref(&self) -> &Home {
        &self.0
    }
}

impl Machine {
    fn new() -> Self {
        Self(Home::named("Zoë O'Neil"))
    }

    fn with_settings(content: impl AsRef<[u8]>) -> Self {
        let machine = Self::new();
        machine.write(SETTINGS, content);
        machine
    }

    fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = self.command(program);
        command.env("PATH", self.path().join("bin"));
        command
    }

    /// Everything that andon printed, if it succeeded or if it failed.
    fn run(&self, arguments: &[&str]) -> Result<String, String> {
        outcome(self.program(ANDON).args(arguments))
    }

    /// With a second account, whose directory is `~/work`.
    #[track_caller]
    fn run_for_work(&self, arguments: &[&str]) -> String {
        outcome(self.program(ANDON).args(arguments).env("CLAUDE_CONFIG_DIR", self.path().join("work"))).unwrap()
    }

    #[track_caller]
    fn setup(&self) -> String {
        self.run(&["setup", "--no-service"]).unwrap()
    }

    #[track_caller]
    fn uninstall(&self) -> String {
        self.run(&["uninstall"]).unwrap()
    }

    fn settings(&self) -> Value {
        serde_json::from_str(self.read(SETTINGS).trim_start_matches('\u{feff}')).unwrap()
    }

    /// The program that the hooks run.
    fn hooked_program(&self) -> PathBuf {
        self.settings()["hooks"]["SessionStart"][0]["hooks"][0]["command"].as_str().unwrap().into()
    }

    fn install_client(&self, version: &str) {
        #[cfg(unix)]
        self.stand_in("claude");
        self.write("claude.says", format!("{version} (Claude Code)\n"));
        self.write("bin/claude.cmd", format!("@echo {version} (Claude Code)\r\n"));
    }

    #[cfg(unix)]
    fn stand_in(&self, name: &str) {
        self.link(format!("bin/{name}"), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/setup/stand_in.sh"));
    }

    #[cfg(unix)]
    fn link(&self, link: impl AsRef<Path>, target: impl AsRef<Path>) -> PathBuf {
        let link = self.vacant(link);
        std::os::unix::fs::symlink(target, &link).unwrap();
        link
    }

    /// A path under the home whose folder exists, and at which there is nothing.
    #[cfg(unix)]
    fn vacant(&self, path: impl AsRef<Path>) -> PathBuf {
        let path = self.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::remove_file(&path).ok();
        path
    }
}

fn outcome(command: &mut Command) -> Result<String, String> {
    let output = command.output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    match output.status.code() {
        Some(0) => Ok(printed),
        Some(1) => Err(printed),
        _ => panic!("{}: {printed}", output.status),
    }
}

#[track_caller]
fn assert_says(output: &str, words: &str) {
    assert!(output.contains(words), "expected {words:?} in:\n{output}");
}
