//! Which directories are accounts, and which folders are projects, through the real binary.

use super::{
    command::{cache, usage},
    tree::{append, lines, response, with},
};
use crate::home::{Home, feed, wait_for, wait_until};
use andon::{
    daemon::restore,
    host::{clock, os::place::Place},
    model::{names::Nicknames, usage::timestamp},
};
use serde_json::{Value, json};
use std::{fs, path::Path};

/// A response of just now with this many tokens of output, in a session that began in `root`.
fn work(account: &Path, root: &str, output: u64) {
    let folder: String = root.chars().map(|it| if it.is_ascii_alphanumeric() { it } else { '-' }).collect();
    let changes = [("/timestamp", json!(timestamp(clock::now()).to_string())), ("/cwd", json!(root))];
    append(account, &format!("{folder}/{output}.jsonl"), lines(&[with(response(root, output), &changes)]));
}

fn outputs(report: &Value) -> Vec<(&str, u64)> {
    let projects = report["projects"].as_array().unwrap().iter();
    projects.map(|it| (it["name"].as_str().unwrap(), it["tokens"]["output"].as_u64().unwrap())).collect()
}

fn status_line(home: &Home, account: &Path) -> String {
    let limits = json!({"five_hour": {"used_percentage": 60, "resets_at": clock::now().seconds() + 3600}});
    let payload = json!({"session_id": account, "rate_limits": limits}).to_string();
    let drawn = feed(home.andon(&["statusline"]).env("CLAUDE_CONFIG_DIR", account), payload.as_bytes());
    String::from_utf8(drawn.stdout).unwrap()
}

/// Has a new session report the weekly limit, and waits until the daemon has taken it.
fn report_week(home: &Home, account: &Path, percent: u32) {
    let limits = json!({"seven_day": {"used_percentage": percent, "resets_at": clock::now().seconds() + 200_000}});
    let payload = json!({"session_id": format!("{percent} {}", account.display()), "rate_limits": limits}).to_string();
    feed(home.andon(&["statusline"]).env("CLAUDE_CONFIG_DIR", account), payload.as_bytes());
    wait_for(|| week_of(home, account), |week| *week == json!(f64::from(percent)));
}

fn usage_in(home: &Home, account: &Path) -> Value {
    let output = home.andon(&["usage", "-f", "json"]).env("CLAUDE_CONFIG_DIR", account).output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap()
}

/// Null unless the report is of that directory, by any name.
fn week_of(home: &Home, account: &Path) -> Value {
    let report = usage_in(home, account);
    let is_own = Place::of(report["account"].as_str().unwrap().as_ref()) == Place::of(account);
    if is_own { report["limits"][0]["percent"].clone() } else { Value::Null }
}

/// Waits until the daemon shows the limits of just these directories, which are given from the home and sorted.
#[track_caller]
fn expect_shown(home: &Home, expected: &[&str]) {
    let shown = || {
        let view = restore::view(&home.paths, false);
        let accounts = view.usage.accounts.iter().filter(|it| !it.limits.is_empty());
        let name = |account: &str| Path::new(account).strip_prefix(home.path()).unwrap().display().to_string();
        let mut names: Vec<_> = accounts.map(|it| name(&it.account)).collect();
        names.sort();
        names
    };
    wait_for(shown, |names| names == expected);
}

#[test]
fn folders_of_one_name_are_told_apart_by_what_is_above_them() {
    let nicknames: Nicknames =
        [("/a/web".into(), "Site".into()), ("/b/www".into(), "Site".into())].into_iter().collect();
    let cases = [
        ("/home/acme/backend", "acme/backend"),
        ("/home/shop", "shop"),
        ("/one/src/backend", "one/src/backend"),
        (r"C:\two\src\backend", "two/src/backend"),
        ("/backend", "backend"),
        ("/a/web", "Site (web)"),
        ("/b/www", "Site (www)"),
    ];
    let names = nicknames.projects(cases.map(|(root, _)| root));
    assert_eq!(names.iter().map(|name| name.as_str()).collect::<Vec<_>>(), cases.map(|(_, name)| name));
}

#[test]
fn folders_of_one_name_keep_their_own_rows_in_the_report_the_view_and_on_a_board() {
    let home = Home::new();
    home.write(".claude/.claude.json", cache(31));
    for (root, output) in [("/acme/backend", 1501), ("/globex/backend", 1500), ("/shop", 2000)] {
        work(&home.claude_dir, root, output);
    }
    let names = ["shop", "acme/backend", "globex/backend"];
    assert_eq!(outputs(&usage(&home, &[])).iter().map(|row| row.0).collect::<Vec<_>>(), names);
    let on_board = || {
        let record = restore::view(&home.paths, false).usage.record(clock::now(), &jiff::tz::TimeZone::UTC);
        record.into_iter().flat_map(|it| it.projects).map(|it| it.name.to_string()).collect::<Vec<_>>()
    };
    wait_for(on_board, |shown| *shown == names);
}

#[test]
fn a_path_is_one_place_however_it_is_spelt() {
    let place = Place::as_written;
    for spelling in [r"c:\users\me\API\", "C:/Users/me/api", r"\\?\C:\Users\me\web\..\.\api"] {
        assert_eq!(place(spelling), place(r"C:\Users\Me\api"), "{spelling}");
    }
    assert_eq!(place(r"\\?\UNC\host\share"), place(r"\\HOST\share"));
    assert_eq!(place("/src//web/../api/"), place("/src/api"));
    assert_eq!(place("/src/API") == place("/src/api"), cfg!(windows));

    let home = Home::new();
    for (root, output) in [(r"C:\src\api", 1), (r"c:\src\api\", 2), (r"D:\src\api", 4)] {
        work(&home.claude_dir, root, output);
    }
    assert_eq!(outputs(&usage(&home, &[])), [("C:/src/api", 3), ("D:/src/api", 4)]);
}

#[cfg(unix)]
#[test]
fn a_folder_and_a_link_to_it_are_one_project() {
    let home = Home::new();
    home.write("checkout/README", "");
    std::os::unix::fs::symlink("checkout", home.path().join("api")).unwrap();
    for (name, output) in [("api", 1), ("checkout", 2), ("api/deleted", 100), ("checkout/deleted", 200)] {
        work(&home.claude_dir, home.path().canonicalize().unwrap().join(name).to_str().unwrap(), output);
    }
    assert_eq!(outputs(&usage(&home, &[])), [("deleted", 300), ("checkout", 3)]);
}

#[cfg(unix)]
#[test]
fn a_directory_is_one_account_by_every_name() {
    let home = Home::new();
    home.write(".claude/settings.json", "{}");
    home.write(".claude.json", cache(31));
    home.configure("claude_dirs = ['~/profile', '~/.claude/']");
    std::os::unix::fs::symlink(&home.claude_dir, home.path().join("profile")).unwrap();
    let _daemon = home.start_daemon(&[]);
    for spelling in ["profile", ".claude/", "profile/../.claude"] {
        let spelling = home.path().join(spelling);
        assert!(status_line(&home, &spelling).contains("7d 40%"));
        let report = usage_in(&home, &spelling);
        assert_eq!((&report["account"], &report["other_accounts"]), (&json!(home.claude_dir), &json!([])));
    }
    expect_shown(&home, &[".claude"]);
}

#[cfg(unix)]
#[test]
fn shared_transcripts_have_one_owner_whichever_account_asks() {
    for (holder, owner) in [("work", "work"), ("synced", ".claude")] {
        let home = Home::new();
        home.configure("claude_dirs = ['~/.claude', '~/work']");
        work(&home.path().join(holder), "/src/api", 1);
        let accounts =
            [".claude", "work"].map(|name| home.write(format!("{name}/.claude.json"), cache(31)).with_file_name(""));
        for account in accounts.iter().filter(|account| !account.ends_with(holder)) {
            std::os::unix::fs::symlink(home.path().join(holder).join("projects"), account.join("projects")).unwrap();
        }
        for account in &accounts {
            let text = home.andon(&["usage"]).env("CLAUDE_CONFIG_DIR", account).output().unwrap().stdout;
            let text = String::from_utf8(text).unwrap();
            assert!(text.contains(&format!("({owner}) by project")), "{text}");
        }
    }
}

#[test]
fn a_command_with_another_directory_does_not_enrol_it() {
    let home = Home::new();
    let other = home.path().join("other");
    home.write(".claude/.claude.json", cache(31));
    home.write("other/.claude.json", cache(77));
    work(&home.claude_dir, "/src/api", 1);
    work(&other, "/src/web", 2);
    // The first of these starts the daemon.
    for command in ["list", "usage", "list"] {
        assert!(home.andon(&[command]).env("CLAUDE_CONFIG_DIR", &other).output().unwrap().status.success());
        let report = usage(&home, &[]);
        assert_eq!((outputs(&report), &report["other_accounts"]), (vec![("api", 1)], &json!([])));
        home.list();
        expect_shown(&home, &[".claude"]);
    }
    home.stop_daemon();
    home.list();
    expect_shown(&home, &[".claude"]);
}

#[test]
fn an_account_goes_when_it_is_deleted_or_taken_out_of_the_config_and_can_come_back() {
    let home = Home::new();
    home.write("listed/.claude.json", cache(31));
    let used = home.write("used/settings.json", "{}").with_file_name("");
    home.configure("claude_dirs = ['~/listed']");
    let _daemon = home.start_daemon(&[]);
    status_line(&home, &used);
    expect_shown(&home, &["listed", "used"]);
    fs::remove_dir_all(&used).unwrap();
    expect_shown(&home, &["listed"]);
    home.configure("");
    expect_shown(&home, &[]);
    assert_eq!(usage(&home, &[])["other_accounts"], json!([]));
    home.configure("claude_dirs = ['~/listed']");
    expect_shown(&home, &["listed"]);
}

#[test]
fn throwaway_accounts_neither_keep_a_real_one_out_nor_push_it_out() {
    let home = Home::new();
    home.write(".claude/settings.json", "{}");
    let _daemon = home.start_daemon(&[]);
    // No file holds this figure, so once lost it could not come back.
    report_week(&home, &home.claude_dir, 31);
    for number in 0..34 {
        status_line(&home, &home.write(format!("tmp{number}/settings.json"), "{}").with_file_name(""));
    }
    let work = home.write("work/settings.json", "{}").with_file_name("");
    report_week(&home, &work, 77);
    assert_eq!([week_of(&home, &home.claude_dir), week_of(&home, &work)], [json!(31.0), json!(77.0)]);
}

#[cfg(unix)]
#[test]
fn readings_kept_under_two_names_of_a_directory_become_one_account() {
    let home = Home::new();
    let profile = home.path().join("profile");
    home.write(".claude/settings.json", "{}");
    fs::create_dir(&profile).unwrap();
    home.list();
    for (account, percent) in [(&home.claude_dir, 10), (&profile, 11), (&profile, 12)] {
        report_week(&home, account, percent);
    }
    home.stop_daemon();
    fs::remove_dir(&profile).unwrap();
    std::os::unix::fs::symlink(&home.claude_dir, &profile).unwrap();
    home.list();
    expect_shown(&home, &[".claude"]);
    assert_eq!(week_of(&home, &home.claude_dir), json!(12.0));
    report_week(&home, &profile, 30);
    for spelling in [&home.claude_dir, &profile] {
        let report = usage_in(&home, spelling);
        let history: Vec<_> = report["history"].as_array().unwrap().iter().map(|it| it["percent"].clone()).collect();
        assert_eq!(
            (history, &report["other_accounts"]),
            ([10.0, 11.0, 12.0, 30.0].map(Value::from).into(), &json!([]))
        );
    }
}

#[cfg(unix)]
#[test]
fn an_account_outlives_the_link_that_it_was_known_by_whether_or_not_the_daemon_runs() {
    for is_stopped in [false, true] {
        let home = Home::new();
        let (link, real) = (home.path().join("profile"), home.write("real/settings.json", "{}").with_file_name(""));
        std::os::unix::fs::symlink(&real, &link).unwrap();
        home.list();
        [10, 20].into_iter().for_each(|percent| report_week(&home, &link, percent));
        if is_stopped {
            home.stop_daemon();
        }
        fs::remove_file(&link).unwrap();
        home.list();
        let shown =
            || restore::view(&home.paths, false).usage.current().map(|it| Path::new(&it.account).ends_with("real"));
        wait_for(shown, |is_real| *is_real == Some(true));
        let report = usage(&home, &[]);
        assert_eq!((&report["limits"][0]["percent"], &report["history"][0]["percent"]), (&json!(20.0), &json!(10.0)));
    }
}

#[test]
fn an_account_goes_when_it_is_uninstalled_whether_or_not_the_daemon_runs() {
    let home = Home::new();
    let run = |account: &Path, arguments: &[&str]| {
        let output = home.andon(arguments).env("CLAUDE_CONFIG_DIR", account).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    let accounts = [".claude", "one", "two"].map(|name| home.path().join(name));
    for account in &accounts {
        fs::create_dir_all(account).unwrap();
        run(account, &["setup", "--no-service", "--agent", "claude"]);
        home.list();
        report_week(&home, account, 10);
    }
    expect_shown(&home, &[".claude", "one", "two"]);
    run(&accounts[1], &["uninstall"]);
    expect_shown(&home, &[".claude", "two"]);
    home.stop_daemon();
    run(&accounts[2], &["uninstall"]);
    home.list();
    expect_shown(&home, &[".claude"]);
    assert_eq!(usage(&home, &[])["other_accounts"], json!([]));
}

#[test]
fn a_misspelt_directory_is_reported_until_it_is_there() {
    let home = Home::new();
    home.configure("claude_dirs = ['~/wrok', 'relative']");
    let said = |command| String::from_utf8(home.andon(&[command]).output().unwrap().stderr).unwrap();
    for command in ["usage", "list"] {
        let said = said(command);
        assert!(said.contains("wrok, which is not a directory") && said.contains("is a relative path"), "{said}");
    }
    home.write("wrok/settings.json", "{}");
    wait_until(|| !said("list").contains("wrok"));
}
