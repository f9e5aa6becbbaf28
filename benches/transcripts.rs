//! `andon usage` on a tree of transcripts: the first scan, the same report again, and one after a line was added.
//!
//! `BENCH_TRANSCRIPTS` lists Claude's or Codex's directories to measure, like `PATH`; without it, four are made up. A directory
//! may hold an `expected.json` whose `totals` the report must equal. `BENCH_CCUSAGE` lists ccusage's native binaries to
//! compare with. `rg -c`, if installed, is the floor.

use crate::{
    home::Home,
    measure::{compare, median, memory_mib, millis, report, time},
};
use serde_json::{Value, json};
use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

/// Of each made-up response: input, output, and the cache's writes and reads.
const TOKENS: [usize; 4] = [3, 400, 900, 70_000];

const ROUNDS: usize = 5;
const EVERYTHING: [&str; 5] = ["usage", "--format", "json", "--days", "36500"];

/// How an agent keeps its transcripts.
struct Agent {
    name: &'static str,
    variable: &'static str,
    folder: &'static str,
    /// Where its keys are in the report.
    keys: &'static str,
    /// The lines of a session's response with this number, and of its tool's result.
    exchange: fn(usize, usize) -> String,
}

const CLAUDE: Agent = Agent { name: "claude", variable: "CLAUDE_CONFIG_DIR", folder: "projects", keys: "", exchange };
const CODEX: Agent = Agent {
    name: "codex",
    variable: "CODEX_HOME",
    folder: "sessions",
    keys: "/agents/codex",
    exchange: codex_exchange,
};

pub fn run() {
    let listed = |variable| env::var_os(variable).map(|list| env::split_paths(&list).collect::<Vec<_>>());
    let peers = listed("BENCH_CCUSAGE").unwrap_or_default();
    match listed("BENCH_TRANSCRIPTS") {
        Some(trees) => trees.iter().for_each(|tree| measure(&tree.canonicalize().unwrap(), &peers)),
        None => {
            for (agent, sessions) in [(&CLAUDE, 400), (&CLAUDE, 4000), (&CODEX, 400), (&CODEX, 4000)] {
                measure(&make_tree(&Home::new(), agent, sessions), &peers);
            }
        }
    }
}

fn measure(tree: &Path, peers: &[PathBuf]) {
    let home = Home::new();
    let agent = if tree.join(CLAUDE.folder).is_dir() { &CLAUDE } else { &CODEX };
    // The added lines go to a file of our own, so that the tree is only read.
    let growing = home.write(format!(".{}/{}/new/s.jsonl", agent.name, agent.folder), "");
    if agent.name == CLAUDE.name {
        home.configure(&format!("claude_dirs = [{}]", json!(tree)));
    } else {
        // Codex has no such key.
        andon::host::os::files::link(&tree.join(agent.folder), &home.path().join(".codex/archived_sessions")).unwrap();
    }
    let mut growing = fs::File::options().append(true).open(growing).unwrap();
    let _daemon = home.start_daemon(&[]);
    let forget = || fs::remove_file(home.paths.state_dir.join("transcripts.db")).unwrap();
    let finish = |command: &mut Command| assert!(command.stdout(Stdio::null()).status().unwrap().success());

    let found: Value = serde_json::from_str(&home.ok(&EVERYTHING)).unwrap();
    let found = found.pointer(agent.keys).unwrap();
    println!(
        "{}: {} MB in {} files",
        agent.name,
        found["scan"]["bytes_read"].as_u64().unwrap() / 1_000_000,
        found["scan"]["files"]
    );
    if let Ok(expected) = fs::read(tree.join("expected.json")) {
        let totals = &serde_json::from_slice::<Value>(&expected).unwrap()["totals"];
        found["tokens"]
            .as_object()
            .unwrap()
            .iter()
            .for_each(|(kind, count)| assert_eq!(count, &totals[kind], "{kind}"));
        println!("the totals equal expected.json");
    }

    let mut floor = home.command("rg");
    floor.args(["-c", "--no-ignore", "usage\""]).arg(tree.join(agent.folder));
    let has_floor = floor.output().is_ok();
    let mut peer_times = vec![Vec::new(); peers.len()];
    let mut added = 0;
    let [_, first, again, after_line, floor, _] = compare(
        ROUNDS,
        [
            &mut || forget(),
            &mut || finish(&mut home.andon(&EVERYTHING)),
            &mut || finish(&mut home.andon(&EVERYTHING)),
            &mut || {
                added += 1;
                growing.write_all((agent.exchange)(usize::MAX, added).as_bytes()).unwrap();
                finish(&mut home.andon(&EVERYTHING));
            },
            &mut || {
                if has_floor {
                    finish(&mut floor);
                }
            },
            &mut || {
                for (peer, times) in peers.iter().zip(&mut peer_times) {
                    let mut peer = home.command(peer.canonicalize().unwrap());
                    peer.args([agent.name, "daily", "--offline", "--json"]).env(agent.variable, tree);
                    times.push(time(|| finish(&mut peer)));
                }
            },
        ],
    );
    report("first scan", millis(first), "ms", None);
    report("the same report again", millis(again), "ms", None);
    report("after one more response", millis(after_line), "ms", None);
    if has_floor {
        report("rg -c", millis(floor), "ms", None);
        report("first scan / rg -c", first.div_duration_f64(floor), "x", None);
    }
    let peer_times: Vec<_> = peer_times.into_iter().map(median).collect();
    for (peer, took) in peers.iter().zip(&peer_times) {
        let version = home.command(peer.canonicalize().unwrap()).arg("--version").output().unwrap().stdout;
        report(String::from_utf8_lossy(&version).trim(), millis(*took), "ms", None);
    }
    if let Some(&fastest) = peer_times.iter().min() {
        report("first scan / the fastest ccusage", first.div_duration_f64(fastest), "x", Some(0.2));
        report("the same report again / the fastest ccusage", again.div_duration_f64(fastest), "x", Some(0.033));
    }
    if cfg!(target_os = "linux") {
        forget();
        report("peak memory of a first scan", peak_mib(&mut home.andon(&EVERYTHING)), "MiB", Some(40.0));
    }
    println!();
}

/// The high-water mark, as last seen before the process ended.
fn peak_mib(command: &mut Command) -> f64 {
    let (mut child, mut peak) = (command.stdout(Stdio::null()).spawn().unwrap(), 0.0);
    while child.try_wait().unwrap().is_none() {
        peak = memory_mib(child.id(), "VmHWM:").unwrap_or(peak);
        std::thread::sleep(Duration::from_micros(200));
    }
    peak
}

/// About 170 MB for each 400 sessions.
fn make_tree(home: &Home, agent: &Agent, sessions: usize) -> PathBuf {
    const EXCHANGES: usize = 42;
    for session in 0..sessions {
        let text: String = (0..EXCHANGES).map(|number| (agent.exchange)(session, number)).collect();
        home.write(format!("tree/{}/-src-p{}/{session}.jsonl", agent.folder, session % 12), text);
    }
    let [input, output, written, read] = TOKENS.map(|each| each * sessions * EXCHANGES);
    let totals =
        json!({"input": input, "output": output, "cache_write_5m": written, "cache_write_1h": 0, "cache_read": read});
    home.write("tree/expected.json", json!({ "totals": totals }).to_string());
    home.path().join("tree")
}

/// A response of two lines and its tool's result, with their keys in the client's order.
fn exchange(session: usize, number: usize) -> String {
    let envelope =
        format!(r#""timestamp":"2026-11-03T12:00:00.000Z","cwd":"/src/p{}","version":"2.1.358""#, session % 12);
    let [input, output, written, read] = TOKENS;
    let usage = json!({"input_tokens": input, "cache_creation_input_tokens": written, "cache_read_input_tokens": read, "output_tokens": output});
    // ccusage 20.0.11 takes a hundred times as long over a model that it has no price for.
    let message = json!({"id": format!("msg_{session}_{number}"), "model": "claude-opus-4-6", "content": [{"type": "text", "text": code(25)}], "usage": usage});
    let response =
        format!("{{\"message\":{message},\"requestId\":\"req_{number}\",\"type\":\"assistant\",{envelope}}}\n");
    format!("{response}{response}{{\"type\":\"user\",\"message\":{{\"content\":{}}},{envelope}}}\n", code(150))
}

/// A reply's call, its two counts and its tool's result. The first comes after the thread's own line.
fn codex_exchange(session: usize, number: usize) -> String {
    let line = |kind: &str, payload: String| {
        format!(
            "{{\"timestamp\":\"2026-11-03T12:00:{:02}.000Z\",\"type\":\"{kind}\",\"payload\":{{{payload}}}}}\n",
            number % 60
        )
    };
    let usage = |replies: usize| {
        let [input, output, written, read] = TOKENS.map(|each| each * replies);
        json!({"input_tokens": input + written + read, "cached_input_tokens": read, "cache_write_input_tokens": written, "output_tokens": output})
    };
    let (last, total) = (usage(1), usage(number + 1));
    let opening = [
        line("session_meta", format!(r#""id":"t{session}","cwd":"/src/p{}""#, session % 12)),
        line("turn_context", r#""model":"gpt-5""#.into()),
    ];
    let reply = [
        line("response_item", format!(r#""type":"custom_tool_call","input":{}"#, code(45))),
        line("token_usage_record", format!(r#""thread_id":"t{session}","usage":{last},"thread_token_usage":{total}"#)),
        line(
            "event_msg",
            format!(r#""type":"token_count","info":{{"total_token_usage":{total},"last_token_usage":{last}}}"#),
        ),
        line("response_item", format!(r#""type":"custom_tool_call_output","output":{}"#, code(150))),
    ];
    opening.into_iter().filter(|_| number == 0).chain(reply).collect()
}

fn code(lines: usize) -> Value {
    json!("    assert_eq!(value.get(\"key\"), Some(1));\n".repeat(lines))
}
