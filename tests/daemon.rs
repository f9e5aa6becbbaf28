//! The daemon, its sources and its journal, through the real binary.

use crate::home::{ANDON, Home, TIMEOUT, run_hook, wait_for, wait_until};
use andon::{
    agents::{self, claude::host::scenario::GRAMMAR},
    host::{
        clock,
        ipc::{request, wire::Build},
        os, scenario,
        store::{
            inbox::{Inbox, Stamp},
            journal::{self, Journal},
        },
    },
    model::input::Input,
};
use rusqlite::Connection;
use serde_json::{Value, json};
use std::{
    fs,
    io::{BufRead, BufReader, Write},
    time::Duration,
};

#[test]
fn a_session_is_followed_from_its_start_to_its_process_exit() {
    let home = Home::new();
    let mut api = home.client("api");
    api.hook("SessionStart", json!({ "source": "startup" }));
    home.expect(&["api waiting_input"]);
    api.hook("PermissionRequest", json!({ "tool_name": "Bash", "tool_input": { "command": "cargo publish" } }));
    api.file(json!({ "status": "waiting", "waitingFor": "permission prompt" }));
    home.expect(&["api waiting_permission"]);
    assert_eq!(home.list()[0]["detail"], "Bash: cargo publish");
    api.file(json!({ "status": "busy" }));
    home.expect(&["api running"]);
    api.process.kill();
    home.expect(&[]);
}

#[test]
fn sessions_show_before_any_set_up_and_stale_files_do_not() {
    let home = Home::new();
    let (api, mut killed, reused) = (home.client("api"), home.client("killed"), home.client("reused"));
    api.file(json!({ "status": "busy", "statusUpdatedAt": clock::now().0 - 90_000, "name": "api-3f", "nameSource": "derived" }));
    killed.file(json!({ "status": "waiting", "waitingFor": "permission prompt" }));
    killed.process.kill();
    reused.file(json!({ "status": "busy", "startedAt": 1_000_000 }));
    home.write(".claude/sessions/1.key", "secret");
    let list = home.list();
    assert_eq!((list.len(), &list[0]["label"], &list[0]["state"]), (1, &json!("api"), &json!("running")));
    assert!(list[0]["work_seconds"].as_u64().unwrap() >= 89);
}

#[test]
fn the_sessions_folder_may_come_late_go_and_hold_half_a_file() {
    let home = Home::new();
    let api = home.client("api");
    fs::remove_dir(&home.claude_dir).unwrap();
    home.expect(&[]);
    api.file(json!({ "status": "busy" }));
    home.expect(&["api running"]);
    fs::write(api.file_path(), r#"{"pid":"#).unwrap();
    home.expect(&["api running"]);
    fs::remove_dir_all(home.claude_dir.join("sessions")).unwrap();
    home.expect(&[]);
    api.file(json!({ "status": "idle", "name": "Release", "nameSource": "user" }));
    home.expect(&["Release waiting_input"]);
}

#[test]
fn hooks_decide_alone_once_a_file_has_stayed_garbage() {
    let home = Home::new();
    let api = home.client("api");
    api.file(json!({ "status": "busy" }));
    api.hook("UserPromptSubmit", json!({}));
    home.expect(&["api running"]);
    fs::write(api.file_path(), "garbage").unwrap();
    fs::File::options().write(true).open(api.file_path()).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    api.hook("Stop", json!({}));
    home.expect(&["api waiting_input"]);
}

#[test]
fn other_accounts_are_watched_once_listed_or_heard_from() {
    let home = Home::new();
    home.configure("claude_dirs = ['~/work']");
    let (api, web) = (home.client("api"), home.client("web"));
    let file = |account: &str, client: &crate::home::Client, status: &str| {
        let file =
            json!({ "sessionId": client.session, "cwd": client.root, "status": status, "waitingFor": "input needed" });
        home.write(format!("{account}/sessions/{}.json", client.pid()), file.to_string());
    };
    file("work", &api, "busy");
    home.expect(&["api running"]);
    run_hook(
        web.hook_command().env("CLAUDE_CONFIG_DIR", home.path().join("side")),
        web.payload("SessionStart", json!({})).as_bytes(),
    );
    file("side", &web, "waiting");
    home.expect(&["web waiting_question", "api running"]);
}

#[test]
fn a_command_shows_its_own_account_whoever_started_the_daemon() {
    let home = Home::new();
    let api = home.client("api");
    home.expect(&[]);
    let file = json!({ "sessionId": api.session, "cwd": api.root, "status": "idle" });
    home.write(format!("work/sessions/{}.json", api.pid()), file.to_string());
    let listed = home.andon(&["list"]).env("CLAUDE_CONFIG_DIR", home.path().join("work")).output().unwrap();
    assert!(String::from_utf8(listed.stdout).unwrap().contains("api"));
}

#[test]
fn every_account_that_the_inbox_names_is_watched() {
    let home = Home::new();
    let (api, other) = (home.client("api"), home.path().join("other"));
    let file = json!({ "sessionId": api.session, "cwd": api.root, "status": "waiting" });
    home.write(other.join(format!("sessions/{}.json", api.pid())), file.to_string());
    for (account, place) in [&other, &home.claude_dir].into_iter().zip(0..) {
        let (stamp, input) = (Stamp(Stamp::now().0 + place), Input::Account(account.display().to_string()));
        Inbox::of(&home.paths).leave(stamp, &input).unwrap();
    }
    home.expect(&["api waiting_permission"]);
}

#[test]
fn a_conversation_sent_to_the_background_shows_once_with_its_pane() {
    let home = Home::new();
    let (front, job) = (home.client("front"), home.client("job"));
    front.file(json!({ "status": "busy", "tmux": "0:@1.%4", "parkedJobId": "j1" }));
    job.file(json!({ "status": "waiting", "kind": "bg", "jobId": "j1", "name": "Say hello" }));
    home.expect(&["job waiting_permission"]);
    assert_eq!(home.list()[0]["pane_id"], "%4");
}

#[test]
fn names_follow_nicknames_and_worktrees() {
    let home = Home::new();
    let (api, fix) = (home.client("api"), home.client("trees/fix"));
    home.write("trees/fix/.git", format!("gitdir: {}\n", api.root.join(".git/worktrees/fix").display()));
    home.write("api/.git/worktrees/fix/commondir", "../..\n");
    home.write("api/.git/worktrees/fix/HEAD", "ref: refs/heads/fix/login\n");
    api.hook("StopFailure", json!({}));
    fix.hook("Stop", json!({}));
    home.expect(&["api error", "api (fix/login) waiting_input"]);
    let root = format!("{}/", api.root.display()).to_uppercase();
    home.write(home.paths.projects_file(), json!({ root: "Backend" }).to_string());
    home.expect(&["Backend error", "Backend (fix/login) waiting_input"]);
}

#[test]
fn a_worktree_whose_branch_is_in_a_reftable_goes_by_its_folder() {
    let home = Home::new();
    home.write("fix/.git", "gitdir: ../api/.git/worktrees/fix\n");
    home.write("api/.git/worktrees/fix/commondir", "../..\n");
    home.write("api/.git/worktrees/fix/HEAD", "ref: refs/heads/.invalid\n");
    let fix = home.client("fix");
    fix.hook("Stop", json!({}));
    home.expect(&["api (fix) waiting_input"]);
}

#[test]
fn without_a_root_the_transcript_names_it_but_only_from_claudes_folder() {
    let home = Home::new();
    let lines = "{\"type\":\"mode\"}\n{\"cwd\":\"/srv/shop\"}\n";
    for (project, path) in [("inside", ".claude/projects/x/s.jsonl"), ("outside", ".claude/projects/../../s.jsonl")] {
        let client = home.client(project);
        let payload = client.payload("Stop", json!({ "transcript_path": home.write(path, lines) }));
        run_hook(client.hook_command().env_remove("CLAUDE_PROJECT_DIR"), payload.as_bytes());
        home.expect(&[if project == "inside" { "shop waiting_input" } else { "outside waiting_input" }]);
    }
}

#[test]
fn with_no_file_the_transcript_shows_an_approval_and_an_esc() {
    let home = Home::new();
    let (api, path) = (home.client("api"), home.write(".claude/projects/x/s.jsonl", ""));
    let append = |line: Value| writeln!(fs::File::options().append(true).open(&path).unwrap(), "{line}").unwrap();
    let interrupt = |at| json!({ "type": "user", "timestamp": at, "message": { "content": [{ "text": "[Request interrupted by user]" }] } });
    append(interrupt("2020-01-01T00:00:00Z".to_owned()));
    api.hook("PreToolUse", json!({ "tool_name": "Bash", "tool_use_id": "c1", "transcript_path": path }));
    api.hook("PermissionRequest", json!({ "tool_name": "Bash" }));
    home.expect(&["api waiting_permission"]);
    append(json!({ "type": "call-started", "toolUseId": "c1" }));
    home.expect(&["api running"]);
    append(interrupt(jiff::Timestamp::now().to_string()));
    home.expect(&["api waiting_input"]);
    assert_eq!(home.list()[0]["unseen"], false);
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_file_a_new_tool_process_shows_an_approval() {
    use crate::home::Running;
    use std::process::Stdio;
    let home = Home::new();
    let api = home.client("api");
    // Each child lasts until the client's input closes.
    let script = "exec 3<&0; read go; bash -c 'source /nowhere/shell-snapshots/s.sh; read end' <&3 2>/dev/null";
    let mut client =
        Running(home.command("sh").args(["-c", &format!("{script}; true")]).stdin(Stdio::piped()).spawn().unwrap());
    for event in ["PreToolUse", "PermissionRequest"] {
        run_hook(
            api.hook_command().env("CLAUDE_PID", client.0.id().to_string()),
            api.payload(event, json!({ "tool_name": "Bash" })).as_bytes(),
        );
    }
    home.expect(&["api waiting_permission"]);
    client.0.stdin.as_mut().unwrap().write_all(b"\n").unwrap();
    home.expect(&["api running"]);
}

#[test]
fn a_killed_daemon_forgets_nothing_and_catches_up() {
    let home = Home::new();
    let mut daemon = home.start_daemon(&[]);
    let (api, web, mut db) = (home.client("api"), home.client("web"), home.client("db"));
    api.hook("StopFailure", json!({ "error": "billing_error" }));
    web.hook("PermissionRequest", json!({ "tool_name": "Bash" }));
    web.file(json!({ "status": "waiting" }));
    db.hook("Stop", json!({}));
    home.expect(&["api error", "web waiting_permission", "db waiting_input"]);
    let before = home.list();
    daemon.kill();
    db.process.kill();
    web.file(json!({ "status": "busy" }));
    home.expect(&["api error", "web running"]);
    assert_eq!(home.list()[0], before[0]);
}

#[test]
fn a_locked_journal_delays_nothing_and_loses_nothing() {
    let home = Home::new();
    let (mut daemon, api) = (home.start_daemon(&[]), home.client("api"));
    let lock = home.lock_journal();
    api.hook("StopFailure", json!({}));
    home.expect(&["api error"]);
    daemon.kill();
    home.expect(&["api error"]);
    drop(lock);
    wait_until(|| Inbox::of(&home.paths).waiting().is_empty());
    home.stop_daemon();
    home.expect(&["api error"]);
}

#[test]
fn a_corrupt_journal_is_set_aside_and_reported() {
    let home = Home::new();
    let api = home.client("api");
    home.write(journal::path(&home.paths), "not a database ".repeat(400));
    api.hook("Stop", json!({}));
    home.expect(&["api waiting_input"]);
    assert!(home.read(andon::host::store::set_aside::corrupt_journal(&home.paths)).starts_with("not a database"));
    assert!(String::from_utf8(home.andon(&["list"]).output().unwrap().stderr).unwrap().contains("journal.corrupt.db"));
}

#[test]
fn a_journal_from_a_newer_andon_is_left_alone() {
    let home = Home::new();
    home.paths.create_state_dir().unwrap();
    Connection::open(journal::path(&home.paths)).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
    let before = fs::read(journal::path(&home.paths)).unwrap();
    assert!(home.fails(&["daemon"]).contains("a newer andon wrote it"));
    assert_eq!(fs::read(journal::path(&home.paths)).unwrap(), before);
}

#[test]
fn the_journal_stays_bounded_restores_from_its_checkpoint_and_drops_old_sessions() {
    let home = Home::new();
    home.paths.create_state_dir().unwrap();
    let (mut journal, mut monitor) = Journal::open(&home.paths, &agents::settings()).unwrap();
    let (start, long) = (clock::now(), "d".repeat(4000));
    let busy = format!("1s hook web PreToolUse Bash cwd={long}\n1s hook web PostToolUse Bash cwd={long}\n");
    let mut play = |text: &str, times: usize| {
        let lines = scenario::parse(&GRAMMAR, text, start).unwrap();
        for line in lines.iter().cycle().take(lines.len() * times) {
            journal.append(line.at, None, &line.input);
            monitor.handle(line.at, &line.input);
            journal.commit(&monitor).unwrap();
        }
    };
    play("0s hook api StopFailure server_error", 1);
    play(&busy, 4000);
    play("2s hook gone UserPromptSubmit text=PRIVATE pid=9\n3s exit gone pid=9\n25h wait", 1);
    assert!(fs::metadata(journal::path(&home.paths)).unwrap().len() < 30_000_000);
    let restored = || Journal::read(&home.paths).unwrap().restore(&agents::settings()).unwrap().view();
    assert_eq!(restored(), monitor.view());

    let stored = || {
        fs::read_dir(&home.paths.state_dir)
            .unwrap()
            .any(|file| memchr::memmem::find(&fs::read(file.unwrap().path()).unwrap(), b"PRIVATE").is_some())
    };
    assert!(stored());
    journal.expire(&monitor, start + Duration::from_hours(25)).unwrap();
    assert!(!stored());
    assert_eq!(restored(), monitor.view());
}

#[test]
fn a_foreground_daemon_takes_over_from_one_started_on_demand_but_not_from_another() {
    let home = Home::new();
    let api = home.client("api");
    api.hook("Stop", json!({}));
    home.expect(&["api waiting_input"]);
    let on_demand = os::process::identify(home.daemon().unwrap().pid).unwrap();
    let _foreground = home.start_daemon(&[]);
    wait_until(|| !os::process::is_alive(on_demand));
    home.expect(&["api waiting_input"]);
    assert!(home.fails(&["daemon"]).contains("already running"));
}

/// Speaks to the daemon as a binary whose version is `major`.
fn say_as(home: &Home, major: u64, request: impl request::Request) -> Value {
    let mut connection = os::channel::connect(&home.paths.state_dir, TIMEOUT).unwrap();
    connection.write_all(&request.line(Build([major, 0, 0, 0]), false)).unwrap();
    serde_json::from_str(&BufReader::new(connection).lines().next().unwrap().unwrap()).unwrap()
}

#[test]
fn a_build_is_its_version_and_nothing_else() {
    assert_eq!(Build::OWN.to_string(), env!("CARGO_PKG_VERSION"));
    // 0.1.1 has a file's time in the fourth place.
    let in_order = [[0, 1, 1, 1_798_000_000], [0, 2, 0, 0], [0, 2, 0, 1], [0, 2, 1, 0]].map(Build);
    assert!(in_order.is_sorted());
    assert_eq!(in_order.map(|build| build.to_string()), ["0.1.1", "0.2.0-dev", "0.2.0", "0.2.1-dev"]);
}

#[test]
fn a_newer_binary_replaces_an_older_daemon_and_never_the_reverse() {
    let home = Home::new();
    let take_over = |major, foreground| say_as(&home, major, request::Yield { foreground, program: ANDON.into() });
    home.expect(&[]);
    assert!(take_over(0, true)["Err"].to_string().contains("a newer andon"));
    assert!(say_as(&home, 0, request::View { events: false })["Ok"].is_object());
    assert_eq!(say_as(&home, 99, request::View { events: false })["Err"], "outdated");
    take_over(99, false);
    wait_for(|| home.daemon(), Option::is_none);

    // A service's daemon runs the new binary in its own place.
    let mut service = home.start_daemon(&[]);
    take_over(99, false);
    wait_for(|| home.log(), |log| log.split_once("handing over").is_some_and(|(_, after)| after.contains("started")));
    assert!(wait_for(|| home.daemon(), Option::is_some).unwrap().foreground && service.0.try_wait().unwrap().is_none());
}

#[cfg(unix)]
#[test]
fn its_files_are_private() {
    use std::os::unix::fs::PermissionsExt;
    let home = Home::new();
    home.configure("log_events = true");
    let api = home.client("api");
    api.hook("Stop", json!({ "session_id": "../../escape" }));
    home.expect(&["api waiting_input"]);
    let mut paths = vec![home.paths.state_dir.clone()];
    while let Some(path) = paths.pop() {
        assert_eq!(fs::metadata(&path).map_or(0, |file| file.permissions().mode() & 0o077), 0, "{}", path.display());
        paths.extend(fs::read_dir(path).into_iter().flatten().map(|entry| entry.unwrap().path()));
    }
}

#[test]
fn the_log_has_a_timestamped_line_for_each_event_and_rotates() {
    let home = Home::new();
    let api = home.client("api");
    home.write(home.paths.state_dir.join("daemon.log"), vec![b'\n'; 5 << 20]);
    api.hook("PreToolUse", json!({ "tool_name": "Ba\u{1b}[2J\nsh" }));
    let log = wait_for(|| home.log(), |log| log.contains("hook"));
    let (time, line) = log.lines().find_map(|line| line.split_once(" hook ")).unwrap();
    assert!(time.parse::<jiff::civil::DateTime>().is_ok());
    assert_eq!(line, "PreToolUse/Ba [2J sh session=api-id project=api -> running");
    assert_eq!(home.read(home.paths.state_dir.join("daemon.log.1")).len(), 5 << 20);
}

#[cfg(target_os = "linux")]
#[test]
fn a_daemon_started_on_demand_keeps_the_agents_and_terminals_variables_and_no_secret() {
    let home = Home::new();
    let kept = [("NODE_EXTRA_CA_CERTS", "/ca.pem"), ("TMUX_TMPDIR", "/no/such/dir")];
    let mut list = home.andon(&["list"]);
    list.envs(kept).env("CLAUDE_CONFIG_DIR", "work").env("SOME_API_KEY", "secret");
    assert!(list.output().unwrap().status.success());
    let environment = fs::read_to_string(format!("/proc/{}/environ", home.daemon().unwrap().pid)).unwrap();
    let value = |name: &str| environment.split('\0').find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='));
    assert_eq!(kept.map(|(name, _)| value(name)), kept.map(|(_, value)| Some(value)));
    assert_eq!(value("CLAUDE_CONFIG_DIR"), home.path().canonicalize().unwrap().join("work").to_str());
    assert_eq!(value("SOME_API_KEY"), None);
}

#[test]
fn explain_gives_the_reason_when_only_the_checkpoint_has_the_session() {
    let home = Home::new();
    let (api, mut daemon) = (home.client("api"), home.start_daemon(&[]));
    api.hook("PermissionRequest", json!({ "tool_name": "Bash" }));
    home.expect(&["api waiting_permission"]);
    daemon.kill();
    let (mut journal, monitor) = Journal::open(&home.paths, &agents::settings()).unwrap();
    journal.replace(&home.paths, &monitor).unwrap();
    drop(journal);
    let said = home.ok(&["explain", "api"]);
    assert!(said.contains("because a hook announced a dialog") && !said.contains("PermissionRequest"), "{said}");
}
