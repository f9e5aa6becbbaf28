use super::block_on;
use andon::{
    agents::claude::host::process::{is_claude_client, nearest_client, tool_processes, wrote_session_file},
    host::{clock, os::process::*},
    model::process::Process,
};
use std::{
    io::{BufRead, BufReader},
    process::{Child, Command, Stdio},
    time::Duration,
};

/// A shell that has started, and lives until its input is closed.
struct Shell(Child);

impl Shell {
    fn idle() -> Self {
        Self::start(&mut Self::command())
    }

    fn command() -> Command {
        let (program, arguments) = if cfg!(windows) {
            ("cmd.exe", ["/k", "echo ready"])
        } else {
            ("/bin/sh", ["-c", "echo ready; read line"])
        };
        let mut command = Command::new(program);
        command.args(arguments);
        command
    }

    /// Returns once the command has printed a line.
    fn start(command: &mut Command) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        Self(child)
    }

    fn process(&self) -> Process {
        identify(self.0.id()).unwrap()
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

#[test]
fn an_exit_is_noticed_before_the_process_is_reaped() {
    let mut shell = Shell::idle();
    let process = shell.process();
    assert!(is_alive(process));
    block_on(async {
        let mut exit = std::pin::pin!(exited(process));
        assert!(tokio::time::timeout(Duration::from_millis(20), &mut exit).await.is_err());
        shell.0.kill().unwrap();
        exit.await;
    });
    assert_eq!(identify(process.pid), None);
    assert!(!is_alive(process));
}

#[test]
fn a_process_is_found_by_name_with_its_directory_and_only_the_chosen_variables() {
    let folder = tempfile::tempdir().unwrap();
    let variables = [("CHOSEN", "a=b"), ("EMPTY", ""), ("TOKEN", "private"), ("TMUX_PANE", "%7")];
    let shell = Shell::start(Shell::command().current_dir(&folder).envs(variables));
    let pid = shell.0.id();
    assert!(search::named(|name| matches!(name, "sh" | "bash" | "cmd")).contains(&shell.process()));
    assert!(!search::named(|name| name == "node").contains(&shell.process()));
    assert!(search::children(std::process::id()).contains(&pid));
    assert_eq!(search::directory(pid).unwrap().canonicalize().unwrap(), folder.path().canonicalize().unwrap());
    // macOS hides the variables of its own shells.
    if !cfg!(target_os = "macos") {
        let read = search::Variables::of(pid, &["CHOSEN", "EMPTY"]);
        assert_eq!(["CHOSEN", "EMPTY", "TOKEN"].map(|name| read.get(name)), [Some("a=b"), None, None]);
        assert_eq!(andon::host::terminals::pane_of(pid).unwrap().id.as_str(), "%7");
    }
}

#[test]
fn an_earlier_owner_of_a_live_pid_has_exited() {
    let us = identify(std::process::id()).unwrap();
    let earlier = Process { start: us.start - 1, ..us };
    assert!(!is_alive(earlier));
    block_on(exited(earlier));
}

#[test]
fn pids_that_no_process_has_are_harmless() {
    for pid in [0, 0x7fff_fff0, u32::MAX] {
        assert_eq!(identify(pid), None);
        assert_eq!(nearest_client(pid), None);
        assert_eq!(tool_processes(Process { pid, start: 0 }), []);
        block_on(exited(Process { pid, start: 0 }));
    }
}

#[test]
fn an_unreadable_proc_start_falls_back_on_started_at() {
    let shell = Shell::idle();
    let (now, yesterday) = (clock::now(), clock::now() - Duration::from_hours(24));
    for proc_start in [None, Some("ven.  1 janv. 04:45:23 2027"), Some("639343179230000000"), Some("")] {
        assert!(wrote_session_file(shell.process(), proc_start, Some(now)));
        assert!(wrote_session_file(shell.process(), proc_start, None));
        assert!(!wrote_session_file(shell.process(), proc_start, Some(yesterday)));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn proc_start_is_the_22nd_field_whatever_the_programs_name() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("a) Z 1 (b");
    std::os::unix::fs::symlink("/bin/sh", &program).unwrap();
    let shell = Shell::start(Command::new(program).args(["-c", "echo; read line"]));
    let stat = std::fs::read_to_string(format!("/proc/{}/stat", shell.0.id())).unwrap();
    let field = stat.split(' ').nth(21 + 3).unwrap();
    assert!(wrote_session_file(shell.process(), Some(field), Some(clock::now() - Duration::from_hours(24))));
    assert!(!wrote_session_file(shell.process(), Some("1"), Some(clock::now())));
}

#[test]
fn a_shell_is_neither_a_client_nor_a_tool() {
    let shell = Shell::idle();
    assert!(!is_claude_client(shell.0.id()));
    assert!(!tool_processes(identify(std::process::id()).unwrap()).contains(&shell.process()));
}

#[cfg(windows)]
#[test]
fn claude_exe_is_a_client() {
    let folder = tempfile::tempdir().unwrap();
    let program = folder.path().join("Claude Code").join("claude.exe");
    std::fs::create_dir(program.parent().unwrap()).unwrap();
    std::fs::copy(std::env::var_os("COMSPEC").unwrap(), &program).unwrap();
    let client = Shell::start(Command::new(program).args(["/k", "echo ready"]));
    assert_eq!(nearest_client(client.0.id()), Some(client.process()));
}

#[cfg(unix)]
mod unix {
    use super::*;
    use std::os::unix::process::CommandExt;

    const WAIT: &str = "echo; read line";

    #[test]
    fn a_client_is_known_by_its_command() {
        let folder = tempfile::tempdir().unwrap();
        for (program, script, is_client) in [
            ("claude", "any", true),
            ("/home/me/.local/share/claude/versions/2.1.358", "any", true),
            ("/usr/bin/node", "node_modules/@anthropic-ai/claude-code/cli.js", true),
            ("node", "bin/claude", true),
            ("node", "claude-code/server.js", false),
            ("curl", "claude", false),
            ("sshd: claude [priv]", "any", false),
        ] {
            let script = folder.path().join(script);
            std::fs::create_dir_all(script.parent().unwrap()).unwrap();
            std::fs::write(&script, WAIT).unwrap();
            let shell = Shell::start(Command::new("/bin/bash").arg0(program).arg(&script));
            assert_eq!(is_claude_client(shell.0.id()), is_client, "{program} {script:?}");
        }
    }

    #[test]
    fn a_hook_under_a_shell_finds_its_client() {
        let script = r#"sh -c 'echo $$ >pid; echo; read line'; exit"#;
        let folder = tempfile::tempdir().unwrap();
        let client = Shell::start(Command::new("/bin/bash").arg0("claude").args(["-c", script]).current_dir(&folder));
        let hook = std::fs::read_to_string(folder.path().join("pid")).unwrap().trim().parse().unwrap();
        assert_eq!(nearest_client(hook), Some(client.process()));
    }

    #[test]
    fn only_the_shell_that_sources_a_snapshot_is_a_tool() {
        let run = |script: &str| Shell::start(Command::new("/bin/bash").args(["-c", &format!("{script}; {WAIT}")]));
        let tool = run("source /absent/shell-snapshots/snapshot-bash-1.sh 2>/dev/null");
        let _snapshot_writer = run("SNAPSHOT_FILE=/absent/shell-snapshots/snapshot-bash-1.sh");
        let _hook = run("source /absent/.env 2>/dev/null");
        let _mcp_server = Shell::start(Command::new("/bin/sh").args(["-c", WAIT]).env("AI_AGENT", "claude-code_agent"));
        assert_eq!(tool_processes(identify(std::process::id()).unwrap()), [tool.process()]);
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_tool_with_no_snapshot_is_known_by_its_mark() {
        for (mark, tools) in [("claude-code_2-1-358_agent", 1), ("claude-code_2-1-358_harness", 0)] {
            let script = format!("AI_AGENT={mark} setsid sh -c '{WAIT}'; exit");
            let client = Shell::start(Command::new("/bin/sh").args(["-c", &script]));
            assert_eq!(tool_processes(client.process()).len(), tools, "{mark}");
        }
    }
}
