//! The real binary, beside shells that go by Codex's name, hold its locks and run its hooks.

use super::{event, limits, meta};
use crate::{
    home::{Home, Running, program, wait_for, wait_until},
    tmux::Tmux,
};
use andon::{
    agents::{self, codex},
    host::{agent::Lookout, clock},
    model::{monitor::Monitor, usage::timestamp},
};
use serde_json::{Value, json};
use std::{fs, io::Write, os::unix::fs::symlink, path::PathBuf, process::Stdio, time::Duration};

/// Makes the program, and a script for each subcommand that does whatever it is sent.
fn install(home: &Home) -> PathBuf {
    for subcommand in ["app-server", "exec", "resume"] {
        home.write(format!("api/{subcommand}"), "while read -r line; do eval \"$line\"; done");
    }
    fs::create_dir_all(home.path().join(".codex/thread-writer-locks")).unwrap();
    let codex = home.path().join("codex");
    symlink("/bin/sh", &codex).ok();
    codex
}

struct Codex<'a>(&'a Home, Running);

impl<'a> Codex<'a> {
    fn start(home: &'a Home, arguments: &[&str]) -> Self {
        let mut command = home.command(install(home));
        Self(
            home,
            Running(
                command.args(arguments).current_dir(home.path().join("api")).stdin(Stdio::piped()).spawn().unwrap(),
            ),
        )
    }

    /// Returns once it is done.
    fn run(&mut self, command: &str) {
        let done = self.0.write("pending", "");
        writeln!(self.1.0.stdin.as_ref().unwrap(), "{command}; rm ~/pending").unwrap();
        wait_until(|| !done.exists());
    }

    fn load(&mut self, descriptor: u8, thread: &str) {
        self.run(&format!("exec {descriptor}> ~/.codex/thread-writer-locks/{thread}.lock"));
    }

    fn hook(&mut self, thread: &str, name: &str) {
        let input = json!({ "command": "make" });
        let payload = json!({ "session_id": thread, "hook_event_name": name, "cwd": self.0.path().join("api"), "tool_name": "Bash", "tool_input": input });
        self.0.write("payload", payload.to_string());
        self.run(&format!("TMUX_PANE=%9 '{}' hook --agent codex < ~/payload", program()));
    }
}

fn append(home: &Home, thread: &str, line: &str) {
    let day = timestamp(clock::now()).to_string()[..10].replace('-', "/");
    let days = fs::read_to_string(home.path().join("day")).unwrap_or(day);
    home.write("day", &days);
    let path = home.path().join(format!(".codex/sessions/{days}/rollout-{thread}.jsonl"));
    if !path.exists() {
        home.write(&path, meta(clock::now(), thread, home.path().join("api").to_str().unwrap()) + "\n");
    }
    writeln!(fs::OpenOptions::new().append(true).open(path).unwrap(), "{line}").unwrap();
}

fn tell(home: &Home, thread: &str, payload: Value) {
    append(home, thread, &event(clock::now(), &payload));
}

#[test]
fn a_session_is_followed_with_no_set_up_across_a_restart() {
    let home = Home::new();
    home.expect(&[]);
    let mut codex = Codex::start(&home, &["resume"]);
    home.write(".codex/thread-writer-locks/left-by-a-crash.lock", "");
    codex.load(3, "a");
    home.expect(&["api waiting_input"]);
    home.write(".codex/session_index.jsonl", "{\"id\":\"a\",\"thread_name\":\"Mend it\"}\n");
    tell(&home, "a", json!({ "type": "task_started" }));
    home.expect(&["api running"]);
    let session = home.list().remove(0);
    assert_eq!([&session["agent"], &session["session_id"]], ["codex", "a"]);
    assert!(session["detail"].as_str().unwrap().contains("run `andon setup`"), "{session}");

    // The turn's start is far from the end of the file by the time that the next daemon looks.
    home.stop_daemon();
    (0..40).for_each(|_| tell(&home, "a", json!({ "type": "novelty", "data": "x".repeat(10_000) })));
    home.expect(&["api running"]);
    append(&home, "a", &limits(clock::now(), 100.0, 4.0));
    tell(&home, "a", json!({ "type": "task_complete", "error": { "codex_error_info": "usage_limit_exceeded" } }));
    home.expect(&["api paused"]);
    assert!(!home.list()[0]["resets_at"].is_null());
    codex.1.kill();
    home.expect(&[]);
}

#[test]
fn another_directorys_codex_is_not_shown_and_exec_is_a_job() {
    let (home, other) = (Home::new(), Home::new());
    let mut job = Codex::start(&other, &["exec"]);
    job.load(3, "a");
    tell(&other, "a", json!({ "type": "task_started" }));
    install(&home);
    home.write(".codex/thread-writer-locks/a.lock", "");
    other.expect(&["api running"]);
    assert_eq!(home.list(), [Value::Null; 0]);
    fs::remove_file(other.path().join(".codex/thread-writer-locks/a.lock")).unwrap();
    other.expect(&[]);
}

#[test]
fn a_job_has_its_own_outcome_though_it_has_gone_before_the_daemon_looks() {
    let home = Home::new();
    let daemon = home.start_daemon(&[]);
    let mut outcomes = Vec::new();
    for (thread, error, outcome) in
        [("a", Value::Null, "api done"), ("b", json!({ "message": "Bad request" }), "api failed")]
    {
        let mut job = Codex::start(&home, &["exec"]);
        job.load(3, thread);
        tell(&home, thread, json!({ "type": "task_started" }));
        home.expect(&["api running"]);
        daemon.suspend();
        tell(&home, thread, json!({ "type": "task_complete", "last_agent_message": "Done", "error": error }));
        job.1.kill();
        daemon.signal(rustix::process::Signal::CONT);
        home.expect(&[]);
        outcomes.push(outcome);
        assert_eq!(crate::turns::command::turns(&home), outcomes);
    }
}

#[test]
fn a_request_in_the_server_has_no_pane_and_ends_when_its_command_starts() {
    let home = Home::new();
    let mut server = Codex::start(&home, &["app-server", "--managed-daemon"]);
    server.load(3, "a");
    tell(&home, "a", json!({ "type": "task_started" }));
    home.expect(&["api running"]);
    server.hook("a", "PreToolUse");
    server.hook("a", "PermissionRequest");
    home.expect(&["api waiting_permission"]);
    assert!(!home.list()[0].to_string().contains("%9"));
    assert!(home.fails(&["next"]).contains("`codex resume` opens it"));
    // The command ends with the server.
    server.run("{ CODEX_THREAD_ID=a /bin/sh -c 'while kill -0 $PPID 2>&-; do sleep 0.1; done' & }");
    home.expect(&["api running"]);
}

#[test]
fn hooks_alone_are_enough_where_there_are_no_locks() {
    let home = Home::new();
    let mut codex = Codex::start(&home, &["resume"]);
    for (hook, state) in
        [("UserPromptSubmit", "running"), ("PermissionRequest", "waiting_permission"), ("Interrupt", "waiting_input")]
    {
        codex.hook("a", hook);
        home.expect(&[&format!("api {state}")]);
    }
    assert!(home.list()[0].to_string().contains("%9"));
    codex.hook("a", "SessionEnd");
    home.expect(&[]);
}

#[test]
#[ignore = "needs tmux"]
fn a_title_shows_which_of_two_terminals_has_a_dialog() {
    let home = Home::new();
    let mut server = Codex::start(&home, &["app-server", "--managed-daemon"]);
    let terminal = format!("cd api && exec '{}' resume", install(&home).display());
    let tmux = Tmux::start(&home, "server", (80, 24), &[&terminal]);
    tmux.run(&["new-window", &terminal]);
    wait_for(|| tmux.run(&["list-panes", "-a", "-F", "#{pane_current_command}"]), |shown| shown == "codex\ncodex");
    home.write(
        ".codex/session_index.jsonl",
        "{\"id\":\"a\",\"thread_name\":\"One\"}\n{\"id\":\"b\",\"thread_name\":\"Two\"}\n",
    );
    tmux.run(&["select-pane", "-t", "%0", "-T", "⠋ Two | api"]);
    tmux.run(&["select-pane", "-t", "%1", "-T", "⠋ One | api"]);
    for (descriptor, thread) in [(3, "a"), (4, "b")] {
        server.load(descriptor, thread);
        tell(&home, thread, json!({ "type": "task_started" }));
    }
    let shown = || {
        home.list()
            .iter()
            .map(|it| format!("{} {} {}", it["session_id"], it["state"], it["pane_id"]))
            .collect::<Vec<_>>()
    };
    wait_for(shown, |shown| shown.len() == 2);
    tmux.run(&["select-pane", "-t", "%1", "-T", "[ ! ] Action Required | One | api"]);
    wait_for(shown, |shown| shown == &[r#""a" "waiting_permission" "%1""#, r#""b" "running" "%0""#]);
}

/// Looks as if it were `later` than it is. Returns the sessions' states, and when the lookout would look again.
fn look(lookout: &mut dyn Lookout, monitor: &mut Monitor, later: Duration) -> (Vec<&'static str>, Option<Duration>) {
    let now = clock::now() + later;
    let sighting = lookout.look(monitor.known(&codex::DIALECT), now);
    sighting.inputs.iter().for_each(|input| drop(monitor.handle(now, input)));
    (monitor.view().iter().map(|session| session.state.name()).collect(), sighting.again_in)
}

#[test]
#[cfg(target_os = "linux")]
fn a_thread_with_no_terminal_is_polled_less_the_longer_it_rests() {
    let home = Home::new();
    let mut server = Codex::start(&home, &["app-server", "--managed-daemon"]);
    server.load(3, "a");
    tell(&home, "a", json!({ "type": "task_started" }));
    let (mut lookout, mut monitor) =
        (codex::host::AGENT.lookout(&home.paths).unwrap(), Monitor::new(agents::settings()));
    for (later, interval) in [(5, 1), (3600, 30)] {
        let (_, again_in) = look(&mut *lookout, &mut monitor, Duration::from_secs(later));
        assert_eq!(again_in, Some(Duration::from_secs(interval)));
    }
}

#[test]
fn a_turn_that_died_is_not_at_work_when_an_older_process_takes_its_lock() {
    let home = Home::new();
    let (mut older, mut crashing) = (Codex::start(&home, &["resume"]), Codex::start(&home, &["resume"]));
    crashing.load(3, "a");
    tell(&home, "a", json!({ "type": "task_started" }));
    let fresh = || codex::host::AGENT.lookout(&home.paths).unwrap();
    let (mut lookout, mut monitor) = (fresh(), Monitor::new(agents::settings()));
    let mut states = |lookout: &mut dyn Lookout, later| look(lookout, &mut monitor, Duration::from_secs(later)).0;
    assert_eq!(states(&mut *lookout, 0), ["running"]);
    crashing.1.kill();
    states(&mut *lookout, 1);
    older.run("exec 3>> ~/.codex/thread-writer-locks/a.lock");
    assert_eq!(states(&mut *lookout, 5), ["waiting_input"]);
    assert_eq!(states(&mut *fresh(), 6), ["waiting_input"]);
}
