//! Root, or another user, with the user's `HOME`.

use crate::home::{ANDON, Home, wait_for};
use serde_json::json;
use std::{
    fs,
    os::unix::{
        fs::{MetadataExt, PermissionsExt},
        process::CommandExt,
    },
    process::Output,
};

const USER: u32 = 65_534;

/// It holds a copy of the program, since the build directory may be closed to others.
fn users_home() -> Home {
    let home = Home::new();
    home.configure("log_events = true");
    assert!(home.command("cp").args([ANDON, "andon"]).status().unwrap().success());
    assert!(home.command("chown").args(["-R", &format!("{USER}:{USER}"), ".."]).status().unwrap().success());
    home
}

fn run_as(user: u32, home: &Home, arguments: &[&str]) -> Output {
    home.command(home.path().join("andon")).args(arguments).uid(user).gid(user).output().unwrap()
}

fn not_the_users(home: &Home) -> String {
    String::from_utf8(home.command("find").args([".", "!", "-uid", &USER.to_string()]).output().unwrap().stdout)
        .unwrap()
}

#[test]
#[ignore = "needs root"]
fn all_that_root_makes_is_the_users_and_its_daemon_gives_way_to_theirs() {
    let home = users_home();
    let api = home.client("api");
    api.hook("StopFailure", json!({}));
    home.expect(&["api error"]);
    home.ok(&["usage"]);
    home.ok(&["setup", "--no-service"]);
    assert_eq!(not_the_users(&home), "");

    let listed = run_as(USER, &home, &["list"]);
    assert_eq!(String::from_utf8_lossy(&listed.stderr), "");
    assert!(String::from_utf8_lossy(&listed.stdout).contains("api"));
    let daemon = home.daemon().unwrap().pid;
    assert_eq!(fs::metadata(format!("/proc/{daemon}")).unwrap().uid(), USER);
    api.hook("UserPromptSubmit", json!({}));
    home.expect(&["api running"]);
    assert_eq!(home.daemon().unwrap().pid, daemon);
    assert_eq!(not_the_users(&home), "");
}

#[test]
#[ignore = "needs root"]
fn root_still_reads_what_its_own_client_keeps_private() {
    let home = users_home();
    let api = home.client("api");
    api.file(json!({ "status": "busy" }));
    fs::set_permissions(api.file_path().parent().unwrap(), fs::Permissions::from_mode(0o700)).unwrap();
    home.expect(&["api running"]);
    wait_for(|| home.daemon(), Option::is_some);
}

#[test]
#[ignore = "needs root"]
fn roots_daemon_runs_the_users_commands_as_the_user() {
    let home = users_home();
    home.configure("[[hooks]]\non_event = 'Stop'\ncommand = 'id -u > ~/fired'");
    home.client("api").hook("Stop", json!({}));
    assert_eq!(wait_for(|| home.read("fired"), |fired| !fired.is_empty()), format!("{USER}\n"));
}

#[test]
#[ignore = "needs root"]
fn a_socket_that_root_left_is_replaced_and_a_directory_is_named_with_its_remedy() {
    for (left, has_remedy) in [("daemon.sock", false), ("", true)] {
        let home = users_home();
        home.list();
        home.stop_daemon();
        std::os::unix::fs::chown(home.paths.state_dir.join(left), Some(0), Some(0)).unwrap();
        let said = String::from_utf8(run_as(USER, &home, &["list"]).stderr).unwrap();
        assert!(if has_remedy { said.contains("sudo chown") } else { said.is_empty() }, "{said}");
    }
}

#[test]
#[ignore = "needs root"]
fn another_user_makes_nothing_even_where_they_could() {
    let home = users_home();
    assert!(home.command("chmod").args(["-R", "a+rwX", ".."]).status().unwrap().success());
    let said = run_as(USER - 1, &home, &["list"]).stderr;
    assert!(String::from_utf8_lossy(&said).contains("another user's home"));
    run_as(USER - 1, &home, &["setup", "--no-service"]);
    assert_eq!(not_the_users(&home), "");
}
