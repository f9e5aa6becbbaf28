//! The host serves an agent that it has never heard of. This one has no hooks and no call ids, and one server process
//! runs all its sessions. This test program runs the daemon itself, as a child in a throwaway home.

use crate::home::{Home, Running, TIMEOUT, wait_for, wait_until};
use andon::{
    agents::claude,
    daemon,
    host::{
        agent::{Agent, Agents, Task},
        ipc::{
            client,
            handle::{Gone, Handle},
            request,
        },
        os,
        sources::folders::Folders,
    },
    model::{
        dialect::{Dialect, Dialects, Signal},
        event::{Event, Origin},
        input::Input,
        state::State,
    },
};
use std::{env, fs, path::PathBuf, process::Stdio};

/// In a child, the part that it plays.
const ROLE: &str = "ROLE_OF_CHILD";

static DIALECT: Dialect = Dialect {
    name: "abacus",
    title: "Abacus",
    signal: |event| match event.name.as_str() {
        "busy" => Some(Signal::Prompted { by_user: true }),
        "asks" => Some(Signal::Asked(State::WaitingPermission)),
        "rests" => Some(Signal::TurnDone),
        _ => None,
    },
    ..Dialect::SILENT
};

const WITH_ABACUS: Agents =
    Agents { all: &[claude::host::AGENT, &Abacus], dialects: Dialects(&[&claude::DIALECT, &DIALECT]) };

struct Abacus;

impl Agent for Abacus {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn task(&self, daemon: Handle) -> Option<Task> {
        Some(Box::pin(follow_log(daemon)))
    }
}

/// Each line of the server's log is its pid, a session and a word.
async fn follow_log(daemon: Handle) -> Result<(), Gone> {
    let (mut folders, mut told) = (Folders::default(), 0);
    let account: PathBuf = daemon.paths.config_dir.join("abacus");
    folders.watch_files(vec![account.join("log")]);
    loop {
        for line in fs::read_to_string(account.join("log")).unwrap_or_default().lines().skip(told) {
            let [pid, session, word] = line.split(' ').collect::<Vec<_>>()[..] else { break };
            let origin = Origin {
                agent: DIALECT.name.into(),
                process: os::process::identify(pid.parse().unwrap()),
                root: Some(format!("/work/{session}")),
                account: account.to_str().map(String::from),
                ..Origin::default()
            };
            daemon
                .send(Input::Event(
                    Box::new(Event { session: session.into(), name: word.into(), ..Event::default() }),
                    origin,
                ))
                .await?;
            told += 1;
        }
        folders.changed().await;
    }
}

#[test]
fn an_agent_with_no_hooks_and_one_process_for_all_its_sessions() {
    match env::var(ROLE).as_deref() {
        Ok("daemon") => {
            return daemon::run(WITH_ABACUS.paths().unwrap(), WITH_ABACUS, daemon::Options::default()).unwrap();
        }
        Ok(_) => return std::io::stdin().lines().for_each(drop),
        Err(_) => {}
    }
    let home = Home::new();
    let start = |role| {
        let mut child = home.command(env::current_exe().unwrap());
        child.args(["--exact", "another_agent::an_agent_with_no_hooks_and_one_process_for_all_its_sessions"]);
        Running(child.env(ROLE, role).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap())
    };
    let (_daemon, server) = (start("daemon"), start("server"));
    wait_until(|| home.daemon().is_some());
    let expect = |wanted: &[(&str, State)]| {
        let view = || client::ask_running(&home.paths, &request::View { events: false }, TIMEOUT).unwrap();
        wait_for(view, |view| {
            view.sessions.iter().map(|session| (&*session.id, session.state)).eq(wanted.iter().copied())
        });
    };
    let (account, pid) = (home.paths.config_dir.join("abacus"), server.0.id());
    // The default agent would take this file for a session, if it were given another agent's directory to watch.
    home.write(account.join(format!("sessions/{pid}.json")), r#"{"sessionId":"decoy","status":"busy"}"#);
    let mut log = String::new();
    let mut say = |session, word| {
        log += &format!("{pid} {session} {word}\n");
        home.write(account.join("log.new"), &log);
        fs::rename(account.join("log.new"), account.join("log")).unwrap();
    };
    say("api", "busy");
    say("web", "busy");
    say("web", "asks");
    expect(&[("web", State::WaitingPermission), ("api", State::Running)]);
    say("api", "rests");
    expect(&[("web", State::WaitingPermission), ("api", State::WaitingInput)]);
    let heard_from = client::ask_running(&home.paths, &request::Usage, TIMEOUT).unwrap().accounts;
    assert_eq!(heard_from["abacus"].used, [account.to_str().unwrap()]);
    assert!(!heard_from["claude"].used.contains(&heard_from["abacus"].used[0]));
    drop(server);
    expect(&[]);
}

#[test]
fn a_hook_names_its_agent_and_an_unknown_name_is_ignored_in_silence() {
    let home = Home::new();
    for (session, arguments) in
        [("a", &["--agent", "nobody"][..]), ("b", &["--agent=nobody"]), ("c", &["--agent", "claude"])]
    {
        let payload = home.paths.config_dir.join("payload");
        home.write(
            &payload,
            format!(r#"{{"session_id":"{session}","cwd":"/work/{session}","hook_event_name":"UserPromptSubmit"}}"#),
        );
        let output = home.andon(&["hook"]).args(arguments).stdin(fs::File::open(payload).unwrap()).output().unwrap();
        assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
    }
    home.expect(&["c running"]);
}
