//! The real binary, with stand-ins for OpenCode.

use super::stand_in::{Launch, Ticks, directory};
use crate::home::{Home, wait_for};
use andon::host::store::journal;
use serde_json::{Value, json};
use std::fs;

fn files(home: &Home) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let paths = fs::read_dir(directory(home)).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
    paths.map(|path| (path.clone(), fs::read(path).unwrap())).collect()
}

#[test]
fn the_daemon_notices_a_first_run_and_follows_it_through_a_restart_to_its_exit() {
    let (home, ticks) = (Home::new(), Ticks::default());
    home.expect(&[]);
    let mut client = Launch::new(&home, "api").start(&ticks);
    home.expect(&["api waiting_input"]);
    let call = client.open("ses_a").prompt("Deploy").ask_to_run("deploy --token Zq8x7Vb2Nm4Lk9Jh6Gf3");
    client.title("Ship it");
    home.expect(&["api waiting_permission"]);
    let session = wait_for(|| home.list().remove(0), |session| session["title"] == "Ship it");
    assert_eq!((&session["session_id"], &session["agent"]), (&json!("ses_a"), &json!("opencode")));
    assert!(session["detail"].as_str().unwrap().starts_with("bash: deploy") && !session.to_string().contains("Zq8x"));

    home.stop_daemon();
    client.end(&call).answer("Shipped.");
    home.expect(&["api waiting_input"]);
    assert_eq!((&home.list()[0]["unseen"], &home.list()[0]["detail"]), (&json!(true), &json!("Shipped.")));
    client.prompt("Again").fail("APIError", "Bad request");
    home.expect(&["api error"]);
    home.stop_daemon();
    assert!(!String::from_utf8_lossy(&fs::read(journal::path(&home.paths)).unwrap()).contains("private-header"));
    home.expect(&["api error"]);
    drop(client);
    home.expect(&[]);
    assert_eq!(crate::turns::command::turns(&home)[0], "api done");
    assert!(home.ok(&["log", "--since", "1h"]).contains(" opencode --session "));
}

#[cfg(target_os = "linux")]
#[test]
fn a_job_has_its_own_outcome_though_it_has_gone_before_the_daemon_looks() {
    let (home, ticks, mut outcomes) = (Home::new(), Ticks::default(), Vec::new());
    let daemon = home.start_daemon(&[]);
    for outcome in ["done", "failed", "died"] {
        let mut job = Launch::with(&home, "api", &["run"]).start(&ticks);
        job.open(&format!("ses_{outcome}")).prompt("Go");
        home.expect(&["api running"]);
        daemon.suspend();
        match outcome {
            "done" => job.answer("Shipped."),
            "failed" => job.fail("APIError", "Bad request"),
            _ => &mut job,
        };
        drop(job);
        daemon.signal(rustix::process::Signal::CONT);
        home.expect(&[]);
        outcomes.push(format!("api {outcome}"));
        assert_eq!(crate::turns::command::turns(&home), outcomes);
    }
}

#[test]
fn sessions_are_listed_with_no_daemon() {
    let (home, ticks) = (Home::new(), Ticks::default());
    home.expect(&[]);
    home.ok(&["uninstall"]);
    let mut client = Launch::new(&home, "api").start(&ticks);
    client.open("ses_a").prompt("Go").ask_to_run("ls");
    home.expect(&["api waiting_permission"]);
    assert!(home.daemon().is_none());
}

#[test]
fn the_daemon_tries_a_locked_database_again() {
    let (home, ticks) = (Home::new(), Ticks::default());
    let mut client = Launch::new(&home, "api").start(&ticks);
    client.open("ses_a").prompt("Go");
    client.database.execute_batch("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE").unwrap();
    home.expect(&[]);
    client.database.execute_batch("ROLLBACK").unwrap();
    home.expect(&["api running"]);
}

#[test]
fn hidden_text_takes_the_title_with_it() {
    let (home, ticks) = (Home::new(), Ticks::default());
    home.configure("hide_text = true");
    let mut client = Launch::new(&home, "api").start(&ticks);
    client.open("ses_a").title("A private title");
    client.prompt("A private prompt").ask_to_run("private-command");
    home.expect(&["api waiting_permission"]);
    let listed = home.ok(&["list", "--format", "json"]).replace(home.path().to_str().unwrap(), "");
    home.stop_daemon();
    let journal = String::from_utf8_lossy(&fs::read(journal::path(&home.paths)).unwrap()).into_owned();
    for words in ["private title", "private prompt", "private-command"] {
        assert!(!listed.contains(words) && !journal.contains(words), "{words}");
    }
}

#[test]
fn tokens_are_counted_by_project_and_nothing_is_written() {
    let (home, ticks) = (Home::new(), Ticks::default());
    let [mut api, mut web] = ["api", "web"].map(|project| Launch::new(&home, project).start(&ticks));
    api.open("ses_a").prompt("One").answer("Done.").open_subagent("ses_child").prompt("Two").answer("Done.");
    web.open("ses_old").prompt("Long ago").answer("Done.");
    web.database.execute("UPDATE message SET time_created = 1 WHERE session_id = 'ses_old'", []).unwrap();
    web.open("ses_b").prompt("Three").answer("Done.").open("ses_fork");
    let fork = "INSERT INTO message SELECT id || 'f', 'ses_fork', time_created, data, 0 FROM message WHERE session_id = 'ses_b'";
    web.database.execute(fork, []).unwrap();
    drop((api, web));

    let before = files(&home);
    let report: Value = serde_json::from_str(&home.ok(&["usage", "--format", "json"])).unwrap();
    let own = &report["agents"]["opencode"];
    let tokens =
        json!({ "input": 6000, "output": 150, "cache_write_5m": 21, "cache_write_1h": 0, "cache_read": 30_000 });
    assert_eq!((&own["tokens"], &own["limits"], &report["tokens"]["input"]), (&tokens, &json!([]), &json!(0)));
    let projects = own["projects"].as_array().unwrap().iter().map(|one| json!([one["name"], one["tokens"]["input"]]));
    assert_eq!(projects.collect::<Value>(), json!([["api", 4000], ["web", 2000]]));
    let text = home.ok(&["usage"]);
    assert!(text.starts_with("OpenCode by project, last 7 days") && !text.contains("Claude"), "{text}");
    assert_eq!(files(&home), before);
}

#[test]
fn there_is_nothing_to_set_up_and_the_doctor_reports_a_changed_format() {
    let (home, ticks) = (Home::new(), Ticks::default());
    fs::remove_dir(&home.claude_dir).unwrap();
    let mut client = Launch::new(&home, "api").start(&ticks);
    client.open("ses_a").prompt("Go").answer("Done.");
    drop(client);
    let before = files(&home);
    assert!(home.ok(&["setup", "--no-service", "--agent", "opencode"]).contains("OpenCode needs no set-up"));
    let doctor = || home.andon(&["doctor", "--agent", "opencode"]).output().unwrap();
    let said = || String::from_utf8(doctor().stdout).unwrap();
    assert!(doctor().status.success() && said().contains("opencode.db"), "{}", said());
    assert!(files(&home) == before && !home.claude_dir.exists() && !home.path().join(".config/opencode").exists());

    let log = home.write(directory(&home).join("log/opencode.log"), "{\"level\":\"info\"}\n");
    assert!(!doctor().status.success() && said().contains("opencode.log has a format"), "{}", said());
    fs::remove_file(log).unwrap();
    let database = rusqlite::Connection::open(directory(&home).join("opencode.db")).unwrap();
    database.execute_batch("ALTER TABLE part RENAME TO piece").unwrap();
    assert!(!doctor().status.success() && said().contains("no such table: part"), "{}", said());
}
