//! A throwaway home with a cleared environment, and stand-ins for the client. Tests and benchmarks
//! run the real binary only through this.

use andon::host::{
    clock,
    ipc::{client, request, wire::About},
    os::{self, dirs},
    paths::Paths,
    store::journal,
};
use serde_json::{Value, json};
use std::{
    env,
    fmt::Debug,
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    process::{Child, Command, ExitStatus, Output, Stdio},
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

pub const ANDON: &str = env!("CARGO_BIN_EXE_andon");

/// The static build that `benches/run` names, to be run in place of the one that cargo has just made.
pub fn static_build() -> Option<String> {
    env::var("BENCH_STATIC").ok()
}

/// The program under test.
pub fn program() -> String {
    static_build().unwrap_or_else(|| ANDON.into())
}

/// Long enough for a machine that is doing much else. Only a failing test waits this long.
pub const TIMEOUT: Duration = Duration::from_secs(30);

pub struct Home {
    pub paths: Paths,
    pub claude_dir: PathBuf,
    root: PathBuf,
    _dir: TempDir,
}

impl Home {
    pub fn new() -> Self {
        Self::named("me")
    }

    /// With a home directory of this name.
    pub fn named(name: &str) -> Self {
        let dir = TempDir::new().unwrap();
        let root = dir.path().join(name);
        let homes = andon::agents::ALL.iter().filter_map(|agent| agent.home());
        let paths = Paths {
            config_dir: root.join(".config/andon"),
            state_dir: root.join(".local/state/andon"),
            agent_dirs: homes.map(|home| (home, root.join(home.under_home))).collect(),
            kept_variables: Vec::new(),
        };
        let claude_dir = root.join(".claude");
        fs::create_dir_all(&claude_dir).unwrap();
        Self { paths, claude_dir, root, _dir: dir }
    }

    pub fn path(&self) -> &Path {
        &self.root
    }

    /// Any program, with nothing of this machine's environment but the way to find programs.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().current_dir(&self.root).stdin(Stdio::null());
        command.envs(["PATH", "SYSTEMROOT"].into_iter().filter_map(|name| Some((name, env::var_os(name)?))));
        // Programs put here are found first, even by a daemon that was started on demand.
        let stand_ins = self.root.join("stand-ins");
        if stand_ins.exists() {
            command.env("PATH", env::join_paths([vec![stand_ins], dirs::search_path()].concat()).unwrap());
        }
        command.env("HOME", &self.root).env("CLAUDE_CONFIG_DIR", &self.claude_dir).env("LANG", "C.UTF-8");
        // The usual port may be the developer's own daemon's.
        command.env("ANDON_HTTP_PORT", "0");
        command.env("ANDON_MANAGED_SETTINGS_DIR", self.root.join("managed"));
        if cfg!(windows) {
            command.env("USERPROFILE", &self.root);
            command.env("APPDATA", self.root.join(".config")).env("LOCALAPPDATA", self.root.join(".local/state"));
        }
        command
    }

    pub fn andon(&self, arguments: &[&str]) -> Command {
        let mut command = self.command(program());
        command.args(arguments);
        command
    }

    /// What a command that must succeed printed.
    #[track_caller]
    pub fn ok(&self, arguments: &[&str]) -> String {
        let output = self.andon(arguments).output().unwrap();
        assert!(output.status.success(), "andon {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// What a command that must fail said.
    #[track_caller]
    pub fn fails(&self, arguments: &[&str]) -> String {
        let output = self.andon(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(1), "andon {arguments:?}: {}", String::from_utf8_lossy(&output.stdout));
        String::from_utf8(output.stderr).unwrap()
    }

    #[track_caller]
    pub fn list(&self) -> Vec<Value> {
        serde_json::from_str(&self.ok(&["list", "--format", "json"])).unwrap()
    }

    /// Waits until `list` shows these sessions in this order, each as `label state`.
    #[track_caller]
    pub fn expect(&self, sessions: &[&str]) {
        let shown =
            |session: &Value| format!("{} {}", session["label"].as_str().unwrap(), session["state"].as_str().unwrap());
        wait_for(|| self.list().iter().map(shown).collect::<Vec<_>>(), |shown| shown == sessions);
    }

    /// Writes a file under the home, and returns its path.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// A file under the home; empty if there is none.
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_default()
    }

    pub fn configure(&self, config: &str) {
        self.write(self.paths.config_file(), config);
    }

    pub fn log(&self) -> String {
        self.read(self.paths.state_dir.join("daemon.log"))
    }

    /// Keeps the daemon from writing its journal until this is dropped.
    pub fn lock_journal(&self) -> rusqlite::Connection {
        let lock = rusqlite::Connection::open(journal::path(&self.paths)).unwrap();
        wait_for(|| lock.execute_batch("BEGIN EXCLUSIVE"), Result::is_ok).unwrap();
        lock
    }

    /// A live process that stands in for a client, with the session `<project>-id` in the folder `project`.
    pub fn client(&self, project: &str) -> Client<'_> {
        // It waits for an input that never ends, on every system, and goes when the test does.
        let process = Running(self.andon(&["statusline"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap());
        Client { home: self, session: format!("{project}-id"), root: self.root.join(project), process }
    }

    /// The daemon that is running, if any. Starts none.
    pub fn daemon(&self) -> Option<About> {
        client::ask_running(&self.paths, &request::About, TIMEOUT).ok()
    }

    /// Runs `andon daemon` with `arguments` in the foreground, and waits until it answers.
    pub fn start_daemon(&self, arguments: &[&str]) -> Running {
        let daemon = Running(self.andon(&["daemon"]).args(arguments).spawn().unwrap());
        wait_for(|| self.daemon(), |about| about.as_ref().is_some_and(|about| about.foreground));
        daemon
    }

    pub fn stop_daemon(&self) {
        while let Some(process) = self.daemon().and_then(|about| os::process::identify(about.pid)) {
            client::ask_running(&self.paths, &request::Quit, TIMEOUT).ok();
            wait_until(|| !os::process::is_alive(process));
        }
    }
}

impl Drop for Home {
    fn drop(&mut self) {
        // A daemon that is only now starting leaves by itself once its directory has gone.
        client::ask_running(&self.paths, &request::Quit, Duration::from_secs(1)).ok();
        // It may add a file meanwhile, which the temporary directory's own removal then takes.
        fs::remove_dir_all(&self.paths.state_dir).ok();
    }
}

/// A process that is killed when this is dropped.
pub struct Running(pub Child);

impl Running {
    pub fn kill(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }

    #[track_caller]
    pub fn wait_for_exit(&mut self) -> ExitStatus {
        wait_for(|| self.0.try_wait().unwrap(), Option::is_some).unwrap()
    }

    /// Returns once it has stopped, which is some time after the signal.
    #[cfg(unix)]
    pub fn suspend(&self) {
        use rustix::process::{Pid, Signal, WaitOptions, waitpid};
        self.signal(Signal::STOP);
        waitpid(Some(Pid::from_child(&self.0)), WaitOptions::UNTRACED).unwrap();
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: rustix::process::Signal) {
        rustix::process::kill_process(rustix::process::Pid::from_child(&self.0), signal).unwrap();
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.kill();
    }
}

pub struct Client<'a> {
    home: &'a Home,
    pub session: String,
    pub root: PathBuf,
    pub process: Running,
}

impl Client<'_> {
    pub fn pid(&self) -> u32 {
        self.process.0.id()
    }

    /// `andon hook` as this client runs it.
    pub fn hook_command(&self) -> Command {
        let mut command = self.home.andon(&["hook"]);
        command.env("CLAUDE_PID", self.pid().to_string()).env("CLAUDE_PROJECT_DIR", &self.root);
        command
    }

    /// A payload with the fields that every event has, and `fields`.
    pub fn payload(&self, event: &str, fields: Value) -> String {
        merged(json!({ "session_id": self.session, "cwd": self.root, "hook_event_name": event }), fields).to_string()
    }

    #[track_caller]
    pub fn hook(&self, event: &str, fields: Value) {
        run_hook(&mut self.hook_command(), self.payload(event, fields).as_bytes());
    }

    /// Draws this client's status line from a payload with `fields`.
    pub fn status_line(&self, fields: Value) -> String {
        let payload = merged(json!({ "session_id": self.session, "model": { "display_name": "Opus" } }), fields);
        let mut command = self.home.andon(&["statusline"]);
        let drawn = feed(command.env("CLAUDE_PID", self.pid().to_string()), payload.to_string().as_bytes());
        String::from_utf8(drawn.stdout).unwrap()
    }

    pub fn file_path(&self) -> PathBuf {
        self.home.claude_dir.join(format!("sessions/{}.json", self.pid()))
    }

    /// Writes the session file with `fields`, such as `{"status": "busy"}`.
    pub fn file(&self, fields: Value) {
        let now = clock::now().0;
        let file = json!({ "pid": self.pid(), "sessionId": self.session, "cwd": self.root, "startedAt": now, "statusUpdatedAt": now });
        self.home.write(self.file_path(), merged(file, fields).to_string());
    }
}

fn merged(mut base: Value, fields: Value) -> Value {
    base.as_object_mut().unwrap().extend(fields.as_object().cloned().unwrap_or_default());
    base
}

/// Runs `command` with `input` on its standard input.
pub fn feed(command: &mut Command, input: &[u8]) -> Output {
    // What any pipe can hold is there before the command starts, so that a starved test does not outlast a hook.
    let ((reader, mut writer), (ready, rest)) = (io::pipe().unwrap(), input.split_at(input.len().min(4096)));
    writer.write_all(ready).unwrap();
    let child = command.stdin(reader).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // The command need not read all of it, so our copy of the reading end must go.
    command.stdin(Stdio::null());
    writer.write_all(rest).ok();
    drop(writer);
    child.wait_with_output().unwrap()
}

/// Runs a hook, and checks that Claude would not have noticed it.
#[track_caller]
pub fn run_hook(command: &mut Command, payload: &[u8]) {
    let output = feed(command, payload);
    assert_eq!((output.status.code(), &output.stdout[..], &output.stderr[..]), (Some(0), &b""[..], &b""[..]));
}

/// Looks again and again until it sees what is wanted, and returns that.
#[track_caller]
pub fn wait_for<T: Debug>(mut look: impl FnMut() -> T, wanted: impl Fn(&T) -> bool) -> T {
    let began = Instant::now();
    loop {
        let seen = look();
        if wanted(&seen) {
            return seen;
        }
        assert!(began.elapsed() < TIMEOUT, "gave up waiting; last saw {seen:#?}");
        thread::sleep((began.elapsed() / 4).clamp(Duration::from_millis(2), Duration::from_millis(100)));
    }
}

#[track_caller]
pub fn wait_until(condition: impl FnMut() -> bool) {
    wait_for(condition, |held| *held);
}
