//! A private X11 desktop inside a test's home: Xvfb, which asks for a key, with Openbox and a session bus.
//! It needs the packages `xvfb`, `openbox`, `xdotool`, `xterm` and `dbus-daemon`.

use crate::home::{Home, Running, program, run_hook, wait_for, wait_until};
use rustix::process::Signal;
use serde_json::{Value, json};
use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::PermissionsExt,
    process::{Command, Stdio},
};

/// No service is started on demand, so none can outlive the test.
const BUS_CONFIG: &str = r#"<busconfig><type>session</type><listen>unix:path=SOCKET</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy></busconfig>"#;

/// An X authority file with one key, for any host and display.
const AUTHORITY: &[u8] = b"\xff\xff\0\0\0\0\0\x12MIT-MAGIC-COOKIE-1\0\x10sixteen byte key";

pub struct Screen<'a> {
    home: &'a Home,
    /// What a program needs in order to run on it.
    pub variables: Vec<(&'static str, String)>,
    /// The X server comes first.
    servers: Vec<Running>,
}

impl<'a> Screen<'a> {
    pub fn start(home: &'a Home) -> Self {
        let runtime = home.write("run/key", AUTHORITY).parent().unwrap().to_str().unwrap().to_owned();
        fs::set_permissions(&runtime, fs::Permissions::from_mode(0o700)).unwrap();
        let key = format!("{runtime}/key");
        let options = ["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", "800x600x24", "-auth", &key];
        let (x, display) = first_line_of(home.command("Xvfb").args(options));
        let config = home.write("run/bus.conf", BUS_CONFIG.replace("SOCKET", &format!("{runtime}/bus")));
        let (bus, address) =
            first_line_of(home.command("dbus-daemon").args(["--print-address", "--config-file"]).arg(config));
        let variables = vec![
            ("DISPLAY", format!(":{display}")),
            ("XAUTHORITY", key),
            ("DBUS_SESSION_BUS_ADDRESS", address),
            ("XDG_RUNTIME_DIR", runtime),
            ("LIBGL_ALWAYS_SOFTWARE", "1".into()),
            ("MESA_SHADER_CACHE_DISABLE", "true".into()),
            ("NO_AT_BRIDGE", "1".into()),
        ];
        let mut screen = Self { home, variables, servers: vec![x, bus] };
        screen.servers.push(screen.spawn("openbox", &["--startup", "touch run/managed"]));
        wait_until(|| home.path().join("run/managed").exists());
        screen
    }

    /// Any program, on this desktop.
    pub fn command(&self, program: &str) -> Command {
        let mut command = self.home.command(program);
        command.envs(self.variables.clone());
        command
    }

    pub fn spawn(&self, program: &str, arguments: &[&str]) -> Running {
        Running(self.command(program).args(arguments).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap())
    }

    /// Starts a program, and returns once a new window has the focus, with that window's id.
    #[track_caller]
    pub fn open(&self, program: &str, arguments: &[&str]) -> (Running, String) {
        let (before, process) = (self.active(), self.spawn(program, arguments));
        (process, wait_for(|| self.active(), |active| !active.is_empty() && *active != before))
    }

    /// An xterm that runs `command`.
    #[track_caller]
    pub fn xterm(&self, command: &[&str]) -> (Running, String) {
        self.open("xterm", &[&["-e"], command].concat())
    }

    /// What `xdotool` prints.
    pub fn xdotool(&self, arguments: &[&str]) -> String {
        String::from_utf8(self.command("xdotool").args(arguments).output().unwrap().stdout).unwrap().trim().into()
    }

    /// The id of the window that has the focus. Empty if none has.
    pub fn active(&self) -> String {
        self.xdotool(&["getactivewindow"])
    }

    /// Does `work` while the X server is stopped.
    pub fn while_frozen<T>(&self, work: impl FnOnce() -> T) -> T {
        self.servers[0].suspend();
        let result = work();
        self.servers[0].signal(Signal::CONT);
        result
    }

    /// Goes to a window, as the user would.
    #[track_caller]
    pub fn activate(&self, window: &str) {
        self.xdotool(&["windowactivate", window]);
        wait_for(|| self.active(), |active| active == window);
    }
}

impl Drop for Screen<'_> {
    fn drop(&mut self) {
        // Killed outright, it would leave its socket behind.
        self.servers[0].signal(Signal::TERM);
        self.servers[0].signal(Signal::CONT);
        self.servers[0].0.wait().ok();
    }
}

fn first_line_of(command: &mut Command) -> (Running, String) {
    let mut process = Running(command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
    let mut line = String::new();
    BufReader::new(process.0.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    (process, line.trim().into())
}

/// The path of a program that stands in for an agent in a real terminal. `agent NAME` finishes a turn of the session
/// `NAME-id`, calls its window `NAME`, writes its pid to `~/NAME.pid`, and then adds what is typed to `~/NAME.typed`.
pub fn agent(home: &Home) -> String {
    let script = format!(
        r#"#!/bin/sh
# Alacritty puts the account's real home back.
export HOME='{}'
printf '\033]2;%s\007' "$1"
CLAUDE_PID=$$ '{}' hook <<END
{{"session_id": "$1-id", "cwd": "$HOME/$1", "hook_event_name": "Stop"}}
END
echo $$ > "$HOME/$1.pid"
exec cat >> "$HOME/$1.typed"
"#,
        home.path().display(),
        program()
    );
    let path = home.write("agent", script);
    fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    path.to_str().unwrap().into()
}

/// An event of the [`agent`] of this name.
pub fn agent_hook(home: &Home, name: &str, event: &str, mut fields: Value) {
    (fields["session_id"], fields["hook_event_name"]) = (format!("{name}-id").into(), event.into());
    fields["cwd"] = json!(home.path().join(name));
    let pid = await_agent(home, name).to_string();
    run_hook(home.andon(&["hook"]).env("CLAUDE_PID", pid), fields.to_string().as_bytes());
}

/// Has the [`agent`] of this name finish another turn.
pub fn agent_turn(home: &Home, name: &str) {
    agent_hook(home, name, "UserPromptSubmit", json!({ "prompt": "go" }));
    agent_hook(home, name, "Stop", json!({}));
}

/// Waits until the [`agent`] of this name is listed, and returns its pid.
#[track_caller]
pub fn await_agent(home: &Home, name: &str) -> u32 {
    wait_until(|| home.list().iter().any(|session| session["label"] == name));
    wait_for(|| home.read(format!("{name}.pid")).trim().parse(), Result::is_ok).unwrap()
}
