//! `andon log`, with real daemons.

use crate::home::{Home, wait_for};
use andon::{
    base::time::Millis,
    host::{
        clock,
        store::{
            inbox::{Inbox, Stamp},
            turns::{self, TurnLog},
        },
        uninstalled,
    },
    model::{
        state::State,
        turns::{Entry, Outcome, Sighting, Who},
    },
};
use serde_json::{Value, json};
use std::{fs, time::Duration};

const MINUTE: Duration = Duration::from_mins(1);

fn json_since(home: &Home, since: &str) -> Vec<Value> {
    serde_json::from_str(&home.ok(&["log", "--since", since, "--format", "json"])).unwrap()
}

/// Those of the last hour, each as `label outcome`.
pub fn turns(home: &Home) -> Vec<String> {
    let word = |turn: &Value, key| turn[key].as_str().unwrap_or("runs").to_owned();
    json_since(home, "1h").iter().map(|turn| format!("{} {}", word(turn, "label"), word(turn, "outcome"))).collect()
}

#[track_caller]
fn expect(home: &Home, expected: &[&str]) {
    wait_for(|| turns(home), |turns| turns == expected);
}

fn who(agent: &str, label: &str) -> Who {
    let (id, root) = (format!("{agent}-id"), format!("/work/{agent}"));
    Who { id, agent: agent.into(), label: label.into(), project: label.into(), root, ..Who::default() }
}

/// Logs a session that worked for ten minutes from `at`, waited five for Bash, and ended.
fn log_session(home: &Home, who: Who, at: Millis, outcome: Outcome) {
    home.paths.create_state_dir().unwrap();
    let mut log = TurnLog::of(&home.paths);
    let seen = |state, minutes| Sighting::new(who.clone(), state, 0, at + MINUTE * minutes);
    let asked = Sighting { tool: "Bash".into(), ..seen(State::WaitingPermission, 10) };
    let ended = Sighting { outcome: Some(outcome), gone: true, ..seen(State::WaitingPermission, 15) };
    [seen(State::Running, 0), asked, ended].into_iter().for_each(|seen| log.append(Entry::Sighting(Box::new(seen))));
    log.commit(at).unwrap();
}

/// All that the log's files hold.
fn bytes(home: &Home) -> String {
    let read = |extension| fs::read(turns::path(&home.paths).with_extension(extension)).unwrap_or_default();
    String::from_utf8_lossy(&[read("db"), read("db-wal")].concat()).into()
}

#[test]
fn an_empty_day_says_so_and_makes_no_file() {
    let home = Home::new();
    assert_eq!(home.ok(&["log"]), "No turns today.\n");
    assert_eq!(home.ok(&["log", "--format", "json"]), "[]\n");
    assert!(home.ok(&["log", "--since", "2020-02-03 14:05"]).starts_with("No turns since Mon 3 Feb 2020 14:05."));
    assert!(!turns::path(&home.paths).exists());
}

#[test]
fn the_json_has_exactly_its_keys_oldest_first() {
    let (home, at) = (Home::new(), Millis::from_seconds(clock::now().seconds() - 3000));
    let client = home.client("api");
    log_session(&home, who("codex", "web"), at, Outcome::Died);
    client.hook("UserPromptSubmit", json!({}));
    expect(&home, &["web died", "api runs"]);
    let turns = json_since(&home, "1h");
    let died = json!({
        "session_id": "codex-id", "agent": "codex", "label": "web", "started_at": at.seconds(),
        "ended_at": at.seconds() + 900, "outcome": "died", "work_seconds": 600, "waited_seconds": 300,
    });
    assert_eq!((&turns[0], &turns[1]["ended_at"], &turns[1]["agent"]), (&died, &Value::Null, &json!("claude")));
    assert_eq!(json_since(&home, &(at.seconds() + 899).to_string())[0], died);
    assert_eq!(json_since(&home, &(at.seconds() + 901).to_string()).len(), 1);
    for since in
        ["Yesterday", "yesterday 13:30", "2020-01-01 9:30", "7d", "2h ago", "2020-01-01", "2020-01-01T10:00:00Z"]
    {
        assert_eq!(json_since(&home, since).len(), 2, "{since}");
    }
    home.ok(&["log", "--since", "9:30"]);
    for since in ["lunch", "", "30", "25:00", "2020-13-01"] {
        assert!(home.fails(&["log", "--since", since]).contains("such as 2h or 7d"), "{since}");
    }
}

#[test]
fn today_is_the_zones_own_and_a_turn_across_midnight_is_split() {
    // Where it is now about three in the morning.
    let (home, now) = (Home::new(), clock::now());
    let minutes_east = (180 - now.seconds() / 60).rem_euclid(1440);
    let zone = |east: i64| format!("AAA-{}:{:02}", east / 60, east % 60);
    log_session(
        &home,
        who("claude", "api"),
        Millis::from_seconds(now.seconds() / 60 * 60) - MINUTE * 184,
        Outcome::Done,
    );
    let headline = |zone: String| {
        let output = home.andon(&["log"]).env("TZ", zone).output().unwrap().stdout;
        String::from_utf8(output).unwrap().lines().next().unwrap().to_owned()
    };
    assert_eq!(headline(zone(minutes_east)), "Today: 1 turn, 6m00s worked, 5m00s waiting for you");
    assert_eq!(headline(zone((minutes_east + 60) % 1440)), "Today: 1 turn, 10m00s worked, 5m00s waiting for you");
    assert_eq!(headline(zone((minutes_east + 1380) % 1440)), "No turns today.");
}

#[cfg(unix)]
#[test]
fn the_text_fits_80_columns_and_says_what_to_allow_and_how_to_resume() {
    let (home, at) = (Home::new(), clock::now() - MINUTE * 50);
    let long = |name: &str| format!("customer-portal-frontend-monorepo ({name})");
    let title = Some("Move every invoice over to the new tax rules, and keep the old ones readable".into());
    for (agent, name) in [("claude", "one"), ("codex", "two"), ("gemini", "three"), ("opencode", "four")] {
        let who = Who { title: title.clone(), project: "portal".into(), ..who(agent, &long(name)) };
        log_session(&home, who, at, if agent == "gemini" { Outcome::Died } else { Outcome::Done });
    }
    log_session(&home, Who { job: true, id: "job".into(), ..who("claude", "triage") }, at, Outcome::Done);
    let text = home.ok(&["log", "--since", "1h"]);
    let lines: Vec<_> = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    assert!(text.lines().all(|line| line.chars().count() <= 80), "{text}");
    assert!(lines[0].ends_with(": 5 turns, 50m00s worked, 25m00s waiting for you"), "{text}");
    assert!(
        ["one)", "two)", "three)", "four)"].iter().all(|end| lines[3..7].iter().any(|row| row.contains(end))),
        "{text}"
    );
    assert!(lines[7].starts_with("jobs 10m00s 5m00s done"), "{text}");
    assert!(lines.contains(&"portal 4 40m00s 20m00s".into()) && lines.contains(&"Bash 5 25m00s".into()), "{text}");
    let commands: Vec<_> = lines.iter().filter(|line| line.starts_with("cd ")).collect();
    let expected = [
        "cd /work/gemini && gemini --resume gemini-id",
        "cd /work/claude && claude --resume claude-id",
        "cd /work/codex && codex resume codex-id",
        "cd /work/opencode && opencode --session opencode-id",
    ];
    assert_eq!(commands, expected);
}

#[test]
fn a_failure_that_no_row_shows_is_listed_by_name() {
    let (home, at) = (Home::new(), clock::now() - MINUTE * 50);
    let job = |name: &str| Who { job: true, id: name.into(), ..who("claude", name) };
    log_session(&home, job("triage"), at, Outcome::Died);
    log_session(&home, job("lint"), at + MINUTE, Outcome::Done);
    log_session(&home, job("nightly"), at + MINUTE * 2, Outcome::Failed);
    log_session(&home, who("codex", "web"), at + MINUTE * 3, Outcome::Failed);
    log_session(&home, who("codex", "web"), at + MINUTE * 20, Outcome::Died);
    let text = home.ok(&["log", "--since", "1h"]);
    let rows = text.lines().skip_while(|line| !line.ends_with("EARLIER TURN")).skip(1);
    let rows: Vec<_> = rows.map_while(|row| row.split_once("  ")).collect();
    let rows: Vec<_> = rows.iter().map(|(name, end)| (*name, end.split_whitespace().next().unwrap())).collect();
    assert_eq!(rows, [("web", "failed"), ("nightly (job)", "failed"), ("triage (job)", "died")], "{text}");
}

#[cfg(unix)]
#[test]
fn a_resume_command_runs_nothing_but_the_agent_whatever_the_names() {
    let (home, at) = (Home::new(), clock::now() - MINUTE * 50);
    let odd = "it's $(touch pwned) `touch pwned` \"a\" \\ ; * !x";
    let root = home.write(format!("{odd}/file"), "").parent().unwrap().display().to_string();
    let session = Who { id: odd.into(), root: root.clone(), account: Some(root.clone()), ..who("claude", "api") };
    log_session(&home, session, at, Outcome::Died);
    log_session(
        &home,
        Who { id: "--dangerously-skip-permissions".into(), ..who("claude", "option") },
        at,
        Outcome::Died,
    );
    log_session(&home, Who { root: "/a\n\x1b[2J".into(), ..who("claude", "control") }, at, Outcome::Died);
    let text = home.ok(&["log", "--since", "1h"]);
    let [command] = text.lines().filter(|line| line.starts_with("  ")).collect::<Vec<_>>()[..] else {
        panic!("{text}")
    };
    crate::remotes::far::script(
        &home,
        "stand-ins/claude",
        r#"printf '%s\n' "$(basename "$PWD")" "$CLAUDE_CONFIG_DIR" "$@""#,
    );
    let ran = home.command("sh").args(["-c", command]).output().unwrap().stdout;
    assert_eq!(String::from_utf8(ran).unwrap(), format!("{odd}\n{root}\n--resume\n{odd}\n"));
    assert!(!home.path().join("pwned").exists() && !home.path().join(odd).join("pwned").exists());
}

#[test]
fn a_killed_daemon_loses_and_doubles_nothing() {
    let home = Home::new();
    let (mut client, mut expected) = (home.client("api"), Vec::new());
    for turn in 0..3 {
        for event in ["UserPromptSubmit", "Stop"] {
            let mut daemon = home.start_daemon(&[]);
            client.hook(event, json!({ "prompt": format!("turn {turn}"), "last_assistant_message": turn.to_string() }));
            daemon.kill();
        }
        expected.push("api done");
    }
    client.hook("UserPromptSubmit", json!({}));
    home.expect(&["api running"]);
    client.process.kill();
    expected.push("api died");
    expect(&home, &expected);
    home.stop_daemon();
    assert_eq!(turns(&home), expected);
}

#[cfg(unix)]
#[test]
fn a_wait_counts_until_the_daemon_stops_though_its_client_then_goes_without_a_word() {
    let home = Home::new();
    let mut client = home.client("api");
    client.hook("PermissionRequest", crate::remotes::bash("make"));
    let waited = || json_since(&home, "1h")[0]["waited_seconds"].as_u64();
    expect(&home, &["api runs"]);
    wait_for(waited, |seconds| *seconds >= Some(2));
    home.stop_daemon();
    client.process.kill();
    expect(&home, &["api died"]);
    assert!(waited() >= Some(2));
}

#[test]
fn what_came_while_no_daemon_ran_is_shown_without_one_and_logged_once_by_the_next() {
    let home = Home::new();
    home.paths.create_state_dir().unwrap();
    uninstalled::mark(&home.paths).unwrap();
    let bash = || crate::remotes::bash("make");
    let events = [
        ("UserPromptSubmit", json!({}), 600),
        ("PermissionRequest", bash(), 500),
        ("PostToolUse", bash(), 470),
        ("Stop", json!({}), 400),
    ];
    // A stamp is microseconds, and then ten bits of a pid.
    let now = Stamp::now();
    for (event, fields, ago) in events {
        let input = crate::remotes::hook("api", event, fields);
        Inbox::of(&home.paths).leave(Stamp(now.0 - ((ago * 1_000_000) << 10)), &input).unwrap();
    }
    let without = json_since(&home, "1h");
    assert_eq!(
        (without.len(), &without[0]["work_seconds"], &without[0]["waited_seconds"]),
        (1, &json!(170), &json!(30))
    );
    assert!(home.daemon().is_none() && !turns::path(&home.paths).exists());
    let _daemon = home.start_daemon(&[]);
    assert_eq!(json_since(&home, "1h"), without);
    home.stop_daemon();
    uninstalled::mark(&home.paths).unwrap();
    assert_eq!(json_since(&home, "1h"), without);
}

#[test]
fn no_prompt_or_command_is_kept_and_hiding_text_erases_the_titles() {
    let home = Home::new();
    let client = home.client("api");
    client.file(json!({ "status": "busy", "name": "Private title", "nameSource": "auto" }));
    client.hook("UserPromptSubmit", json!({ "prompt": "unkept prompt" }));
    client.hook("PermissionRequest", json!({ "tool_name": "Bash", "tool_input": { "command": "unkept command" } }));
    client.hook("StopFailure", json!({ "error": "server_error", "last_assistant_message": "unkept reply" }));
    wait_for(|| home.ok(&["log", "--since", "1h"]), |text| text.contains("Private title") && text.contains("failed"));
    assert!(bytes(&home).contains("Private title") && !bytes(&home).contains("unkept"));

    home.configure("hide_text = true");
    assert!(!home.ok(&["log", "--since", "1h"]).contains("Private"));
    wait_for(|| (turns(&home), bytes(&home).contains("Private")), |(_, is_kept)| !is_kept);
    assert_eq!(turns(&home)[0], "api failed");
    home.configure(&format!("ignore = [{}]", json!(client.root)));
    assert_eq!(turns(&home), [""; 0]);
}

#[test]
fn the_config_turns_it_off() {
    let home = Home::new();
    home.configure("log_turns = false");
    let client = home.client("api");
    client.hook("UserPromptSubmit", json!({}));
    home.expect(&["api running"]);
    assert!(home.fails(&["log"]).contains("turned off by `log_turns = false`"));
    home.stop_daemon();
    assert!(!turns::path(&home.paths).exists());
}

#[test]
fn only_a_change_of_state_is_written() {
    let home = Home::new();
    let client = home.client("api");
    client.hook("UserPromptSubmit", json!({}));
    expect(&home, &["api runs"]);
    let before = bytes(&home);
    for event in ["PreToolUse", "PostToolUse"] {
        client.hook(event, crate::remotes::bash("make"));
    }
    home.configure("mute = true");
    wait_for(|| home.log(), |log| log.contains("read the config again"));
    assert_eq!(turns(&home), ["api runs"]);
    assert!(bytes(&home) == before);
}

#[cfg(unix)]
#[test]
fn another_machines_turns_are_logged_once_with_where_to_resume_them() {
    use crate::remotes::far;
    let (there, here) = (Home::new(), Home::new());
    let _unlink = far::Unlink(&here);
    here.configure(&far::entry("box", &there, "1s"));
    let mut client = there.client("api");
    client.hook("UserPromptSubmit", json!({}));
    expect(&here, &["box:api runs"]);
    here.stop_daemon();
    client.hook("Stop", json!({}));
    expect(&here, &["box:api done"]);
    here.stop_daemon();
    client.hook("UserPromptSubmit", json!({ "prompt": "again" }));
    expect(&here, &["box:api done", "box:api runs"]);
    client.process.kill();
    expect(&here, &["box:api done", "box:api died"]);
    let text = here.ok(&["log", "--since", "1h"]);
    assert!(text.contains("api on box, died") && text.contains("claude --resume api-id"), "{text}");
}
