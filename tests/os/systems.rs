//! What is decided differently on macOS and Windows, with those systems' values. These run on every system.

use andon::{
    agents::claude::{
        host::{process::is_tool_command, usage_cache::wait_before_reading},
        proc_start, session_file,
    },
    host::{
        os::dirs,
        program_copy,
        sources::{folders::is_worth_a_deep_watch, remotes::Failure},
    },
};
use std::{
    fs::{self, File},
    time::{Duration, UNIX_EPOCH},
};

#[test]
fn a_session_files_start_time_is_read_as_each_system_writes_it() {
    // 2027-01-02 04:45:23.7 in UTC.
    let (micros, file_time) = (1_798_865_123_700_000, 134_433_387_237_000_000);
    for (system, start, text, verdict) in [
        ("macos", micros, "Sat Jan  2 04:45:23 2027", Some(true)),
        ("macos", micros + 10 * 86_400_000_000, "Tue Jan 12 04:45:23 2027", Some(true)),
        ("macos", micros, "Sat Jan  2 04:45:24 2027", Some(false)),
        ("macos", micros, "Fri Jan  1 04:45:23 2027", Some(false)),
        ("macos", micros, "Sat Jan  2 10:15:23 2027", None),
        ("macos", micros, "sam.  2 janv. 04:45:23 2027", None),
        ("macos", micros, "5231870", Some(false)),
        ("windows", file_time, "134433387237000000", Some(true)),
        ("windows", file_time + 7, "134433387237000000", Some(true)),
        ("windows", file_time, "134433387238000000", Some(false)),
        ("windows", file_time, "639344619237000000", None),
        ("windows", file_time, "5231870", Some(false)),
        ("linux", 5_231_870, "5231870", Some(true)),
        ("linux", 5_231_870, "5231871", Some(false)),
        ("linux", 5_231_870, "Sat Jan  2 04:45:23 2027", None),
    ] {
        assert_eq!(proc_start::matches(text, system, start), verdict, "{text} on {system}");
    }
    let file = r#"{"sessionId": "s", "procStart": "639344619237000000", "procStartFt": "134433387237000000"}"#;
    assert_eq!(session_file::decode(file, 7, "").unwrap().proc_start.unwrap(), "134433387237000000");
}

#[test]
fn macos_watches_neither_the_home_nor_a_folder_for_what_is_missing_in_it() {
    for (folder, path_exists, is_watched) in [
        ("/Users/zoe", true, false),
        ("/Users", true, false),
        ("/Users/zoe/.config", false, false),
        ("/Users/zoe/.claude", false, false),
        ("/Users/zoe/.config/andon", true, true),
        ("/Users/zoe/.claude/sessions", true, true),
    ] {
        assert_eq!(is_worth_a_deep_watch(folder.as_ref(), path_exists, "/Users/zoe".as_ref()), is_watched, "{folder}");
    }
}

#[test]
fn windows_leaves_the_clients_file_alone_until_it_is_quiet_but_not_for_ever() {
    let ms = Duration::from_millis;
    assert_eq!(wait_before_reading("windows", ms(300), ms(0)), Some(ms(700)));
    assert_eq!(wait_before_reading("windows", ms(1000), ms(700)), None);
    assert_eq!(wait_before_reading("windows", ms(0), ms(30_000)), None);
    assert_eq!(wait_before_reading("macos", ms(0), ms(0)), None);
}

#[test]
fn the_powershell_tool_is_told_from_a_hook_that_powershell_runs() {
    let tool = r"cargo test; (Get-Location).Path | Out-File -FilePath 'C:\Temp\claude-pwd-ps-1a2b'";
    let launcher = "Invoke-Expression -Command $env:CLAUDE_CODE_SHELL_LAUNCHER_SCRIPT";
    for (script, role, is_tool) in [
        (tool, None, true),
        (launcher, Some("claude-code_2-1-358_agent"), true),
        (launcher, Some("claude-code_2-1-358_harness"), false),
        ("~/bin/andon.exe statusline", None, false),
    ] {
        let arguments = ["pwsh.exe", "-NoProfile", "-NonInteractive", "-Command", script].map(String::from);
        assert_eq!(is_tool_command(&arguments, || role.map(String::from)), is_tool, "{script}");
    }
}

#[test]
fn only_macos_is_told_of_the_local_network_and_the_machine_may_still_be_off() {
    let failure = Failure::of_exit(None, "ssh: connect to host 192.168.1.20 port 22: No route to host");
    let on_a_mac = failure.clone().on("macos");
    assert!(on_a_mac.to_string().ends_with("Local Network") && on_a_mac.may_be_off());
    assert_eq!(failure.clone().on("linux"), failure);
}

#[test]
fn a_newer_andon_renews_the_copy_and_runs_the_daemon_from_it_and_an_older_leaves_it() {
    let folder = tempfile::tempdir().unwrap();
    let (installed, copy) = (folder.path().join("andon"), folder.path().join("bin/andon"));
    let install = |build: &str, day: u64| {
        fs::write(&installed, build).unwrap();
        let built_at = UNIX_EPOCH + Duration::from_hours(24 * (20_000 + day));
        File::options().write(true).open(&installed).unwrap().set_modified(built_at).unwrap();
        program_copy::standing_in_for(installed.clone(), copy.clone())
    };
    assert_eq!(install("first", 1), installed);
    program_copy::renew(&copy, &installed).unwrap();
    for (build, day, runs, copied) in [
        ("first", 1, &copy, "first"),
        ("third", 3, &copy, "third"),
        ("second", 2, &installed, "third"),
        ("undated fourth", 3, &copy, "undated fourth"),
    ] {
        assert_eq!((&install(build, day), &*fs::read_to_string(&copy).unwrap()), (runs, copied));
    }
}

#[test]
fn windows_keeps_a_folder_that_the_first_release_made_and_makes_none_in_app_data() {
    let home = tempfile::tempdir().unwrap();
    let (in_profile, in_app_data) = (home.path().join(".local/state/andon"), home.path().join("AppData/Local/andon"));
    let chosen = || dirs::outside_app_data(in_profile.clone(), in_app_data.clone());
    assert_eq!(chosen(), in_profile);
    for folder in [&in_app_data, &in_profile] {
        fs::create_dir_all(folder).unwrap();
        assert_eq!(&chosen(), folder);
    }
}

#[cfg(windows)]
mod windows {
    use crate::home::{ANDON, Home, wait_until};
    use andon::host::os::process;
    use std::fs;

    #[test]
    fn a_start_time_can_be_had_without_opening_the_process() {
        let own = process::identify(std::process::id()).unwrap();
        assert_eq!((process::listed_start(own.pid), process::listed_start(u32::MAX)), (Some(own.start), None));
    }

    #[test]
    fn the_state_goes_in_the_profile_unless_the_first_release_has_it_in_app_data() {
        for (earlier, expected) in [("other", ".local/state/andon"), ("andon", "AppData/Local/andon")] {
            let home = Home::new();
            home.write(format!("AppData/Local/{earlier}/daemon.log"), "");
            let mut setup = home.andon(&["setup", "--no-service", "--agent", "claude"]);
            assert!(setup.env("LOCALAPPDATA", home.path().join("AppData/Local")).output().unwrap().status.success());
            assert!(home.read(".claude/settings.json").contains(&format!("{expected}/bin/andon.exe")));
        }
    }

    #[test]
    fn the_installed_program_can_be_overwritten_while_the_daemon_runs() {
        let home = Home::new();
        let installed = home.write(".local/bin/andon.exe", fs::read(ANDON).unwrap());
        for arguments in [&["setup", "--no-service", "--agent", "claude"][..], &["list"]] {
            assert!(home.command(&installed).args(arguments).output().unwrap().status.success());
        }
        wait_until(|| home.daemon().is_some());
        let running = process::arguments(home.daemon().unwrap().pid).remove(0);
        assert!(running.replace('\\', "/").ends_with("state/andon/bin/andon.exe"), "{running}");
        wait_until(|| fs::write(&installed, "newer").is_ok());
    }

    #[test]
    fn hooks_of_the_first_release_move_from_the_installed_program_to_the_copy() {
        let home = Home::new();
        let installed = home.write(".local/bin/andon.exe", fs::read(ANDON).unwrap());
        let program = installed.to_str().unwrap().replace('\\', "/");
        let hook = serde_json::json!({ "type": "command", "command": program, "args": ["hook"], "timeout": 5 });
        home.write(".claude/settings.json", format!(r#"{{"hooks": {{"Stop": [{{"hooks": [{hook}]}}]}}}}"#));
        let mut setup = home.command(&installed);
        assert!(setup.args(["setup", "--no-service", "--agent", "claude"]).output().unwrap().status.success());
        let settings = home.read(".claude/settings.json");
        assert!(!settings.contains(&program) && settings.contains("state/andon/bin/andon.exe"), "{settings}");
    }
}
