//! Plan usage through the real binary: the status line, Claude's cache, the daemon and `andon usage`.

use super::tree::{append, lines, response, with};
use crate::home::{Client, Home, feed, wait_for};
use andon::{
    base::time::Millis,
    daemon::restore,
    host::clock,
    model::usage::{AccountView, moment, timestamp},
};
use jiff::tz::TimeZone;
use serde_json::{Value, json};
use std::fs;
use unicode_width::UnicodeWidthStr;

const HOUR: i64 = 3600;
const DAY: i64 = 24 * HOUR;

fn now() -> i64 {
    clock::now().seconds()
}

fn rfc3339(seconds: i64) -> String {
    jiff::Timestamp::from_second(seconds).unwrap().to_string()
}

pub fn usage(home: &Home, arguments: &[&str]) -> Value {
    serde_json::from_str(&home.ok(&[&["usage", "--format", "json"], arguments].concat())).unwrap()
}

/// What the daemon shows its surfaces, without the reading that `andon usage` would do itself.
pub fn shown(home: &Home) -> AccountView {
    restore::view(&home.paths, false).usage.accounts.first().cloned().unwrap_or_default()
}

pub fn percents(account: &AccountView) -> Vec<f32> {
    account.limits.iter().map(|limit| limit.percent).collect()
}

/// A `.claude.json` fetched just now, four days into the week.
pub fn cache(session: u32) -> String {
    let reply = json!({
        "five_hour": {"utilization": session, "resets_at": rfc3339(now() + 2 * HOUR)},
        "seven_day": {"utilization": 40, "resets_at": rfc3339(now() + 3 * DAY)},
        "limits": [{"kind": "weekly_scoped", "percent": 12, "scope": {"model": {"display_name": "Fable\u{1b}[2J"}}}],
        "seven_day_breakdown": {"rows": [{"key": "claude_code", "percent": 50}, {"key": "chat", "percent": 50}]},
        "spend": {"enabled": false},
    });
    let account = json!({"organizationType": "claude_pro", "emailAddress": "private@example.com"});
    let usage = json!({"fetchedAtMs": clock::now(), "utilization": reply});
    json!({"primaryApiKey": "planted-key", "cachedUsageUtilization": usage, "oauthAccount": account}).to_string()
}

fn status_line(home: &Home, session: &str, responses: u32, five_hour: (f64, i64)) -> String {
    let payload = json!({
        "session_id": session, "model": {"display_name": "Opus"}, "context_window": {"used_percentage": 12},
        "cost": {"total_api_duration_ms": responses * 300},
        "rate_limits": {
            "five_hour": {"used_percentage": five_hour.0, "resets_at": five_hour.1},
            "seven_day": {"used_percentage": 4.2, "resets_at": now() + 3 * DAY},
        },
    });
    String::from_utf8(feed(home.andon(&["statusline"]).env("TZ", "UTC0"), payload.to_string().as_bytes()).stdout)
        .unwrap()
}

/// A response in the directory `root`, `ago` seconds ago.
fn work(home: &Home, root: &str, ago: i64, output: u64) {
    let changes =
        [("/cwd", json!(root)), ("/timestamp", json!(rfc3339(now() - ago))), ("/message/usage/input_tokens", json!(0))];
    let folder = root.replace(|character: char| !character.is_ascii_alphanumeric(), "-");
    append(
        &home.claude_dir,
        &format!("{folder}/s.jsonl"),
        lines(&[with(response(&format!("{root}{ago}"), output), &changes)]),
    );
}

fn outputs(report: &Value) -> Vec<(&str, u64)> {
    let projects = report["projects"].as_array().unwrap().iter();
    projects.map(|project| (project["name"].as_str().unwrap(), project["tokens"]["output"].as_u64().unwrap())).collect()
}

#[test]
fn the_status_line_shows_the_believed_limits_and_who_else_needs_you() {
    let (home, reset) = (Home::new(), (now() / HOUR + 2) * HOUR);
    let line = format!("Opus · ctx 12% · 5h 27% (resets {:02}:00) · 7d 4%", reset / HOUR % 24);
    assert_eq!(status_line(&home, "a", 1, (26.6, reset)), line, "before there is a daemon");
    wait_for(|| percents(&shown(&home)), |percents| percents == &[26.6, 4.2]);

    let (api, web) = (home.client("api"), home.client("web"));
    api.hook("PermissionRequest", json!({"tool_name": "Bash"}));
    web.hook("PermissionRequest", json!({"tool_name": "Bash"}));
    wait_for(|| status_line(&home, "idle", 1, (10.0, reset)), |seen| *seen == format!("{line} · 2 others need you"));
    wait_for(|| status_line(&home, "api-id", 1, (10.0, reset)), |seen| *seen == format!("{line} · 1 other needs you"));

    home.stop_daemon();
    let limit = &usage(&home, &[])["limits"][0];
    assert_eq!(
        (&limit["key"], &limit["percent"], &limit["source"]),
        (&json!("session"), &json!(26.6), &json!("statusline"))
    );
}

#[test]
fn the_redraws_of_a_sessions_other_client_change_nothing() {
    let (home, reset) = (Home::new(), now() + HOUR);
    let _daemon = home.start_daemon(&[]);
    let (left, resumed) = (home.client("api"), home.client("api"));
    let draw = |client: &Client, api_ms: u32, percent: u32| {
        client.status_line(json!({
            "context_window": {"used_percentage": percent},
            "cost": {"total_api_duration_ms": api_ms},
            "rate_limits": {"five_hour": {"used_percentage": percent, "resets_at": reset}},
        }));
    };
    left.hook("Stop", json!({}));
    draw(&left, 9000, 20);
    // A resumed session's totals start again from nothing.
    resumed.hook("UserPromptSubmit", json!({}));
    draw(&resumed, 300, 30);
    draw(&left, 9000, 20);
    assert_eq!((percents(&shown(&home)), &home.list()[0]["context_percent"]), (vec![30.0], &json!(30.0)));
}

#[test]
fn a_paused_session_shows_when_its_limit_resets() {
    let (home, reset) = (Home::new(), now() + HOUR);
    let api = home.client("api");
    api.hook("StopFailure", json!({"error": "rate_limit", "last_assistant_message": "You've hit your 5-hour limit"}));
    status_line(&home, "api-id", 1, (100.0, reset));
    wait_for(|| home.list(), |sessions| sessions.iter().any(|it| it["state"] == "paused" && it["resets_at"] == reset));
    let (table, at) = (home.andon(&["list"]).env("TZ", "UTC0").output().unwrap().stdout, Millis::from_seconds(reset));
    assert!(String::from_utf8(table).unwrap().contains(&moment(at, at, &TimeZone::UTC)));
}

#[test]
fn the_daemon_follows_the_cache_and_loses_nothing_when_it_is_damaged() {
    let home = Home::new();
    let _daemon = home.start_daemon(&[]);
    let file = home.claude_dir.join(".claude.json");
    for session in [31, 47] {
        fs::rename(home.write("new.json", format!("\u{feff}{}", cache(session))), &file).unwrap();
        wait_for(|| percents(&shown(&home)), |percents| percents == &[session as f32, 40.0, 12.0]);
    }
    let before = usage(&home, &[]);
    assert_eq!((&before["plan"]["name"], &before["extra_usage"]["state"]), (&json!("Pro"), &json!("off")));
    for damaged in [&cache(99)[..200], "", "[]", r#"{"cachedUsageUtilization":{"fetchedAtMs":1,"utilization":null}}"#] {
        fs::write(&file, damaged).unwrap();
        let after = usage(&home, &[]);
        assert_eq!((&after["limits"][0]["percent"], &after["history"]), (&json!(47.0), &before["history"]));
    }
    fs::remove_file(&file).unwrap();
    assert_eq!(usage(&home, &[])["read_at"], before["read_at"]);
}

#[test]
fn without_claude_config_dir_the_cache_is_beside_the_directory() {
    let home = Home::new();
    home.write(".claude.json", cache(31));
    let output = home.andon(&["usage", "-f", "json"]).env_remove("CLAUDE_CONFIG_DIR").output().unwrap();
    assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap()["limits"][0]["percent"], 31.0);
}

#[test]
fn no_secret_of_claudes_is_kept_or_printed_and_the_login_is_left_alone() {
    let home = Home::new();
    home.write(".claude/.claude.json", cache(31));
    let login = r#"{"claudeAiOauth":{"accessToken":"planted-token","expiresAt":1}}"#;
    home.write(".claude/.credentials.json", login);
    let mut seen = home.ok(&["usage"]) + &home.ok(&["usage", "-f", "json"]);
    for file in fs::read_dir(&home.paths.state_dir).unwrap() {
        seen += &String::from_utf8_lossy(&fs::read(file.unwrap().path()).unwrap_or_default());
    }
    assert!(seen.contains("weekly_scoped:Fable") && !seen.contains("planted") && !seen.contains("private@"));
    assert_eq!(home.read(".claude/.credentials.json"), login);
}

#[test]
fn the_daemon_shares_the_week_out_by_itself_until_that_is_turned_off() {
    let home = Home::new();
    work(&home, "/src/api", 0, 300);
    work(&home, "/src/web", 2 * DAY, 100);
    work(&home, "/src/old", 5 * DAY, 900);
    home.write(home.paths.projects_file(), r#"{"/src/api": "Backend"}"#);
    let _daemon = home.start_daemon(&[]);
    home.write(".claude/.claude.json", cache(31));
    let shares =
        || shown(&home).projects.iter().map(|project| format!("{} {}", project.name, project.week)).collect::<Vec<_>>();
    wait_for(shares, |shares| shares == &["Backend 15", "web 5"]);
    let report = usage(&home, &[]);
    assert_eq!((&report["scan"]["bytes_read"], &report["projects"][1]["today"]), (&json!(0), &json!(0.0)));

    home.configure("project_usage = false");
    wait_for(shares, Vec::is_empty);
    assert_eq!(usage(&home, &[])["tokens"], Value::Null);
}

#[test]
fn worktrees_count_under_their_project_and_prices_can_be_overridden() {
    let home = Home::new();
    let (repository, worktree) = (home.path().join("api"), home.path().join("api-fix"));
    home.write("api/.git/worktrees/fix/commondir", "../..\n");
    home.write("api-fix/.git", format!("gitdir: {}\n", repository.join(".git/worktrees/fix").display()));
    let roots = [&repository, &worktree, &repository.join(".claude").join("worktrees").join("deleted")];
    roots.iter().for_each(|root| work(&home, root.to_str().unwrap(), 60, 100));
    let changes = [("/timestamp", json!(rfc3339(now()))), ("/message/model", json!("local")), ("/cwd", json!("/web"))];
    append(&home.claude_dir, "-web/s.jsonl", lines(&[with(response("m", 100), &changes)]));
    assert_eq!(outputs(&usage(&home, &[])), [("api", 300), ("web", 100)]);

    home.configure("[prices.local]\ninput = 0\noutput = 90\n");
    let report = usage(&home, &[]);
    assert_eq!((outputs(&report), &report["projects"][0]["share"]), (vec![("web", 100), ("api", 300)], &json!(75.0)));
}

#[test]
fn days_begin_at_local_midnight_across_daylight_saving() {
    const ZONE: &str = "AAA5BBB,M3.2.0,M11.1.0";
    let (home, zone) = (Home::new(), TimeZone::posix(ZONE).unwrap());
    // Whatever the date, one of these spans has an odd number of clock changes in it.
    for days in [1, 100, 200, 300] {
        let run = || {
            let output =
                home.andon(&["usage", "-f", "json", "--days", &days.to_string()]).env("TZ", ZONE).output().unwrap();
            (serde_json::from_slice::<Value>(&output.stdout).unwrap(), zone.to_datetime(timestamp(clock::now())).date())
        };
        let begins =
            |report: &Value| zone.to_datetime(jiff::Timestamp::from_second(report["since"].as_i64().unwrap()).unwrap());
        let (report, _) = wait_for(run, |(report, today)| (*today - begins(report).date()).get_days() == days - 1);
        assert_eq!(begins(&report).time(), jiff::civil::Time::midnight());
    }
    let since = usage(&home, &["--days", "3"])["since"].as_i64().unwrap();
    let at = |id, seconds| with(response(id, 1), &[("/timestamp", json!(rfc3339(seconds)))]);
    append(&home.claude_dir, "-src-api/s.jsonl", lines(&[at("before", since - 1), at("after", since)]));
    assert_eq!(usage(&home, &["--days", "3"])["tokens"]["output"], 1);
    assert_eq!(usage(&home, &["--days", "4294967295"])["tokens"]["output"], 2);
    assert!(home.fails(&["usage", "--days", "0"]).contains("--days"));
}

#[cfg(unix)]
#[test]
fn an_unreadable_transcript_is_shown_and_keeps_its_counts() {
    use std::os::unix::{fs::PermissionsExt, process::CommandExt};
    const NOBODY: u32 = 65_534;
    let home = Home::new();
    let path = append(&home.claude_dir, "-src-api/s.jsonl", lines(&[response("m", 7)]));
    // Root can read anything, so it lends the home and a copy of the program to someone who can't.
    let root = rustix::process::geteuid().is_root();
    let program = if root { home.path().join("andon") } else { crate::home::ANDON.into() };
    if root {
        assert!(home.command("cp").args([crate::home::ANDON, "andon"]).status().unwrap().success());
        assert!(home.command("chown").args(["-R", &NOBODY.to_string(), ".."]).status().unwrap().success());
    }
    let report = || {
        let mut command = home.command(&program);
        let command = if root { command.uid(NOBODY) } else { &mut command };
        let output = command.args(["usage", "-f", "json", "--days", "99999"]).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        (report["tokens"]["output"].as_u64(), report["scan"]["skipped_files"].as_u64())
    };
    assert_eq!(report(), (Some(7), Some(0)));
    append(&home.claude_dir, "-src-api/s.jsonl", lines(&[response("n", 2)]));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o000)).unwrap();
    assert_eq!(report(), (Some(7), Some(1)));
    fs::set_permissions(&path, fs::Permissions::from_mode(0o600)).unwrap();
    assert_eq!(report(), (Some(9), Some(0)));
}

#[cfg(target_os = "linux")]
#[test]
fn a_transcript_of_over_a_gigabyte_is_read_in_constant_memory() {
    let home = Home::new();
    let _daemon = home.start_daemon(&[]);
    // A hole takes no disk, and reads as one line of zeros.
    let path = append(&home.claude_dir, "-src-api/s.jsonl", lines(&[response("m", 1)]));
    fs::File::options().write(true).open(path).unwrap().set_len(1100 << 20).unwrap();
    append(&home.claude_dir, "-src-api/s.jsonl", format!("\n{}", lines(&[response("n", 2)])));
    let script = r#"ulimit -d 65536 && exec "$0" usage -f json --days 99999"#;
    let output = home.command("sh").args(["-c", script, crate::home::ANDON]).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&report["tokens"]["output"], &report["scan"]["broken_lines"]), (&json!(3), &json!(1)));
}

#[test]
fn the_report_is_right_when_no_daemon_can_run() {
    let home = Home::new();
    home.write(".local/state/andon", "a file where the directory should be");
    home.write(".claude/.claude.json", cache(31));
    work(&home, "/src/api", 0, 300);
    let report = usage(&home, &[]);
    assert_eq!((&report["limits"][0]["percent"], &report["projects"][0]["week"]), (&json!(31.0), &json!(20.0)));
}

#[test]
fn each_account_has_its_own_limits_and_the_tokens_of_all_are_counted() {
    let home = Home::new();
    home.configure(r#"claude_dirs = ["~/work"]"#);
    home.write(".claude/.claude.json", cache(31));
    home.write("work/.claude.json", cache(77));
    work(&home, "/src/web", 0, 300);
    append(
        &home.path().join("work"),
        "-src-api/s.jsonl",
        lines(&[with(response("m", 7), &[("/timestamp", json!(rfc3339(now())))])]),
    );
    let report = usage(&home, &[]);
    assert_eq!(
        (&report["limits"][0]["percent"], &report["other_accounts"][0]["limits"][0]["percent"]),
        (&json!(31.0), &json!(77.0))
    );
    assert_eq!(outputs(&report), [("web", 300), ("api", 7)]);
    assert_eq!(report["other_accounts"][0]["label"], "work");
    assert_eq!([0, 1].map(|place| report["projects"][place]["week"].as_f64()), [Some(20.0); 2]);
    assert!(home.ok(&["usage"]).contains("Claude usage (work)"));
}

#[test]
fn claude_monitors_history_is_imported_and_survives_a_restart() {
    let home = Home::new();
    let line = |ago, percent| json!({"t": rfc3339(now() - ago), "p": percent, "r": rfc3339(now() + 3 * DAY)});
    let text = lines(&[line(DAY, 30), line(2 * DAY, 10), line(40 * DAY, 5)]) + "{\"t\":\n\n";
    home.write("history.jsonl", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    // The import is the first thing that this daemon ever hears.
    let said = home.ok(&["usage", "--import", "history.jsonl"]);
    assert_eq!(said, "Readings imported: 2. Left out: 1 from outside the last 35 days, 1 unreadable.\n");
    home.stop_daemon();
    home.write(".claude/.claude.json", cache(31));
    let history = usage(&home, &[])["history"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["percent"].as_f64().unwrap())
        .collect::<Vec<_>>();
    assert_eq!(history, [10.0, 30.0, 40.0]);
    assert!(home.fails(&["usage", "--import", "missing.jsonl"]).contains("can't read missing.jsonl"));
    assert!(home.fails(&["usage", "--import", ".claude/.claude.json"]).contains("has no readings"));
}

#[test]
fn someone_who_has_only_codex_is_told_how_codex_gives_its_limits() {
    let home = Home::new();
    fs::remove_dir(&home.claude_dir).unwrap();
    home.write(".codex/config.toml", "");
    let report = String::from_utf8(home.andon(&["usage"]).env("PATH", "").output().unwrap().stdout).unwrap();
    assert!(report.starts_with("Codex usage") && report.contains("ChatGPT"), "{report}");
    assert!(!report.contains("Claude"), "{report}");
}

#[test]
fn the_text_report_says_how_to_get_data_and_then_shows_it_within_its_width() {
    let home = Home::new();
    let empty = home.ok(&["usage"]);
    assert!(
        ["No plan limits", "andon setup", "--refresh", "no responses"].iter().all(|words| empty.contains(words)),
        "{empty}"
    );

    home.write(".claude/.claude.json", cache(75));
    (1..15).for_each(|number| {
        work(&home, &format!("/src/設定\u{1b}[31m{}", "x".repeat(number * 5)), 0, 1000 * number as u64)
    });
    append(&home.claude_dir, "-src-api/s.jsonl", "broken\n");
    let text = home.ok(&["usage"]);
    for words in
        ["Pro", "75%", "runs out", "on pace for 70%", "Claude Code 50%", "100% ┤", "4 others", "skipped 1 broken line"]
    {
        assert!(text.contains(words), "no `{words}` in\n{text}");
    }
    assert!(text.lines().all(|line| line.width() <= 80) && !text.contains('\u{1b}'), "{text}");
}

#[test]
fn a_week_that_has_not_begun_leaves_the_projects_their_shares_of_all_use() {
    let (home, reply) = (Home::new(), json!({"seven_day": {"utilization": 0, "resets_at": null}}));
    let file = json!({"cachedUsageUtilization": {"fetchedAtMs": clock::now(), "utilization": reply}});
    home.write(".claude/.claude.json", file.to_string());
    work(&home, "/src/api", 0, 300);
    work(&home, "/src/web", 0, 100);
    let (text, first) = (home.ok(&["usage"]), &usage(&home, &[])["projects"][0]);
    assert!(text.contains(" 75% ") && text.contains(" 25% "), "{text}");
    assert_eq!((&first["share"], &first["week"]), (&json!(75.0), &Value::Null));
}

#[test]
fn after_a_switch_of_login_only_later_work_shares_only_later_use() {
    let home = Home::new();
    let sign_in = |login: &str, week: u32| {
        let week = ("/cachedUsageUtilization/utilization/seven_day/utilization", json!(week));
        let file = with(cache(31).parse().unwrap(), &[("/oauthAccount/accountUuid", json!(login)), week]);
        home.write(".claude/.claude.json", file.to_string());
    };
    let weeks = || {
        let report = usage(&home, &[]);
        report["projects"].as_array().unwrap().iter().map(|project| project["week"].as_f64()).collect::<Vec<_>>()
    };
    work(&home, "/src/before", 60, 900);
    sign_in("one", 40);
    assert_eq!(weeks(), [Some(20.0)]);
    sign_in("two", 70);
    work(&home, "/src/after", -1, 100);
    assert_eq!(weeks(), [None, Some(0.0)]);
    sign_in("two", 76);
    assert_eq!(weeks(), [None, Some(6.0)]);
    for (week, share) in [(0, 0.0), (30, 15.0)] {
        sign_in("two", week);
        assert_eq!(weeks(), [None, Some(share)]);
    }
}

#[test]
fn someone_who_works_without_a_plan_is_not_told_how_to_get_its_limits() {
    let home = Home::new();
    work(&home, "/src/api", 0, 300);
    let text = home.ok(&["usage"]);
    assert!(text.contains("An API key has none") && !text.contains("--refresh"), "{text}");
    home.write(".claude/.claude.json", json!({"oauthAccount": {"organizationType": "claude_pro"}}).to_string());
    assert!(home.ok(&["usage"]).contains("--refresh"));
}
