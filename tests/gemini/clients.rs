//! Sessions with no set-up, through the real binary: shells stand in for the clients, and the tests write their files.

use super::{NO_CALLS, header, note, prompt, reply};
use crate::{
    home::{Home, Running, wait_for},
    tmux::Tmux,
};
use andon::{
    daemon::restore,
    host::{clock, ipc::client, os},
    model::{
        event::{Event, Origin},
        input::Input,
    },
};
use serde_json::{Value, json};
use std::{
    fs,
    io::Write,
    os::unix::fs::symlink,
    path::PathBuf,
    process::{Command, Stdio},
};

/// A shell under the client's name, which waits for a line that never comes.
fn stand_in(home: &Home) -> Command {
    let (program, project) = (home.path().join("gemini"), home.path().join("api"));
    symlink("/bin/sh", &program).ok();
    fs::create_dir_all(&project).unwrap();
    let mut command = home.command(program);
    command.current_dir(project).args(["-c", "read line"]).stdin(Stdio::piped());
    command
}

/// With no terminal, a client is attended only if an editor drives it.
fn start(home: &Home) -> Running {
    Running(stand_in(home).args(["gemini", "--acp"]).spawn().unwrap())
}

struct ChatFile(PathBuf);

impl ChatFile {
    /// Does what a client does as it starts.
    fn open(home: &Home, session: &str) -> Self {
        let project = home.path().join("api").canonicalize().unwrap();
        home.write(".gemini/projects.json", json!({ "projects": { project.to_str().unwrap(): "api" } }).to_string());
        let lock = home.path().join(".gemini/projects.json.lock");
        fs::create_dir(&lock).and_then(|()| fs::remove_dir(&lock)).unwrap();
        // A process's start is known only to a tick of the clock.
        let at = clock::now() + std::time::Duration::from_millis(20);
        let file = home
            .write(format!(".gemini/tmp/api/chats/session-1-{session}.jsonl"), format!("{}\n", header(session, at)));
        wait_for(clock::now, |now| *now > at + std::time::Duration::from_millis(30));
        Self(file)
    }

    fn add(&self, line: Value) {
        fs::OpenOptions::new().append(true).open(&self.0).unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }
}

#[test]
fn two_clients_in_a_folder_are_followed_through_a_restart_and_with_no_daemon() {
    let home = Home::new();
    // The client is installed after the daemon has started.
    let _daemon = home.start_daemon(&[]);
    let (mut first, one) = (start(&home), ChatFile::open(&home, "one"));
    home.expect(&["api waiting_input"]);
    let (_second, two) = (start(&home), ChatFile::open(&home, "two"));
    let states = || {
        let mut states: Vec<_> = home
            .list()
            .iter()
            .map(|row| format!("{} {} {}", row["session_id"], row["state"], row["unseen"]).replace('"', ""))
            .collect();
        states.sort();
        states
    };
    one.add(prompt("Fix the build", clock::now()));
    two.add(prompt("Ask me", clock::now()));
    two.add(reply("r1", "", &["ask_user:scheduled"], clock::now()));
    wait_for(states, |states| states == &["one running false", "two waiting_question false"]);
    assert!(home.list().iter().any(|row| row["title"] == "Fix the build" && row["pid"] == first.0.id()));

    home.stop_daemon();
    one.add(reply("r2", "Fixed", NO_CALLS, clock::now()));
    two.add(note("info", "Request cancelled.", clock::now()));
    let folded = || {
        restore::folded_view(&home.paths)
            .sessions
            .iter()
            .filter(|session| session.state.name() == "waiting_input")
            .count()
    };
    wait_for(folded, |resting| *resting == 2);
    wait_for(states, |states| states == &["one waiting_input true", "two waiting_input false"]);
    home.stop_daemon();
    let events = || ["one", "two"].map(|id| restore::fold(&home.paths).event_count(id).unwrap());
    let told = events();
    assert_eq!(states(), ["one waiting_input true", "two waiting_input false"]);
    home.stop_daemon();
    assert_eq!(events(), told);
    first.kill();
    wait_for(states, |states| states == &["two waiting_input false"]);
}

#[test]
fn an_old_result_is_no_news_and_another_homes_client_is_not_ours() {
    let (home, other) = (Home::new(), Home::new());
    let _theirs = Running(stand_in(&home).env("GEMINI_CLI_HOME", other.path()).spawn().unwrap());
    let (job, chat) = (Running(stand_in(&home).args(["gemini", "-p"]).spawn().unwrap()), ChatFile::open(&home, "one"));
    chat.add(prompt("Go", clock::now()));
    chat.add(reply("r1", "Done", NO_CALLS, clock::now()));
    home.expect(&["api waiting_input"]);
    let row = &home.list()[0];
    assert_eq!((&row["pid"], &row["job"], &row["unseen"]), (&json!(job.0.id()), &json!(true), &json!(false)));
}

#[test]
fn what_a_client_writes_after_its_end_brings_no_session_back() {
    let home = Home::new();
    let (job, chat) = (Running(stand_in(&home).args(["gemini", "-p"]).spawn().unwrap()), ChatFile::open(&home, "one"));
    chat.add(prompt("Go", clock::now()));
    home.expect(&["api running"]);
    let end = Event { session: "one".into(), name: "SessionEnd".into(), ..Event::default() };
    let origin = Origin { agent: "gemini".into(), process: os::process::identify(job.0.id()), ..Origin::default() };
    client::tell(&home.paths, Input::Event(Box::new(end), origin)).unwrap();
    chat.add(reply("r1", "", &["read_file:executing"], clock::now()));
    // By the time that another client is found, that line has been read.
    let (_next, _chat) = (start(&home), ChatFile::open(&home, "two"));
    wait_for(|| home.list(), |rows| rows.iter().any(|row| row["session_id"] == "two"));
    assert_eq!((home.list().len(), crate::turns::command::turns(&home).len()), (1, 1));
}

#[test]
fn a_session_with_no_title_says_what_it_cannot_see_and_a_changed_format_is_not_shown() {
    let home = Home::new();
    let (_client, chat) = (start(&home), ChatFile::open(&home, "one"));
    chat.add(prompt("Go", clock::now()));
    chat.add(reply("r1", "", &["run_shell_command:scheduled"], clock::now()));
    wait_for(
        || Value::from(home.list()).to_string(),
        |listed| listed.contains("running") && listed.contains("andon setup"),
    );

    chat.add(json!({ "type": "gemini", "parts": [] }));
    home.expect(&[]);
    let doctor = home.andon(&["doctor", "--agent", "gemini"]).env("PATH", "").output().unwrap();
    assert!(String::from_utf8_lossy(&doctor.stdout).contains("changed shape"));
}

#[test]
#[ignore = "needs tmux"]
fn the_title_shows_a_dialog_and_its_answer() {
    let home = Home::new();
    let program = stand_in(&home).get_program().to_str().unwrap().to_owned();
    let project = home.path().join("api");
    let tmux =
        Tmux::start(&home, "tmux", (80, 24), &["-c", project.to_str().unwrap(), &program, "-c", "echo up; read line"]);
    tmux.expect(&["up"]);
    let chat = ChatFile::open(&home, "one");
    chat.add(prompt("Go", clock::now()));
    chat.add(reply("r1", "", &["run_shell_command:scheduled"], clock::now()));
    tmux.run(&["select-pane", "-T", "✋  Action Required (api)"]);
    // One look is enough, unless tmux is slow to answer.
    wait_for(|| restore::folded_view(&home.paths).sessions.iter().any(|session| session.needs_you), |needs| *needs);
    for (title, shown) in
        [("✋  Action Required (api)", "api waiting_permission"), ("✦  Working… (api)", "api running")]
    {
        tmux.run(&["select-pane", "-T", title]);
        home.expect(&[shown]);
    }
}

#[test]
fn a_client_keeps_its_session_when_one_that_started_with_it_exits() {
    let home = Home::new();
    let (mut first, _second) = (start(&home), start(&home));
    let (one, _two) = (ChatFile::open(&home, "one"), ChatFile::open(&home, "two"));
    one.add(prompt("Go", clock::now()));
    let ids = || home.list().iter().map(|row| row["session_id"].clone()).collect::<Vec<_>>();
    wait_for(ids, |ids| ids.len() == 2);
    first.kill();
    wait_for(ids, |ids| ids == &["two"]);
    home.stop_daemon();
    assert_eq!(ids(), ["two"]);
}

#[test]
fn only_the_ends_of_a_long_chat_are_read() {
    let home = Home::new();
    let (_client, chat) = (start(&home), ChatFile::open(&home, "one"));
    let fill = |count| (0..count).for_each(|_| chat.add(json!({ "$set": { "filler": "x".repeat(100_000) } })));
    chat.add(prompt("First", clock::now()));
    fill(5);
    chat.add(json!({ "$set": { "summary": "Middle" } }));
    fill(90);
    chat.add(prompt("Last", clock::now()));
    home.expect(&["api running"]);
    assert_eq!(home.list()[0]["title"], "First");
}
