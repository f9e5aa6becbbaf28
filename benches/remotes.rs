//! Other machines, each a real daemon and a real `andon stream`. The network's own delay is left out.

use crate::{
    far::{self, Unlink},
    home::{Home, TIMEOUT, wait_until},
    measure::{compare, cpu_time, median, millis, report, resident_mib, time},
};
use andon::{
    agents::claude::{self, hook::Defaults},
    host::{
        ipc::{
            client::{self, Watch},
            request,
        },
        store::inbox::Stamp,
    },
    model::{event::Origin, input::Input},
};
use serde_json::json;
use std::{thread, time::Duration};

const ROUNDS: usize = 300;

/// Hands a daemon one event, as a hook does.
fn send(home: &Home, session: usize, event: &str, command: &str) {
    let payload = json!({
        "session_id": format!("5f0c1c2e-8a47-4d0b-9d55-{session:012}"),
        "transcript_path": format!("/home/me/.claude/projects/-home-me-project-{session}/{session:036}.jsonl"),
        "cwd": format!("/home/me/project-{session}"),
        "permission_mode": "default",
        "hook_event_name": event,
        "tool_name": "Bash",
        "tool_input": { "command": command, "description": "Run the tests of one part" },
    });
    let hook = claude::hook::decode(&payload.to_string(), &Defaults::default()).unwrap();
    let request = request::Event(Stamp::now(), Input::Event(Box::new(hook), Origin::default()));
    client::ask_running(&home.paths, &request, TIMEOUT).unwrap();
}

pub fn run() {
    for (machines, sessions) in [(1, 1), (1, 10), (50, 20), (1, 1000)] {
        follow(machines, sessions);
    }
    flood();
}

fn follow(machines: usize, sessions: usize) {
    const WATCHED: Duration = Duration::from_secs(12);
    let (near, fars) = (Home::new(), (0..machines).map(|_| Home::new()).collect::<Vec<_>>());
    let _unlink = Unlink(&near);
    for far in &fars {
        far.list();
        // Enough events to fill each session's inspector.
        for (session, call) in (0..sessions).flat_map(|session| (0..4).map(move |call| (session, call))) {
            ["PreToolUse", "PostToolUse"]
                .into_iter()
                .for_each(|event| send(far, session, event, &format!("make {call}")));
        }
    }
    let entries = fars.iter().enumerate().map(|(number, far)| far::entry(&format!("box-{number}"), far, "3s"));
    near.list();
    let mut watch = Watch::start(&near.paths).unwrap();
    let connecting = time(|| {
        near.configure(&entries.collect::<String>());
        while watch.view.sessions.len() < machines * sessions {
            watch.wait().unwrap();
        }
    });
    let mut samples: Vec<_> = (0..ROUNDS)
        .map(|round| {
            thread::sleep(Duration::from_millis(30));
            let (machine, command) = (round % machines, format!("cargo test part-{round}"));
            time(|| {
                send(&fars[machine], round / machines % sessions, "PermissionRequest", &command);
                let shown = |watch: &Watch| {
                    let mut fields = watch.view.sessions.iter().flat_map(|session| session.fields.iter());
                    fields.any(|(_, value)| value.as_str() == command)
                };
                while !shown(&watch) {
                    watch.wait().unwrap();
                }
            })
        })
        .collect();
    samples.sort_unstable();
    let daemon = near.daemon().unwrap().pid;
    report(
        &format!("{machines} × {sessions} sessions: hook there to view here"),
        millis(median(samples.clone())),
        "ms",
        Some(20.0),
    );
    report("  95th percentile", millis(samples[ROUNDS * 95 / 100]), "ms", Some(20.0));
    report("  config saved, until all are shown", millis(connecting), "ms", None);
    report("  the daemon here", resident_mib(daemon), "MiB", Some(30.0));
    let before = cpu_time(daemon);
    thread::sleep(WATCHED);
    report("  the daemon here, idle", 100.0 * (cpu_time(daemon) - before).div_duration_f64(WATCHED), "% CPU", None);
}

/// A local event beside machines that send as fast as they can, against one with no remotes.
fn flood() {
    let (near, quiet) = (Home::new(), Home::new());
    let _unlink = Unlink(&near);
    let changes = r#"awk 'BEGIN { print "{\"andon_stream\":{\"version\":1,\"heartbeat_ms\":3000}}"; for (n = 1; ; n++)
        printf "{\"session\":{\"id\":\"a\",\"state\":\"%s\"}}\n{\"beat\":{\"now\":0,\"sent\":%d}}\n", n % 2 ? "running" : "error", n }'"#;
    near.configure(&(far::scripted("changes", changes) + &far::scripted("garbage", "yes")));
    quiet.list();
    wait_until(|| !near.list().is_empty());
    let daemon = near.daemon().unwrap().pid;
    // Past the burst that a snapshot is allowed.
    thread::sleep(Duration::from_secs(2));
    let (before, mut medians) = (cpu_time(daemon), [Duration::ZERO; 2]);
    let lasted = time(|| {
        let mut rest = || thread::sleep(Duration::from_millis(10));
        let (mut flooded, mut alone) = (|| send(&near, 0, "PreToolUse", "ls"), || send(&quiet, 0, "PreToolUse", "ls"));
        let [flooded, _, alone, _] = compare(ROUNDS, [&mut flooded, &mut rest.clone(), &mut alone, &mut rest]);
        medians = [flooded, alone];
    });
    report("a local event during two floods", millis(medians[0]), "ms", None);
    report("  with no remotes", millis(medians[1]), "ms", None);
    report("  the flooded daemon", 100.0 * (cpu_time(daemon) - before).div_duration_f64(lasted), "% CPU", None);
    report("  the flooded daemon", resident_mib(daemon), "MiB", Some(30.0));
}
