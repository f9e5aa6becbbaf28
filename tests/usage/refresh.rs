//! `refresh_usage` and `andon usage --refresh`, with a script standing in for `claude`.

use super::command::{cache, percents, shown};
use crate::home::{Home, Running, wait_for};
use andon::{agents::claude::PROBE_SESSION, model::usage::RefreshOutcome};
use serde_json::{Value, json};
use std::process::Command;

/// `andon` with only the stand-in for a client, which does `work` and then reports whether there are limits.
fn andon(home: &Home, arguments: &[&str], work: &str, available: bool) -> Command {
    let reply = json!({"type": "control_response", "response": {"response": {"rate_limits_available": available}}});
    home.write("script", format!("#!/bin/sh\ncd \"$HOME\"\necho \"$* $(cat)\" >> calls\n{work}\necho '{reply}'\n"));
    // Written by another process, so that no thread of ours can hold it open while it is run.
    let install =
        "mkdir -p bin && cp script bin/claude && chmod +x bin/claude && ln -sf $(command -v cat) $(command -v cp) bin";
    assert!(home.command("sh").args(["-c", install]).status().unwrap().success());
    let mut command = home.andon(arguments);
    command.env("PATH", home.path().join("bin"));
    command
}

fn refresh(home: &Home, work: &str, available: bool) -> Value {
    serde_json::from_slice(
        &andon(home, &["usage", "--refresh", "-f", "json"], work, available).output().unwrap().stdout,
    )
    .unwrap()
}

fn old_cache(home: &Home) {
    let mut old: Value = serde_json::from_str(&cache(31)).unwrap();
    let fetched = &mut old["cachedUsageUtilization"]["fetchedAtMs"];
    *fetched = json!(fetched.as_i64().unwrap() - 600_000);
    home.write(".claude/.claude.json", old.to_string());
    home.write("fresh.json", cache(47));
}

const FETCH: &str = r#"cp fresh.json "$CLAUDE_CONFIG_DIR/.claude.json""#;

#[test]
fn a_refresh_is_judged_by_the_cache_and_a_throttled_one_keeps_the_figures() {
    let home = Home::new();
    old_cache(&home);
    let throttled = refresh(&home, "", true);
    assert_eq!(throttled["limits"][0]["percent"], 31.0);
    assert!(throttled["refresh"]["note"].as_str().unwrap().contains("throttled"));
    assert!(home.ok(&["usage"]).contains("10 min ago"));
    assert!(refresh(&home, "", false)["refresh"]["note"].as_str().unwrap().contains("API key"));
    let fresh = refresh(&home, FETCH, true);
    assert_eq!((&fresh["limits"][0]["percent"], &fresh["refresh"]["note"]), (&json!(47.0), &json!("ok")));
    assert!(["--safe-mode", PROBE_SESSION, "get_usage"].iter().all(|word| home.read("calls").contains(word)));
}

#[test]
fn a_missing_or_old_client_is_named() {
    let home = Home::new();
    old_cache(&home);
    let said = |command: &mut Command| String::from_utf8(command.output().unwrap().stderr).unwrap();
    let mut command = andon(&home, &["usage", "--refresh"], "echo 'unknown option --safe-mode' >&2; exit 1", true);
    assert!(said(&mut command).contains("unknown option --safe-mode"));
    assert!(said(command.env("PATH", home.path())).contains("`claude`"));
}

#[test]
fn the_daemon_refreshes_only_when_the_config_says_so() {
    let home = Home::new();
    old_cache(&home);
    let _daemon = Running(andon(&home, &["daemon"], FETCH, true).spawn().unwrap());
    wait_for(|| home.daemon(), Option::is_some);
    wait_for(|| shown(&home), |account| account.scan.is_some());
    assert_eq!(home.read("calls"), "");
    home.configure("refresh_usage = true");
    let refreshed = wait_for(|| shown(&home), |account| percents(account)[0] == 47.0 && account.refresh.is_some());
    assert_eq!((refreshed.refresh.unwrap().outcome, home.read("calls").lines().count()), (RefreshOutcome::Fresh, 1));
}

#[test]
fn a_warning_goes_when_refreshing_is_turned_off() {
    let home = Home::new();
    old_cache(&home);
    home.configure("refresh_usage = true");
    let _daemon = Running(andon(&home, &["daemon"], "", true).spawn().unwrap());
    wait_for(|| home.daemon(), Option::is_some);
    wait_for(|| shown(&home), |account| account.failed_refresh().is_some());
    assert!(home.ok(&["usage"]).contains("throttled"));
    home.configure("");
    wait_for(|| shown(&home), |account| account.failed_refresh().is_none());
    assert!(!home.ok(&["usage"]).contains("throttled"));
}

#[test]
fn the_probe_never_shows_as_a_session() {
    let home = Home::new();
    let (mut probe, api) = (home.client("probe"), home.client("api"));
    probe.session = PROBE_SESSION.into();
    for client in [&probe, &api] {
        client.file(json!({"status": "busy"}));
        client.hook("UserPromptSubmit", json!({}));
    }
    home.expect(&["api running"]);
}
