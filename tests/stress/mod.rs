//! Fifty sessions work at once while everything that can go wrong does. `STRESS_ROUNDS=10` makes it longer.
//!
//! It runs in user, mount, network and process namespaces of its own, so all that it starts ends with it.

mod faults;

use crate::home::{Client, Home, TIMEOUT, wait_for};
use andon::{
    host::{
        ipc::{client, request},
        store::journal,
    },
    model::view::View,
};
use faults::{Board, Faults};
use serde_json::{Value, json};
use std::{
    collections::BTreeSet,
    env, fs,
    path::PathBuf,
    process::Command,
    sync::atomic::{AtomicBool, AtomicU64, Ordering},
    thread,
    time::{Duration, Instant},
};

const SESSIONS: usize = 50;
const KILLS: usize = 100;

/// Between one session's hooks.
const PAUSE: Duration = Duration::from_millis(250);

/// Far past the hook's own limit, so that only a hang and not a busy machine gets here.
const HUNG: Duration = Duration::from_secs(5);

/// The steps of a turn, each with the session file's status and the state after it.
const TURN: [(&str, &str, &str); 6] = [
    ("UserPromptSubmit", "busy", "running"),
    ("PreToolUse", "busy", "running"),
    ("PermissionRequest", "waiting", "waiting_permission"),
    ("PostToolUse", "busy", "running"),
    ("Stop", "idle", "waiting_input"),
    ("StopFailure", "idle", "error"),
];

struct Session<'a> {
    client: Client<'a>,
    faults: &'a Faults<'a>,
    steps: AtomicU64,
}

impl Session<'_> {
    fn step(&self) {
        let step = self.steps.fetch_add(1, Ordering::SeqCst) as usize;
        let ((event, status, _), turn) = (TURN[step % TURN.len()], (step / TURN.len()).to_string());
        let mut fields = json!({ "prompt_id": turn, "last_assistant_message": turn });
        if event.contains("Tool") || event.contains("Permission") {
            fields = json!({ "prompt_id": turn, "tool_name": "Bash", "tool_input": { "command": turn }, "tool_use_id": turn });
        }
        let began = Instant::now();
        self.client.hook(event, fields);
        assert!(began.elapsed() < HUNG);
        let file = json!({ "sessionId": self.client.session, "status": status, "statusUpdatedAt": self.faults.now() });
        // The folder may be deleted at any moment.
        let path = self.client.file_path();
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(&path, file.to_string())).ok();
    }

    fn state(&self) -> &'static str {
        TURN[(self.steps.load(Ordering::SeqCst) as usize - 1) % TURN.len()].2
    }
}

/// Keeps every session at work for as long as `trouble` lasts.
fn while_all_work(sessions: &[Session], trouble: impl FnOnce()) {
    struct Stop<'a>(&'a AtomicBool);
    impl Drop for Stop<'_> {
        fn drop(&mut self) {
            self.0.store(true, Ordering::SeqCst);
        }
    }
    let stopped = AtomicBool::new(false);
    thread::scope(|scope| {
        for (session, place) in sessions.iter().zip(0..) {
            let stopped = &stopped;
            scope.spawn(move || {
                thread::sleep(PAUSE * place / SESSIONS as u32);
                while !stopped.load(Ordering::SeqCst) {
                    session.step();
                    thread::sleep(PAUSE);
                }
            });
        }
        let _even_on_a_panic = Stop(&stopped);
        trouble();
    });
}

fn every_fault(faults: &Faults, board: &mut Board) {
    faults.fill_disk();
    faults.lock_journal();
    faults.stall_and_replug(board);
    faults.stall_http_clients();
    faults.delete_sessions_folder();
    faults.exhaust_watches();
    faults.jump_clock(8 * 3600);
    faults.jump_clock(-9 * 3600);
}

/// A full disk may have cost events, so each session first starts a new turn and takes it some way.
fn expect_every_state(home: &Home, sessions: &[Session]) {
    for (place, session) in sessions.iter().enumerate() {
        session
            .steps
            .fetch_update(Ordering::SeqCst, Ordering::SeqCst, |steps| Some(steps.next_multiple_of(TURN.len() as u64)))
            .unwrap();
        (0..=place % TURN.len()).for_each(|_| session.step());
    }
    let truth: BTreeSet<_> =
        sessions.iter().map(|session| json!([session.client.session, session.state()]).to_string()).collect();
    let shown = || {
        home.list()
            .iter()
            .map(|session| json!([session["session_id"], session["state"]]).to_string())
            .collect::<BTreeSet<_>>()
    };
    wait_for(|| shown().symmetric_difference(&truth).cloned().collect::<Vec<_>>(), Vec::is_empty);
    let board = || {
        serde_json::from_slice::<Value>(&home.andon(&["board", "status", "-f", "json"]).output().unwrap().stdout)
            .unwrap_or_default()
    };
    // The queue's head has needed you the longest, and the first session to do so asked for permission.
    assert_eq!(home.list()[0]["state"], "waiting_permission");
    wait_for(board, |boards| boards[0]["status"]["state"] == "waiting_user" && boards[0]["status"]["link"] == "ok");
}

/// The daemon's threads in the runtime's pool, or else the others: each one's path, and how much it has run.
fn threads(pid: u32, is_pooled: bool) -> BTreeSet<(PathBuf, String)> {
    let describe = |thread: PathBuf| {
        let read = |file| fs::read_to_string(thread.join(file)).ok();
        let (name, has_run) = (read("comm")?, read("schedstat")?);
        (name.starts_with("tokio") == is_pooled).then_some((thread, has_run))
    };
    fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten().filter_map(|thread| describe(thread.path())).collect()
}

/// Spare threads take turns at the periodic work, so the pool keeps any that were once busy together, and its size shows
/// no leak. But each soon runs or ends, unless it is stuck.
fn expect_no_stuck_thread(pid: u32) {
    let before = threads(pid, true);
    assert!(!before.is_empty());
    wait_for(|| threads(pid, true), |now| now.is_disjoint(&before));
}

/// The daemon's descriptors, threads outside the pool, and KiB of its own memory.
fn footprint(pid: u32) -> [usize; 3] {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).unwrap();
    let memory =
        status.lines().find_map(|line| line.strip_prefix("RssAnon:")?.trim_end_matches("kB").trim().parse().ok());
    [fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count(), threads(pid, false).len(), memory.unwrap()]
}

/// Returns how many have fired.
fn expect_no_alert_twice(home: &Home) -> usize {
    let fired = home.read("fired");
    let mut seen = BTreeSet::new();
    let repeated: Vec<_> = fired.lines().filter(|alert| !seen.insert(*alert)).collect();
    assert!(repeated.is_empty(), "{} alerts, and again: {repeated:?}", seen.len());
    seen.len()
}

fn stress() {
    let home = Home::new();
    let faults = Faults::prepare(&home);
    let alert = |trigger: &str| {
        format!(
            "[[hooks]]\n{trigger}\ncommand = 'echo $MONITOR_SESSION_ID $MONITOR_STATE $MONITOR_EVENT $MONITOR_DETAIL >> ~/fired'\n"
        )
    };
    let alerts = alert("on_event = 'PermissionRequest'") + &alert("on_state_change = { to = 'error' }\nafter = '50ms'");
    home.configure(&format!("ports = [{:?}]\n{alerts}", Board::port(&home)));
    let mut board = Board::plug(&home);
    let session = |number| Session {
        client: home.client(&format!("project-{number}")),
        faults: &faults,
        steps: AtomicU64::new(0),
    };
    let sessions: Vec<_> = (0..SESSIONS).map(session).collect();

    // Crashes alone lose no event and count none twice.
    while_all_work(&sessions, || (0..KILLS / 2).for_each(|_| faults.kill_daemon()));
    let miscounted = || {
        let view: View =
            client::ask_running(&home.paths, &request::View { events: true }, TIMEOUT).unwrap_or_else(|_| {
                home.list();
                View::default()
            });
        let counted = |session: &Session| Some(view.session(&session.client.session)?.events.first()?.number);
        let counts = sessions.iter().map(|session| (session.steps.load(Ordering::SeqCst), counted(session)));
        counts.filter(|(sent, counted)| Some(*sent) != *counted).collect::<Vec<_>>()
    };
    wait_for(miscounted, Vec::is_empty);
    let mut alerts = expect_no_alert_twice(&home);

    for _ in 0..env::var("STRESS_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap()) {
        while_all_work(&sessions, || {
            thread::scope(|scope| {
                scope.spawn(|| {
                    for _ in 0..KILLS / 2 {
                        faults.kill_daemon();
                        thread::sleep(Duration::from_millis(100));
                    }
                });
                every_fault(&faults, &mut board);
            });
        });
        expect_every_state(&home, &sessions);
        // A crash while the journal can't be written may repeat an alert.
        home.write("fired", "");

        // One daemon lives through all the faults twice, and ends each time as it began. The first time also warms
        // its caches, so memory is allowed more then.
        let daemon = home.daemon().unwrap().pid;
        let mut before = footprint(daemon);
        let [descriptors, threads, _] = before;
        for allowance in [1024, 512] {
            while_all_work(&sessions, || every_fault(&faults, &mut board));
            expect_every_state(&home, &sessions);
            let is_back =
                |now: &[usize; 3]| now[0] <= descriptors && now[1] <= threads && now[2] <= before[2] + allowance;
            let after = wait_for(|| footprint(daemon), is_back);
            println!("descriptors, threads and KiB: {before:?} before, {after:?} after");
            before = after;
        }
        expect_no_stuck_thread(daemon);
        alerts += expect_no_alert_twice(&home);
    }

    assert!(alerts > SESSIONS);
    let journal = rusqlite::Connection::open(journal::path(&home.paths)).unwrap();
    assert_eq!(journal.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
    assert!(!andon::host::store::set_aside::corrupt_journal(&home.paths).exists());
    println!(
        "{} hooks, {} alerts",
        sessions.iter().map(|session| session.steps.load(Ordering::SeqCst)).sum::<u64>(),
        alerts
    );
}

#[test]
#[ignore = "needs unshare, and the machine to itself"]
fn every_fault_at_once_is_survived() {
    in_namespaces("stress::every_fault_at_once_is_survived", stress);
}

#[test]
#[ignore = "needs unshare"]
fn a_sleep_is_noticed_with_no_event_to_wake_the_daemon() {
    in_namespaces("stress::a_sleep_is_noticed_with_no_event_to_wake_the_daemon", || {
        let home = Home::new();
        let faults = Faults::prepare(&home);
        home.configure(
            "[[hooks]]\non_state_change.to = 'waiting_permission'\nafter = '1h'\ncommand = 'echo api >> ~/fired'",
        );
        let (api, web) = (home.client("api"), home.client("web"));
        api.hook("PermissionRequest", json!({ "tool_name": "Bash" }));
        web.hook("UserPromptSubmit", json!({}));
        home.expect(&["api waiting_permission", "web running"]);
        // To a program, a sleep is the wall clock running on while its timers stand still.
        faults.jump_clock(8 * 3600);
        wait_for(|| home.read("fired"), |fired| fired == "api\n");
        for _ in ["live", "replayed"] {
            assert!(home.list()[1]["work_seconds"].as_u64().unwrap() < 3600);
            home.stop_daemon();
        }
        assert_eq!(home.read("fired"), "api\n");
    });
}

/// Runs the test with this name again, in namespaces of its own, where it calls `test`.
fn in_namespaces(name: &str, test: fn()) {
    if std::process::id() == 1 {
        return test();
    }
    // The home is made in here, so that it can be removed once its mounts have gone.
    let scratch = tempfile::tempdir().unwrap();
    let mut inside = Command::new("unshare");
    inside
        .args(["--map-root-user", "--mount", "--net", "--pid", "--kill-child", "--mount-proc"])
        .env("TMPDIR", scratch.path());
    inside.arg(env::current_exe().unwrap()).args(["--ignored", "--nocapture", "--exact", name]);
    assert!(inside.status().unwrap().success());
}
