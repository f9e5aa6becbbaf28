//! Clients that run Claude Code's hooks, with or without their arguments, and people who run a bare `andon`.

use crate::home::{Home, Running, run_hook};
use serde_json::{Value, json};
use std::{fs::File, io::Read, process::Stdio};

const LIST: &str = "No active sessions\n";

fn payloads() -> [Value; 4] {
    [
        json!({ "hook_event_name": "preToolUse", "session_id": "c", "cursor_version": "3.0", "tool_name": "Shell" }),
        json!({ "hook_event_name": "BeforeTool", "session_id": "g", "cwd": "/g", "timestamp": "2027-01-02T10:00:00Z" }),
        json!({ "hook_event_name": "Stop", "session_id": "q", "cwd": "/q", "timestamp": "2027-01-02T10:00:00Z" }),
        json!({ "sessionId": "p", "cwd": "/p", "toolName": "bash", "timestamp": 1_798_884_000_000_u64 }),
    ]
}

/// What a bare `andon` prints, with this input and perhaps with a hook's environment.
fn bare(home: &Home, input: impl Into<Stdio>, as_hook: bool) -> String {
    let mut command = home.andon(&[]);
    command.envs(as_hook.then_some(("CLAUDE_PROJECT_DIR", home.path())));
    let mut andon = Running(command.stdin(input).stdout(Stdio::piped()).spawn().unwrap());
    assert!(andon.wait_for_exit().success());
    let mut printed = String::new();
    andon.0.stdout.take().unwrap().read_to_string(&mut printed).unwrap();
    printed
}

#[test]
fn given_a_payload_a_bare_andon_is_silent_and_starts_nothing() {
    let home = Home::new();
    let huge = json!({ "tool_response": "é".repeat(2 << 20) });
    for payload in payloads().into_iter().chain([huge]) {
        for text in [payload.to_string(), format!("\u{feff} {payload:#}\r\n")] {
            let mut command = home.andon(&[]);
            // macOS can't show what a pipe holds.
            command.envs(cfg!(target_os = "macos").then_some(("CLAUDE_PROJECT_DIR", home.path())));
            run_hook(&mut command, text.as_bytes());
            assert_eq!(bare(&home, File::open(home.write("payload", text)).unwrap(), false), "");
        }
    }
    assert!(!home.paths.state_dir.exists());
}

#[test]
fn an_idle_pipe_gets_the_list_unless_it_is_a_hooks() {
    let home = Home::new();
    for (as_hook, printed) in [(false, LIST), (true, "")] {
        let (reader, _open) = std::io::pipe().unwrap();
        assert_eq!(bare(&home, reader, as_hook), printed);
    }
    // The user's own hook script has read the payload by the time it runs `andon`.
    let (ended, _) = std::io::pipe().unwrap();
    assert_eq!(bare(&home, ended, true), LIST);
    assert_eq!(bare(&home, Stdio::null(), true), LIST);
}

#[test]
fn another_clients_event_is_no_session_of_claudes() {
    let home = Home::new();
    let api = home.client("api");
    api.hook("PermissionRequest", json!({ "tool_name": "Bash", "tool_input": { "timestamp": 1 } }));
    for payload in payloads().map(|payload| payload.to_string()) {
        run_hook(&mut home.andon(&["hook"]), payload.as_bytes());
        // As when Claude started that client, which inherited its variables.
        run_hook(&mut api.hook_command(), payload.as_bytes());
    }
    home.expect(&["api waiting_permission"]);

    let dated = json!({ "hook_event_name": "Stop", "session_id": "s", "cwd": "/web", "timestamp": 1 });
    run_hook(home.andon(&["hook"]).env("CLAUDE_PID", std::process::id().to_string()), dated.to_string().as_bytes());
    home.expect(&["api waiting_permission", "web waiting_input"]);
}

#[cfg(unix)]
mod unix {
    use super::*;
    use crate::home::{ANDON, feed};
    use std::{
        io::Write,
        os::{fd::OwnedFd, unix::net::UnixStream},
    };

    #[test]
    fn a_payload_on_a_socket_that_stays_open_is_taken() {
        let (home, (mut ours, theirs)) = (Home::new(), UnixStream::pair().unwrap());
        write!(ours, "{}", payloads()[0]).unwrap();
        assert_eq!(bare(&home, OwnedFd::from(theirs), false), "");
    }

    #[test]
    fn a_payload_that_comes_late_and_in_pieces_is_taken() {
        let script = r#"(sleep 0.3; printf '{"hook_eve'; sleep 0.1; printf 'nt_name": "Stop"}') | "$0""#;
        let home = Home::new();
        let mut shell = home.command("/bin/sh");
        shell.envs(cfg!(target_os = "macos").then_some(("CLAUDE_PROJECT_DIR", home.path())));
        run_hook(shell.args(["-c", script, ANDON]), b"");
    }

    #[test]
    fn in_a_script_it_lists_and_leaves_the_input_to_its_next_reader() {
        let home = Home::new();
        let in_loop = r#"while read -r line; do "$ANDON"; echo "$line"; done"#;
        for (command, input, printed) in [
            ("bash", "\"$ANDON\"\n{ echo after; }\n", format!("{LIST}after\n")),
            (in_loop, "a\nb\n", format!("{LIST}a\n{LIST}b\n")),
            (r#""$ANDON"; cat"#, "{\"a\":1}\n{\"a\":2}\n", format!("{LIST}{{\"a\":1}}\n{{\"a\":2}}\n")),
            (r#""$ANDON" <&-"#, "", LIST.into()),
        ] {
            let mut shell = home.command("/bin/sh");
            shell.args(["-c", command]).env("ANDON", ANDON);
            let (mut ours, theirs) = UnixStream::pair().unwrap();
            ours.write_all(input.as_bytes()).and_then(|()| ours.shutdown(std::net::Shutdown::Write)).unwrap();
            for output in [
                feed(&mut shell, input.as_bytes()),
                shell.stdin(File::open(home.write("input", input)).unwrap()).output().unwrap(),
                shell.stdin(OwnedFd::from(theirs)).output().unwrap(),
            ] {
                assert_eq!(String::from_utf8(output.stdout).unwrap(), printed, "{command}");
            }
        }
    }
}
