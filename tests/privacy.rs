//! What must hold of every file and every output at once: who can read them, and what text can reach them.

use crate::{
    boards::{firmware::Model, plug::Original},
    home::{ANDON, Home, Running, TIMEOUT, feed, run_hook, wait_for, wait_until},
    http::{caller::Http, feed::Feed},
    terminal_view,
};
use andon::{
    agents::{
        self,
        claude_desktop::rules::{Desktop, Look, Rules, Toast},
    },
    base::{text::Text, time::Millis},
    host::{
        clock,
        ipc::{client::ask_running, request},
    },
    model::{
        hiding::Hider,
        input::Input,
        monitor::Monitor,
        remote::{
            Batch, News,
            streamed::{About, StreamedSession},
        },
        settings::Settings,
        state::State,
    },
};
use serde_json::{Value, json};
use std::{
    fs,
    io::{BufRead, BufReader},
    os::unix::fs::{PermissionsExt, symlink},
    path::{Path, PathBuf},
    process::Stdio,
};

/// One of each kind: C0, DEL, C1, a line separator, and the marks, overrides and isolates of direction.
const UNPRINTABLE: &str = "\u{1b}\u{7}\r\u{7f}\u{85}\u{9b}\u{2028}\u{200f}\u{202e}\u{2066}";

fn everything_under(root: &Path) -> Vec<PathBuf> {
    let children = fs::read_dir(root).into_iter().flatten().flatten();
    children.flat_map(|child| everything_under(&child.path())).chain([root.into()]).collect()
}

fn read(file: &Path) -> String {
    String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned()
}

/// The names of the files in the state directory that hold `text`.
fn files_with(home: &Home, text: &str) -> Vec<String> {
    let files = everything_under(&home.paths.state_dir).into_iter().filter(|file| read(file).contains(text));
    files.map(|file| file.strip_prefix(&home.paths.state_dir).unwrap().display().to_string()).collect()
}

/// Every string in `value`, with its escapes undone.
fn strings(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(strings).collect(),
        Value::Object(members) => members.values().map(strings).collect(),
        _ => value.as_str().unwrap_or_default().into(),
    }
}

/// Sends a waiting session with these texts in it, and returns what each surface then shows.
fn every_output(home: &Home, name: &str, text: &str) -> Vec<(String, String)> {
    every_output_under("", home, name, text)
}

fn every_output_under(config: &str, home: &Home, name: &str, text: &str) -> Vec<(String, String)> {
    let tab5 = Original::plug_in(home, "tab5", Model::Tab5);
    let hook = "on_state_change = { to = 'waiting_permission' }\n\
                command = 'echo \"$MONITOR_LABEL $MONITOR_SESSION_NAME $MONITOR_DETAIL\" > ~/told'";
    home.configure(&format!("{config}\nports = [{:?}]\n[[hooks]]\n{hook}", tab5.port()));
    let (http, client) = (Http::of(home), home.client("api"));
    tab5.expect_state("off");

    let (session, cwd) = (format!("id{name}"), format!("/src/api{name}"));
    // A session's name and its model are shown even where text is hidden.
    let title = if config.contains("hide_text") { "api" } else { text };
    let call = json!({ "tool_name": "Bash", "tool_input": { "command": text, "env": [text], text: 1 } });
    for (event, mut fields) in [
        ("UserPromptSubmit", json!({ "prompt": text, "session_name": title, "model": title })),
        ("PreToolUse", call.clone()),
        ("PermissionRequest", call),
    ] {
        (fields["session_id"], fields["cwd"]) = (json!(session), json!(cwd));
        let mut hook = client.hook_command();
        run_hook(
            hook.env("CLAUDE_PROJECT_DIR", &cwd).env("ANTHROPIC_API_KEY", text),
            client.payload(event, fields).as_bytes(),
        );
    }
    tab5.expect_state("waiting_user");

    let commands: [&[&str]; 9] = [
        &["list"],
        &["list", "--format", "json"],
        &["explain"],
        &["explain", "--export"],
        &["status"],
        &["status", "--format", "json"],
        &["status", "--format", "tmux"],
        &["status", "--format", "waybar"],
        &["board", "list"],
    ];
    let mut outputs: Vec<_> = commands.iter().map(|command| (command.join(" "), home.ok(command))).collect();
    outputs.extend(["/events", "/status"].map(|path| (path.into(), http.get(path).body)));
    let status = json!({ "session_id": session, "model": { "display_name": title } }).to_string();
    let line = feed(&mut home.andon(&["statusline"]), status.as_bytes()).stdout;
    let mut stream = Running(home.andon(&["stream"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let streamed = BufReader::new(stream.0.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
    let mut page = Feed::of(http).next();
    // The page needs the key whole in order to go to the session, and never shows it.
    for key in ["/order", "/sessions/0/key", "/summary/next", "/summary/head", "/summary/lit"] {
        page.pointer_mut(key).unwrap().take();
    }
    let view = ask_running(&home.paths, &request::View { events: true }, TIMEOUT).unwrap();
    let others = [
        ("the dashboard", strings(&page)),
        ("the terminal view", terminal_view::text(&terminal_view::frame(view, clock::now(), (200, 40)))),
        ("statusline", String::from_utf8(line).unwrap()),
        ("stream", streamed),
        ("an error", home.fails(&["focus", "nobody"])),
        ("a user hook", wait_for(|| home.read("told"), |told| told.ends_with('\n'))),
        ("the log", home.log()),
        ("the board", tab5.firmware().lines.join("\n")),
    ];
    outputs.extend(others.map(|(surface, output)| (surface.into(), output)));
    outputs
}

#[test]
fn a_planted_key_reaches_no_output_or_file() {
    let home = Home::new();
    let mut outputs = every_output(&home, "", "KEY=sk-ant-api03-PLANTEDPLANTEDPLANTED ./deploy");
    let mut files = everything_under(&home.paths.state_dir);
    files.push(format!("/proc/{}/environ", home.daemon().unwrap().pid).into());
    outputs.extend(files.iter().map(|file| (file.file_name().unwrap().display().to_string(), read(file))));
    for (surface, output) in outputs {
        assert!(!output.contains("PLANTED"), "{surface}: {output}");
        let shows_commands = [
            "list",
            "/events",
            "stream",
            "a user hook",
            "the board",
            "the dashboard",
            "the terminal view",
            "journal.db-wal",
        ];
        assert!(output.contains("KEY=*** ./deploy") || !shows_commands.contains(&&*surface), "{surface}: {output}");
    }
}

/// No rule would mask this.
const MARKER: &str = "rhubarb";

#[test]
fn the_whole_of_a_long_text_reaches_no_file_and_no_other_machine_and_can_be_hidden() {
    let home = Home::new();
    let api = home.client("api");
    let long = format!("{0}{MARKER} {0}", "word ".repeat(100));
    let ask = |tool| api.hook("PermissionRequest", json!({ "tool_name": tool, "tool_input": { "command": long } }));
    let view = || ask_running(&home.paths, &request::View { events: true }, TIMEOUT).unwrap();
    home.expect(&[]);
    api.hook("Stop", json!({ "last_assistant_message": long }));
    api.hook("UserPromptSubmit", json!({ "prompt": long }));
    ask("Bash");
    assert!(view().iter().any(|api| api.last_prompt.contains(MARKER) && api.full_detail.contains(MARKER)));

    let mut stream = Running(home.andon(&["stream"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    let streamed = BufReader::new(stream.0.stdout.take().unwrap()).lines().nth(1).unwrap().unwrap();
    assert!(streamed.contains("Bash: word") && !streamed.contains(MARKER), "{streamed}");
    stream.kill();

    let lock = home.lock_journal();
    ask("Unjournalled");
    assert!(files_with(&home, "Unjournalled").iter().any(|file| file.starts_with("inbox")));
    assert_eq!(files_with(&home, MARKER), [""; 0]);
    drop(lock);
    wait_until(|| files_with(&home, "Unjournalled").iter().any(|file| file.starts_with("journal")));
    assert!(everything_under(home.path()).iter().all(|file| !read(file).contains(MARKER)));

    home.configure("hide_text = true");
    let is_hidden = || view().iter().any(|api| api.last_prompt.is_empty() && api.full_detail.as_str() == "Bash");
    wait_until(is_hidden);
    api.hook("UserPromptSubmit", json!({ "prompt": long }));
    ask("Bash");
    assert!(is_hidden());
}

#[test]
fn a_checkpoint_holds_the_start_of_the_last_prompt_and_no_whole_text() {
    let long = format!("{0}{MARKER} {0}", "word ".repeat(100));
    let mut monitor = Monitor::new(agents::settings());
    for event in ["UserPromptSubmit", "Stop", "StopFailure", "PreToolUse", "PermissionRequest"] {
        let payload = json!({ "session_id": "s", "hook_event_name": event, "message": long }).to_string();
        let event = agents::claude::hook::decode(&payload, &Default::default()).unwrap();
        monitor.handle(Millis(0), &Input::Event(event.into(), Default::default()));
        assert!(monitor.view().sessions[0].full_detail.contains(MARKER));
        let checkpoint = serde_json::to_string(&monitor).unwrap();
        assert!(!checkpoint.contains(MARKER));
        let restored: Monitor = serde_json::from_str(&checkpoint).unwrap();
        assert!(restored.view().sessions[0].last_prompt.starts_with("word word"));
    }
}

#[test]
fn hidden_text_reaches_no_output_or_file() {
    let home = Home::new();
    let outputs = every_output_under("hide_text = true\nlog_events = true", &home, "", &format!("echo {MARKER}"));
    for (surface, output) in outputs {
        assert!(!output.contains(MARKER) && !output.contains("[hidden"), "{surface}: {output}");
        let names_the_tool = ["list", "stream", "a user hook", "the board", "the dashboard", "the terminal view"];
        assert!(output.contains("Bash") || !names_the_tool.contains(&&*surface), "{surface}: {output}");
    }
    let http = Http::of(&home);
    for (event, field) in [("UserPromptSubmit", "prompt"), ("Stop", "last_assistant_message"), ("Novel", "reason")] {
        let payload = json!({ "session_id": "web", "hook_event_name": event, field: format!("some {MARKER}") });
        http.post("/hook", payload.to_string());
    }
    let events = http.get("/events").body;
    assert!(events.contains("Novel") && !events.contains(MARKER), "{events}");
    assert_eq!(files_with(&home, MARKER), [""; 0]);
}

#[test]
fn hidden_text_does_not_wait_in_the_inbox() {
    let home = Home::new();
    home.configure("hide_text = true\nlog_events = true");
    let api = home.client("api");
    let ask = |call| api.hook("PermissionRequest", json!({ "tool_name": call, "tool_input": { "command": MARKER } }));
    let waits = |call| files_with(&home, call).iter().any(|file| file.starts_with("inbox"));
    home.expect(&[]);
    let lock = home.lock_journal();
    ask("Unjournalled");
    assert!(waits("Unjournalled"));
    assert_eq!(files_with(&home, MARKER), [""; 0]);
    drop(lock);

    // With its lock held, no daemon can start.
    home.stop_daemon();
    let daemon_lock = fs::File::open(home.paths.state_dir.join("lock/daemon")).unwrap();
    daemon_lock.lock().unwrap();
    ask("Unheard");
    assert!(waits("Unheard"));
    assert_eq!(files_with(&home, MARKER), [""; 0]);
    drop(daemon_lock);
    home.expect(&["api waiting_permission"]);
}

#[test]
fn text_from_before_it_was_hidden_is_erased_and_the_sessions_stay() {
    let home = Home::new();
    let api = home.client("api");
    for daemon_is_running in [true, false] {
        home.stop_daemon();
        home.configure("log_events = true");
        api.hook("UserPromptSubmit", json!({ "prompt": MARKER }));
        for number in 0..20 {
            let input = json!({ "command": format!("{MARKER} {number}") });
            api.hook(
                "PreToolUse",
                json!({ "tool_name": "Bash", "tool_use_id": number.to_string(), "tool_input": input }),
            );
        }
        api.hook("PermissionRequest", json!({ "tool_name": "Bash", "tool_input": { "command": MARKER } }));
        home.expect(&["api waiting_permission"]);
        for file in ["hooks.jsonl.1", "journal.corrupt.db", "set-aside/checkpoint-1.json"] {
            home.write(home.paths.state_dir.join(file), MARKER);
        }
        assert!(home.ok(&["list"]).contains(MARKER) && files_with(&home, MARKER).len() >= 5);
        if !daemon_is_running {
            home.stop_daemon();
        }
        home.configure("log_events = true\nhide_text = true");
        wait_for(|| home.ok(&["list"]), |listed| !listed.contains(MARKER));
        wait_for(|| files_with(&home, MARKER), Vec::is_empty);
        assert!(!Http::of(&home).get("/events").body.contains(MARKER));

        home.stop_daemon();
        home.expect(&["api waiting_permission"]);
        assert!(home.ok(&["explain"]).contains("PermissionRequest/Bash"));
    }
}

#[test]
fn what_other_machines_and_claude_desktop_report_is_hidden_too() {
    let now = Millis(1_800_000_000_000);
    let about = About { detail: MARKER.into(), fields: [("prompt".into(), MARKER.into())].into(), ..About::default() };
    let sessions = vec![StreamedSession { id: "api".into(), state: State::WaitingPermission, about }];
    let toast = Toast { id: 1, arrived: now, title: "Approve?".into(), body: MARKER.into() };
    let inputs = [
        Input::Remote {
            host: Some("box".into()),
            news: News::Batch(Batch { now, snapshot: true, sessions, ..Batch::default() }),
        },
        Desktop::default()
            .take(&Look { toasts: Some(vec![toast]), ..Look::default() }, now, &Rules::default())
            .unwrap(),
    ];
    let hiding = Settings { hider: Some(Hider { salt: 7, dialects: agents::DIALECTS }), ..agents::settings() };
    for input in inputs {
        let shows_it = |monitor: &Monitor| {
            assert_eq!(monitor.view().sessions[0].state, State::WaitingPermission);
            format!("{:?}", monitor.view()).contains(MARKER)
        };
        let mut monitor = Monitor::new(agents::settings());
        monitor.handle(now, &input);
        assert!(shows_it(&monitor));
        monitor.configure(hiding.clone());
        assert!(!shows_it(&monitor));
        monitor.handle(now, &input);
        assert!(!shows_it(&monitor));
    }
}

#[test]
fn no_output_holds_a_control_character_or_an_override() {
    let home = Home::new();
    let outputs = every_output(&home, UNPRINTABLE, &format!("one{UNPRINTABLE}\t\ntwo"));
    let raw: Vec<_> = outputs.iter().filter(|(_, output)| output.contains(|c| UNPRINTABLE.contains(c))).collect();
    assert!(raw.is_empty(), "{raw:#?}");
    // JSON keeps ids and paths whole, as escapes.
    let (_, listed) = outputs.iter().find(|(surface, _)| surface == "list --format json").unwrap();
    let session = &serde_json::from_str::<Value>(listed).unwrap()[0];
    assert_eq!((&session["cwd"], &session["label"]), (&json!(format!("/src/api{UNPRINTABLE}")), &json!("one two")));
}

#[test]
fn display_text_replaces_what_could_move_a_cursor_and_keeps_the_rest() {
    for character in UNPRINTABLE.chars().chain(['\t', '\n', '\0']) {
        let raw = format!("é{character}語");
        assert_eq!([Text::new(&raw).as_str(), Text::from(raw).as_str()], ["é 語"; 2], "{character:?}");
    }
    let ordinary = "שלום 👩‍💻 e\u{301} #[a] <b>";
    assert_eq!(Text::new(ordinary).as_str(), ordinary);
}

#[test]
fn whatever_the_umask_files_are_private_and_none_is_named_after_a_session() {
    let home = Home::new();
    home.configure("log_events = true");
    home.write(".claude/settings.json", "{}");
    let before = everything_under(home.path().parent().unwrap());
    let api = home.client("api");
    let payload = api.payload("Stop", json!({ "session_id": "../escape", "agent_id": "escape" }));
    for command in ["hook", "list", "hook", "usage", "setup --no-service"] {
        let mut shell = home.command("/bin/sh");
        shell.args(["-c", &format!("umask 0; exec \"$0\" {command}"), ANDON]).env("PATH", "");
        assert!(feed(shell.env("CLAUDE_PID", api.pid().to_string()), payload.as_bytes()).status.success(), "{command}");
    }
    let state = |name: &str| home.paths.state_dir.join(name);
    wait_until(|| ["journal.db-wal", "daemon.log", "hooks.jsonl", "setup"].iter().all(|name| state(name).exists()));
    for path in everything_under(home.path().parent().unwrap()).iter().filter(|path| !before.contains(path)) {
        let is_private = fs::metadata(path).map_or(0, |file| file.permissions().mode() & 0o077) == 0;
        // The copy of the program keeps its mode. It holds nothing of the user's, and its folder is closed.
        let holds_data = path.starts_with(&home.paths.state_dir) && *path != state("bin/andon");
        assert!(is_private || !holds_data, "{}", path.display());
        assert!(!path.to_string_lossy().contains("escape"), "{}", path.display());
    }
}

#[test]
fn a_transcript_that_is_a_link_or_a_pipe_is_not_opened() {
    let home = Home::new();
    let outside = home.write("elsewhere.jsonl", "{\"cwd\":\"/srv/shop\"}\n");
    let regular = home.write(".claude/projects/x/regular.jsonl", fs::read(&outside).unwrap());
    let [link, pipe] = ["link.jsonl", "pipe.jsonl"].map(|name| regular.with_file_name(name));
    symlink(&outside, &link).unwrap();
    assert!(home.command("mkfifo").arg(&pipe).status().unwrap().success());
    for (path, label) in [(regular, "shop"), (link, "api"), (pipe, "api")] {
        let api = home.client("api");
        let payload = api.payload("SessionStart", json!({ "transcript_path": path }));
        run_hook(api.hook_command().env_remove("CLAUDE_PROJECT_DIR"), payload.as_bytes());
        home.expect(&[&format!("{label} waiting_input")]);
        drop(api);
        home.expect(&[]);
    }
    assert_eq!(serde_json::from_str::<Value>(&home.ok(&["usage", "--format", "json"])).unwrap()["tokens"]["output"], 0);
}

#[cfg(target_os = "linux")]
#[test]
fn the_login_token_is_never_opened() {
    use rustix::fs::inotify::{self, CreateFlags, WatchFlags};
    let home = Home::new();
    let login = home.write(".claude/.credentials.json", r#"{"claudeAiOauth":{"accessToken":"planted"}}"#);
    let openings = inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).unwrap();
    inotify::add_watch(&openings, &login, WatchFlags::OPEN).unwrap();
    let was_opened = || rustix::io::read(&openings, &mut [0; 1024]).is_ok();

    let api = home.client("api");
    api.hook("PermissionRequest", json!({ "transcript_path": login }));
    home.expect(&["api waiting_permission"]);
    for command in [&["usage"][..], &["setup", "--no-service"], &["doctor"], &["uninstall"]] {
        home.andon(command).env("PATH", "").output().unwrap();
    }
    assert!(!was_opened());
    fs::read(&login).unwrap();
    assert!(was_opened());
}

#[test]
fn commands_come_from_the_users_own_config_and_never_from_a_project() {
    let home = Home::new();
    let hook = |word| format!("[[hooks]]\non_event = 'Stop'\ncommand = 'echo {word} >> ~/fired'\n");
    home.configure(&hook("own"));
    for folder in ["api", "api/andon", "api/.andon", "api/.config/andon", "api/.claude"] {
        home.write(format!("{folder}/config.toml"), hook("project"));
    }
    let api = home.client("api");
    // This hook starts the daemon, from the project's folder and with a setting that would point into it.
    let mut command = api.hook_command();
    run_hook(command.current_dir(&api.root).env("XDG_CONFIG_HOME", "."), api.payload("Stop", json!({})).as_bytes());
    assert_eq!(wait_for(|| home.read("fired"), |fired| !fired.is_empty()), "own\n");
}

#[test]
fn of_daemons_that_start_together_one_stays() {
    let home = Home::new();
    let start = |_| Running(home.andon(&["daemon"]).stderr(Stdio::null()).spawn().unwrap());
    let mut daemons: Vec<_> = (0..6).map(start).collect();
    wait_until(|| {
        daemons.retain_mut(|daemon| daemon.0.try_wait().unwrap().is_none());
        daemons.len() <= 1
    });
    assert_eq!(home.daemon().unwrap().pid, daemons[0].0.id());
}
