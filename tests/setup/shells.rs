//! The command lines that set-up writes for each system's shells.

use andon::{
    agents::claude::host::setup::settings::{Settings, StatusLine, Wrap},
    host::{
        setup::call::{self, Location},
        shell::Shell,
    },
};
use proptest::prelude::*;
use serde_json::json;

const AWKWARD: &str = r#"[a-c é‘’😀'"\\/%;:~$#&|\n-]{0,10}"#;

fn with_line(command: &str) -> Settings {
    Settings::parse(&json!({ "statusLine": { "type": "command", "command": command } }).to_string()).unwrap()
}

#[test]
fn on_windows_andon_is_named_in_a_way_that_needs_no_quotes_or_not_at_all() {
    let rest = ".local/state/andon/bin/andon.exe";
    for (user, is_tilde_home, short, start) in [
        ("zoe", true, Some("C:/Users/zoe"), Some("C:/Users/zoe")),
        ("John Doe", true, Some("C:/Users/JOHNDO~1"), Some("~")),
        ("O'Neil", false, Some("C:/Users/ONEIL~1"), Some("C:/Users/ONEIL~1")),
        ("John Doe", false, Some("C:/Users/John Doe"), None),
        ("R&D", false, None, None),
    ] {
        let (home, full) = (format!("C:/Users/{user}"), |start| format!("{start}/{rest}"));
        let named = call::for_either_shell(&full(&*home), is_tilde_home.then_some(&home), short.map(full).as_deref());
        assert_eq!(named, start.map(full), "{user}");
    }
}

#[test]
fn a_line_of_the_first_release_that_powershell_misreads_is_written_anew() {
    for (line, own, is_misread) in [
        ("C:/Users/zoe/andon.exe statusline --wrap 'npx line'", Some("npx line"), false),
        (r"C:/Users/zoe/andon.exe statusline --wrap 'echo '\''hi'\'''", Some("echo 'hi'"), true),
        ("'C:/Users/John Doe/andon.exe' statusline", None, true),
    ] {
        let (mut settings, program) = (with_line(line), Location::from("C:/Users/zoe/andon.exe"));
        assert_eq!(settings.status_line_needs_posix_shell(), is_misread, "{line}");
        settings.install_status_line(&program, Wrap::Escaped);
        assert!(!settings.status_line_needs_posix_shell());
        settings.uninstall();
        assert_eq!(settings.status_command().as_deref(), own);
    }
}

#[test]
fn machines_add_their_folders_to_a_search_and_then_agree() {
    let machines = [
        ("/Users/zoe/.local/state/andon/bin/andon", "/Users/zoe"),
        ("/home/z/my tools/andon", "/home/z/"),
        ("/home/zoe/bin/andon", "/home/z"),
        ("D:/andon/andon.exe", "C:/Users/zoe"),
    ];
    let set_up = |earlier, &(program, home)| Location::for_any_machine(Shell::Posix, program, home, &[earlier]);
    let all = machines.iter().fold(Location::from("/old/andon"), set_up);
    let folders = "~/.local/bin:~/.cargo/bin:~/.local/state/andon/bin:~/'my tools':/home/zoe/bin:/D/andon";
    assert_eq!(all.in_posix().0, format!("PATH=$PATH:{folders}; "));
    assert_eq!(machines.iter().rev().fold(all.clone(), set_up), all);
}

proptest! {
    #![proptest_config(crate::seeded::cases(128))]

    #[test]
    fn a_hooks_line_is_read_back_and_not_once_the_user_has_added_to_it(folder in AWKWARD, is_posix: bool, is_shared: bool) {
        let (shell, program) = (if is_posix { Shell::Posix } else { Shell::PowerShell }, format!("/home/{folder}/andon"));
        let location = if is_shared { Location::for_any_machine(shell, &program, "/home", &[]) } else { Location::Path(program) };
        let line = call::quiet(shell, &location, "hook --agent x");
        prop_assert_eq!(call::read(&line, "hook --agent x"), Some(location));
        prop_assert_eq!(call::read(&line, "hook"), None);
        prop_assert_eq!(call::read(&format!("{line}; say done"), "hook --agent x"), None);
    }

    #[test]
    fn any_command_is_wrapped_and_given_back_in_each_form(own in AWKWARD, is_shared: bool) {
        let (program, wrap) = if is_shared {
            (Location::for_any_machine(Shell::Posix, "/opt/a b/andon", "/home", &[]), Wrap::Quoted)
        } else {
            ("~/bin/andon.exe".into(), Wrap::Escaped)
        };
        let mut settings = with_line(&own);
        settings.install_status_line(&program, wrap);
        prop_assert_eq!(settings.status_line(), StatusLine::Ours { program, wrapped: Some(own.clone()) });
        prop_assert_eq!(with_line(&format!("{} | cat", settings.status_command().unwrap())).status_line(), StatusLine::Custom);
        settings.uninstall();
        prop_assert_eq!(settings.status_command(), Some(own));
    }
}

#[cfg(windows)]
#[test]
fn setup_on_windows_writes_a_line_for_either_shell_and_says_that_the_plugin_needs_one() {
    let machine = super::Machine::with_settings(with_line("echo 'hi'").text());
    machine.setup();
    let line = "~/.local/state/andon/bin/andon.exe statusline --wrap-escaped 'echo %27hi%27'";
    assert_eq!(machine.settings()["statusLine"]["command"], line);
    machine.run(&["doctor"]).unwrap();

    machine.write(super::SETTINGS, r#"{"enabledPlugins": {"andon@andon": true}}"#);
    super::assert_says(&machine.run(&["doctor"]).unwrap_err(), "need Git Bash");
}

#[cfg(windows)]
#[test]
fn where_the_shells_disagree_on_the_home_the_line_has_short_names() {
    let machine = super::Machine::new();
    let mut setup = machine.program(crate::home::ANDON);
    super::outcome(setup.args(["setup", "--no-service"]).env("HOME", r"H:\")).unwrap();
    match machine.settings()["statusLine"]["command"].as_str() {
        Some(line) => {
            let program = line.strip_suffix(" statusline").unwrap();
            assert!(!program.contains([' ', '\'']) && std::path::Path::new(program).is_file(), "{line}");
        }
        // A disk need not keep such names.
        None => assert!(machine.hooked_program().is_file()),
    }
}

/// PowerShell 7 for Linux reads a line as it does on Windows.
#[cfg(unix)]
mod powershell {
    use super::*;
    use crate::{
        home::{ANDON, feed, run_hook, wait_until},
        setup::Machine,
    };
    use andon::{agents::AGENTS, host::outputs::resume, model::turns::Who};
    use std::process::Command;

    fn pwsh(machine: &Machine, line: &str) -> Command {
        let mut shell = machine.command(std::env::var("PWSH").unwrap_or("pwsh".into()));
        shell.args(["-NoProfile", "-NonInteractive", "-Command", line]);
        shell.env("POWERSHELL_TELEMETRY_OPTOUT", "1").env("POWERSHELL_UPDATECHECK", "Off");
        shell
    }

    #[test]
    #[ignore = "needs PowerShell 7, on the PATH or named by PWSH"]
    fn the_status_line_for_windows_prints_the_same_in_both_shells() {
        let machine = Machine::new();
        let program = machine.link(".local/state/andon/bin/andon", ANDON);
        let named = call::for_either_shell(program.to_str().unwrap(), machine.path().to_str(), None).unwrap();
        let mut settings = with_line(r#"/bin/echo 'it'\''s' "100% ‘é’" \\ "$(cat)""#);
        settings.install_status_line(&Location::Path(named), Wrap::Escaped);
        let (line, mut bash) = (settings.status_command().unwrap(), machine.command("bash"));
        for shell in [&mut pwsh(&machine, &line), bash.args(["-c", &line])] {
            assert_eq!(String::from_utf8_lossy(&feed(shell, b"{}").stdout), "it's 100% ‘é’ \\ {}\n", "{line}");
        }
    }

    #[test]
    #[ignore = "needs PowerShell 7, on the PATH or named by PWSH"]
    fn a_hook_for_windows_reports_and_is_silent_once_the_program_has_gone() {
        let machine = Machine::new();
        let (program, _daemon) = (machine.link("Zoë’s $bin/andon", ANDON), machine.start_daemon(&[]));
        let (text, home) = (program.to_str().unwrap(), machine.path().to_str().unwrap());
        let send = |location: &Location, event: &str| {
            let payload = json!({ "session_id": "s", "hook_event_name": event, "cwd": "/work/api" }).to_string();
            let line = call::quiet(Shell::PowerShell, location, "hook --agent codex");
            run_hook(&mut pwsh(&machine, &line), payload.as_bytes());
        };
        let shared = Location::for_any_machine(Shell::PowerShell, text, home, &[]);
        for (location, event) in [(&text.into(), "UserPromptSubmit"), (&shared, "PreCompact")] {
            send(location, event);
            wait_until(|| machine.log().contains(event));
        }
        std::fs::remove_file(&program).unwrap();
        send(&shared, "Stop");
    }

    #[test]
    #[ignore = "needs PowerShell 7, on the PATH or named by PWSH"]
    fn a_resume_command_for_windows_runs_only_the_agent_and_only_in_its_folder() {
        let (machine, odd) = (Machine::new(), "it's ‘$(ni pwned)’ [a] ; *");
        let root = machine.write(format!("{odd}/file"), "").parent().unwrap().display().to_string();
        let script = r#"printf '%s\n' "$(basename "$PWD")" "$CLAUDE_CONFIG_DIR" "$@""#;
        crate::remotes::far::script(&machine, "stand-ins/claude", script);
        let run = |root: &str| {
            let (id, account) = (odd.into(), Some(root.into()));
            let who = Who { id, agent: "claude".into(), root: root.into(), account, ..Who::default() };
            let command = resume::command_in(Shell::PowerShell, &who, AGENTS).unwrap();
            String::from_utf8(pwsh(&machine, &command).output().unwrap().stdout).unwrap()
        };
        assert_eq!(run(&root), format!("{odd}\n{root}\n--resume\n{odd}\n"));
        assert_eq!(run(&format!("{root}/gone")), "");
    }
}
