//! The hook, the status line, `list`, the event rate and the idle daemon.

use crate::{
    home::{Client, Home, TIMEOUT, feed, run_hook, static_build, wait_until},
    measure::{compare, cpu_time, median, millis, private_mib, report, resident_mib, time},
};
use andon::{
    agents::claude::{self, hook::Defaults, host::setup::settings::REFRESH_SECONDS},
    host::{
        clock,
        ipc::{client, request, wire::Receipt},
        os,
        store::inbox::Stamp,
    },
    model::{
        event::{Event, Origin},
        input::Input,
    },
};
use serde_json::{Value, json};
use std::{fs, path::PathBuf, process::Command, thread, time::Duration};

/// The floor of any command: a dynamically linked Rust program that does nothing.
fn empty_program(home: &Home) -> PathBuf {
    let (source, program) = (home.write("empty.rs", "fn main() {}"), home.path().join("empty"));
    assert!(
        Command::new("rustc")
            .args(["-O", "-Cstrip=symbols", "-o"])
            .args([&program, &source])
            .status()
            .unwrap()
            .success()
    );
    program
}

/// A tool call's fields, whose result brings the payload to about `bytes`.
pub fn call(number: usize, bytes: usize) -> Value {
    let line = "test model::rules::a_case_with_a_long_name ... ok\n";
    json!({
        "tool_name": "Bash",
        "tool_input": { "command": format!("cargo test --package part-{number}"), "description": "Run the tests" },
        "tool_use_id": format!("toolu_{number:024}"),
        "tool_response": { "stdout": line.repeat(bytes.saturating_sub(300) / line.len()) },
    })
}

/// Live sessions with a session file and some events each.
pub fn busy_sessions(home: &Home, count: usize) -> Vec<Client<'_>> {
    os::process::raise_descriptor_limit();
    let clients: Vec<_> = (0..count).map(|number| home.client(&format!("project-{number}"))).collect();
    for (number, client) in clients.iter().enumerate() {
        client.file(json!({ "status": "busy" }));
        client.hook("UserPromptSubmit", json!({ "prompt": "Make the tests pass" }));
        client.hook("PreToolUse", call(number, 0));
    }
    wait_until(|| home.list().len() == count);
    clients
}

/// How many times as long as the empty program a hook may take.
fn hook_budget() -> f64 {
    if static_build().is_some() { 1.2 } else { 1.75 }
}

pub fn hook() {
    let home = Home::new();
    let (empty, clients) = (empty_program(&home), busy_sessions(&home, 10));
    let client = &clients[0];
    for (size, bytes, rounds) in
        [("200 B", 200, 500), ("2 KB", 2000, 500), ("200 KB", 200_000, 100), ("20 MB", 20_000_000, 9)]
    {
        // Each is a new event, since a repeated one would be dropped.
        let mut payloads =
            (0..rounds).map(|number| client.payload("PostToolUse", call(number, bytes))).collect::<Vec<_>>();
        let sample = payloads[0].clone();
        let [ours, floor] = compare(
            rounds,
            [&mut || run_hook(&mut client.hook_command(), payloads.pop().unwrap().as_bytes()), &mut || {
                drop(feed(&mut home.command(&empty), sample.as_bytes()))
            }],
        );
        report(&format!("hook, {size} payload"), millis(ours), "ms", Some(250.0));
        if bytes <= 2000 {
            report(
                &format!("  against an empty Rust program ({:.2} ms)", millis(floor)),
                ours.div_duration_f64(floor),
                "×",
                Some(hook_budget()),
            );
        }
    }
    let mut percent = 0;
    let mut status = || {
        percent += 1;
        assert!(
            client.status_line(json!({ "context_window": { "used_percentage": percent % 100 } })).starts_with("Opus")
        );
    };
    let [ours, floor] = compare(500, [&mut status, &mut || drop(feed(&mut home.command(&empty), b"{}"))]);
    report("status line", millis(ours), "ms", None);
    report(
        &format!("  against an empty Rust program ({:.2} ms)", millis(floor)),
        ours.div_duration_f64(floor),
        "×",
        Some(2.0),
    );
    for (size, bytes) in [("200 KB", 200_000), ("20 MB", 20_000_000)] {
        let payload = json!({ "model": { "display_name": "Opus" }, "unknown": call(0, bytes) }).to_string();
        let mut command = home.andon(&["statusline"]);
        let [taken] = compare(9, [&mut || assert!(feed(&mut command, payload.as_bytes()).stdout.starts_with(b"Opus"))]);
        report(&format!("status line, {size} payload"), millis(taken), "ms", None);
    }
}

/// Hooks mostly come after a pause, when the processor's caches are cold and the daemon is asleep.
pub fn hook_after_pause() {
    const PAUSE: Duration = Duration::from_secs(5);
    const ROUNDS: usize = 15;
    let home = Home::new();
    let (empty, clients) = (empty_program(&home), busy_sessions(&home, 10));
    let sample = |number| {
        let payload = clients[0].payload("PostToolUse", call(number, 200));
        let (mut hook, mut floor) = (clients[0].hook_command(), home.command(&empty));
        thread::sleep(PAUSE);
        let ours = time(|| run_hook(&mut hook, payload.as_bytes()));
        thread::sleep(PAUSE);
        (ours, time(|| drop(feed(&mut floor, payload.as_bytes()))))
    };
    let (ours, floor) = (0..ROUNDS).map(sample).unzip();
    let (ours, floor) = (median(ours), median(floor));
    report("hook, after a pause of 5 s", millis(ours), "ms", None);
    let what = format!("  against an empty Rust program after the same ({:.2} ms)", millis(floor));
    report(&what, ours.div_duration_f64(floor), "×", Some(hook_budget()));
}

pub fn list() {
    for (count, budget) in [(1, 3.0), (10, 3.0), (1000, 15.0)] {
        let home = Home::new();
        let _clients = busy_sessions(&home, count);
        let [table, json] =
            compare(100, [&mut || drop(home.ok(&["list"])), &mut || drop(home.ok(&["list", "--format", "json"]))]);
        report(&format!("list, {count} sessions"), millis(table), "ms", Some(budget));
        report(&format!("list --format json, {count} sessions"), millis(json), "ms", Some(budget));
    }
}

/// Sends events as hooks do, each on a new connection and each waiting until it is journalled.
pub fn send_events(home: &Home, clients: &[Client], count: usize) {
    const SENDERS: usize = 8;
    let first = Stamp::now();
    let sessions: Vec<_> = clients
        .iter()
        .map(|client| (client.payload("PreToolUse", call(0, 600)), os::process::identify(client.pid())))
        .collect();
    let sessions: Vec<_> = sessions
        .iter()
        .map(|(payload, process)| (claude::hook::decode(payload, &Defaults::default()).unwrap(), *process))
        .collect();
    let send = |sender: usize| {
        for number in (sender..count).step_by(SENDERS) {
            let (hook, process) = &sessions[number / SENDERS / 2 % sessions.len()];
            let name = ["PreToolUse", "PostToolUse"][number / SENDERS % 2].into();
            let hook = Event { name, call: Some(format!("toolu_{sender}_{}", number / SENDERS / 2)), ..hook.clone() };
            let input = Input::Event(Box::new(hook), Origin { process: *process, ..Origin::default() });
            let receipt: Receipt =
                client::ask_running(&home.paths, &request::Event(Stamp(first.0 + number as i64), input), TIMEOUT)
                    .unwrap();
            assert!(receipt.journalled);
        }
    };
    thread::scope(|scope| (0..SENDERS).for_each(|sender| drop(scope.spawn(move || send(sender)))));
}

pub fn events() {
    let count = 1_000_000;
    for sessions in [10, 1000] {
        let home = Home::new();
        let clients = busy_sessions(&home, sessions);
        let seconds = time(|| send_events(&home, &clients, count)).as_secs_f64();
        let rate = count as f64 / seconds;
        report(
            &format!("{count} events, {sessions} sessions: {rate:.0} a second, so each"),
            1e6 / rate,
            "µs",
            Some(100.0),
        );
        let files = fs::read_dir(&home.paths.state_dir).unwrap().flatten();
        let journal = files.filter(|file| file.file_name().to_string_lossy().starts_with("journal"));
        report(
            "  the journal afterwards",
            journal.map(|file| file.metadata().unwrap().len()).sum::<u64>() as f64 / 1e6,
            "MB",
            Some(50.0),
        );
        report("  the daemon afterwards", resident_mib(home.daemon().unwrap().pid), "MiB", None);
        let restart = || {
            home.stop_daemon();
            time(|| assert_eq!(home.ok(&["list"]).lines().count(), sessions + 1))
        };
        let restart = median(std::iter::repeat_with(restart).take(9).collect());
        report("  a restart, until list has answered", millis(restart), "ms", Some(100.0));
    }
}

/// Reports on a daemon to which nothing happens, except that `redrawn` ask for their status lines as clients do.
pub fn watch_idle(what: &str, home: &Home, redrawn: &[Client]) {
    const REFRESH: Duration = Duration::from_secs(REFRESH_SECONDS as u64);
    let daemon = home.daemon().unwrap().pid;
    let limits = json!({ "five_hour": { "used_percentage": 27, "resets_at": clock::now().0 / 1000 + 7200 } });
    let pass = |refreshes: u32| {
        if redrawn.is_empty() {
            return thread::sleep(REFRESH * refreshes);
        }
        for client in (0..refreshes).flat_map(|_| redrawn) {
            client.status_line(json!({ "rate_limits": limits }));
            thread::sleep(REFRESH / redrawn.len() as u32);
        }
    };
    // Until its spare threads have gone, since their time would go with them.
    pass(2);
    let before = cpu_time(daemon);
    // Five minutes, in which it notes once that the turns go on.
    let watched = time(|| pass(10));
    let what = format!("daemon, 10 sessions, {what}");
    report(&what, 100.0 * (cpu_time(daemon) - before).div_duration_f64(watched), "% CPU", Some(0.02));
    report(&format!("{what}: private"), private_mib(daemon), "MiB", Some(2.0));
    report(&format!("{what}: resident"), resident_mib(daemon), "MiB", None);
}

pub fn idle() {
    let (home, other) = (Home::new(), Home::new());
    let (_clients, redrawn) = (busy_sessions(&home, 10), busy_sessions(&other, 10));
    let daemon = home.daemon().unwrap().pid;
    report("daemon, 10 sessions, at work: private", private_mib(daemon), "MiB", None);
    report("daemon, 10 sessions, at work: resident", resident_mib(daemon), "MiB", None);
    thread::scope(|scope| {
        scope.spawn(|| watch_idle("idle", &home, &[]));
        watch_idle("idle, status lines redrawn", &other, &redrawn);
    });
}
