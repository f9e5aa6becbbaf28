//! The terminal view and the demo: drawn at every size, and driven in a real tmux.

use crate::{home::Home, scenarios::START};
use andon::{
    agents::{
        self,
        claude::host::{demo::SHOWCASE, scenario::GRAMMAR},
    },
    base::time::Millis,
    host::{
        outputs::terminal_view::{Screen, draw},
        scenario,
    },
    model::{monitor::Monitor, state::State, view::View},
};
use ratatui::{Terminal, backend::TestBackend, buffer::Buffer};
use std::{collections::BTreeSet, time::Duration};

/// The monitor `seconds` into `scenario`, and that instant.
pub fn played(scenario: &str, seconds: u64) -> (Monitor, Millis) {
    let (mut monitor, now) = (Monitor::new(agents::settings()), START + Duration::from_secs(seconds));
    let lines = scenario::parse(&GRAMMAR, scenario, START).unwrap();
    lines.iter().filter(|line| line.at <= now).for_each(|line| drop(monitor.handle(line.at, &line.input)));
    (monitor, now)
}

pub fn frame(view: View, now: Millis, (width, height): (u16, u16)) -> Buffer {
    let (mut screen, mut terminal) = (Screen::default(), Terminal::new(TestBackend::new(width, height)).unwrap());
    screen.show(view);
    terminal.draw(|frame| draw(frame, &mut screen, now)).unwrap().buffer.clone()
}

pub fn text(frame: &Buffer) -> String {
    let rows = frame.content.chunks(usize::from(frame.area.width).max(1));
    rows.map(|row| row.iter().map(|cell| cell.symbol()).collect::<String>().trim_end().to_owned() + "\n").collect()
}

fn drawn(scenario: &str, seconds: u64, size: (u16, u16)) -> String {
    let (monitor, now) = played(scenario, seconds);
    text(&frame(monitor.view(), now, size))
}

/// 200 seconds into a day with two agents, twins, a snooze, a suspension and jobs.
pub fn busy_day() -> View {
    let scenario = r#"0s hook a UserPromptSubmit cwd=/srv/api text="Clean up the build"
        0s hook b UserPromptSubmit cwd=/srv/api
        0s statusline b context=91
        0s hook web PermissionRequest Bash text=make
        0s hook infra UserPromptSubmit
        0s file j1 busy scripted=yes cwd=/srv/docs
        0s file j2 busy scripted=yes cwd=/srv/docs
        80s snooze web 15m
        90s suspend infra
        190s hook a PermissionRequest Bash cwd=/srv/api text="echo a\nrm -rf b""#;
    let mut view = played(&format!("{scenario}\n200s wait"), 200).0.view();
    for session in view.sessions.iter_mut().map(std::sync::Arc::make_mut) {
        match session.id.as_str() {
            "a" => session.task = Some("Tidy the build".into()),
            "b" => (session.task, session.agent) = (Some("Fix login".into()), "other".into()),
            _ => {}
        }
    }
    view
}

#[test]
fn a_busy_day_shows_tasks_agents_remarks_and_the_whole_command_with_the_jobs_on_one_line() {
    let screen = |size| text(&frame(busy_day(), START + Duration::from_secs(200), size));
    let (wide, narrow) = (screen((110, 24)), screen((60, 10)));
    for words in [
        "api #2  Fix login",
        "other",
        "quiet for 3m",
        "snoozed for 13m",
        "suspended",
        "2 jobs: docs working ×2",
        "Task    Tidy the build",
        "Prompt  Clean up the build",
        "echo a\n rm -rf b\n",
        "m seen  z snooze  / filter",
    ] {
        assert!(wide.contains(words), "{words} is missing from\n{wide}");
    }
    assert!(narrow.contains("api  Fix login  ot  working") && narrow.contains("ctx 91%"), "{narrow}");
}

#[test]
fn the_smallest_screen_shows_who_waits_for_what() {
    let expected = " andon   ◆ 2 need you   ● 1 working   ✓ 1 done   ○ 1 idle
 ▌ ◆ api      permission      7s  Bash: cargo publish
   ◆ infra    question        4s  Keep the old re…  ctx 83%
   ● web-app  working        10s  Grep: recalculateTotals
   ✓ docs     done           10s  The guide now covers all…
   ○ mobile   idle           10s  wakes in 4m · The nightl…
     1 job: triage working


 ↑↓ choose  ⏎ go  n next  d details  ? help  q quit
";
    assert_eq!(drawn(SHOWCASE.script, 10, (60, 10)), expected);
}

#[test]
fn wide_characters_keep_the_columns_in_line() {
    let screen = drawn("0s hook 設定 Stop text=完了しました\n0s hook abcde Stop text=done", 1, (60, 10));
    // A wide character's second cell reads as a space, so here each character is one column.
    let columns: Vec<_> = screen
        .lines()
        .filter_map(|row| {
            Some(row.strip_prefix("  ").or(row.strip_prefix(" ▌"))?.split_once("done")?.0.chars().count())
        })
        .collect();
    assert!(columns.len() == 2 && columns[0] == columns[1], "{screen}");
}

#[test]
fn a_long_command_and_a_long_warning_can_be_read_to_their_ends() {
    let (command, advice) = ("x".repeat(140) + " --force", "something is wrong, ".repeat(6) + "so mend it");
    let (monitor, now) = played(&format!("0s hook api PermissionRequest Bash text=\"{command}\""), 1);
    let screen = text(&frame(
        View { problems: vec![andon::model::problem::Problem::Config(advice.into())], ..monitor.view() },
        now,
        (60, 20),
    ));
    assert!(screen.contains("x --force\n") && screen.contains("mend it\n"), "{screen}");
}

#[test]
fn a_narrow_header_leaves_out_whole_counts() {
    let scenario =
        "0s hook a PermissionRequest Bash\n0s hook b PreCompact auto\n0s hook c UserPromptSubmit\n0s hook d Stop";
    let header = " andon   ◆ 1 needs you   ◐ 1 compacting   ● 1 working";
    assert_eq!(drawn(scenario, 1, (60, 10)).lines().next(), Some(header));
}

#[test]
fn any_size_can_be_drawn_and_a_long_list_says_what_is_hidden() {
    let many: String =
        (0..40).map(|number| format!("0s hook project-{number} PermissionRequest Bash text=make\n")).collect();
    for size in (0..130).step_by(13).flat_map(|width| [0, 1, 2, 5, 10, 17, 18, 50].map(|height| (width, height))) {
        for scenario in ["", SHOWCASE.script, &many] {
            drawn(scenario, 60, size);
        }
    }
    assert!(drawn(&many, 1, (60, 10)).contains("33 more below"));
    assert!(drawn("", 1, (60, 10)).contains("andon demo"));
}

#[test]
fn the_demo_shows_every_state_and_piped_leaves_nothing_behind() {
    assert_eq!(crate::scenarios::mistakes(SHOWCASE.script), [""; 0]);
    let (mut monitor, mut states) = (Monitor::new(agents::settings()), BTreeSet::new());
    for line in scenario::parse(&GRAMMAR, SHOWCASE.script, START).unwrap() {
        monitor.handle(line.at, &line.input);
        states.extend(monitor.view().sessions.iter().map(|session| session.state));
    }
    assert_eq!(states, State::ALL.into());

    let home = Home::new();
    let output = home.andon(&["demo"]).envs(["TMPDIR", "TMP"].map(|name| (name, home.path()))).output().unwrap();
    let listed = String::from_utf8(output.stdout).unwrap();
    assert!(listed.contains("cargo test --workspace"), "{listed}");
    // Each further agent that has events has one session, in one of these projects.
    let guests = agents::DIALECTS.0.iter().skip(1).filter(|dialect| !dialect.events.is_empty()).count();
    let shown = ["billing", "search", "firmware"].iter().filter(|project| listed.contains(**project)).count();
    assert_eq!(shown, guests.min(3), "{listed}");
    assert_eq!(std::fs::read_dir(home.path()).unwrap().count(), 1);
    assert_eq!(home.ok(&[]), "No active sessions\n");
}

#[cfg(unix)]
mod in_tmux {
    use crate::{
        home::{ANDON, Home, TIMEOUT, wait_for},
        tmux::Tmux,
    };
    use andon::host::{
        ipc::{client::ask_running, request},
        paths::Paths,
    };
    use rustix::process::{Pid, Signal, kill_process};
    use serde_json::json;

    /// Runs andon between two readings of the terminal's settings.
    fn open<'a>(home: &'a Home, before: &str, arguments: &str) -> Tmux<'a> {
        let run = format!("sh -c 'echo $$ > pid; {before} exec {ANDON} {arguments}'");
        let script = format!("was=$(stty -g); echo before; {run}; [ $was = $(stty -g) ] && echo restored; cat");
        Tmux::start(home, "desk", (100, 30), &["sh", "-c", &script])
    }

    fn expect_restored(tmux: &Tmux) {
        tmux.expect(&["before\nrestored"]);
        assert_eq!(tmux.run(&["display", "-p", "#{alternate_on} #{cursor_flag}"]), "0 1");
    }

    #[test]
    #[ignore = "needs tmux"]
    fn it_follows_sessions_takes_keys_jumps_and_restores_the_terminal() {
        let home = Home::new();
        let (desk, work) = (open(&home, "", ""), Tmux::start(&home, "work", (80, 24), &["cat"]));
        desk.expect(&["No session is running", "andon setup"]);
        let (api, web) = (home.client("api"), home.client("web"));
        work.run(&["new-window", "-d", "cat"]);
        work.hook(&web, "%1", "Stop", json!({ "last_assistant_message": "All \u{1b}[31mdone" }));
        api.hook("PermissionRequest", json!({ "tool_name": "Bash", "tool_input": { "command": "cargo publish" } }));
        desk.expect(&["1 needs you", "▌ ◆ api", "Bash: cargo publish", "tool_input.command", "All [31mdone"]);
        assert!(desk.run(&["capture-pane", "-p", "-e"]).contains("38;5;1m"));

        desk.run(&["send-keys", "Enter"]);
        desk.expect(&["api is not in tmux or a window"]);
        desk.run(&["send-keys", "j", "Enter"]);
        desk.expect(&["▌ ✓ web", "nobody is attached to its tmux", "%1`"]);
        wait_for(|| work.run(&["display", "-p", "-t", "main", "#{pane_id}"]), |pane| pane == "%1");
        desk.run(&["send-keys", "Up", "?"]);
        desk.expect(&["mark it as seen"]);

        kill_process(Pid::from_raw(home.daemon().unwrap().pid.cast_signed()).unwrap(), Signal::KILL).unwrap();
        api.hook("StopFailure", json!({}));
        desk.run(&["resize-window", "-x", "60", "-y", "10", ";", "send-keys", "Space"]);
        desk.expect(&["▌ ✗ api  failed", "q quit"]);
        desk.run(&["send-keys", "q"]);
        expect_restored(&desk);
    }

    #[test]
    #[ignore = "needs tmux"]
    fn keys_snooze_mark_as_seen_and_scroll_to_the_end_of_a_command() {
        let home = Home::new();
        let (api, docs, web) = (home.client("api"), home.client("docs"), home.client("web"));
        let command: String = (1..=30).map(|step| format!("step-{step}\n")).collect();
        let desk = open(&home, "", "");
        desk.expect(&["andon demo"]);
        api.hook("PermissionRequest", json!({ "tool_name": "Bash", "tool_input": { "command": command } }));
        [&docs, &web].iter().for_each(|client| client.hook("Stop", json!({})));
        desk.expect(&["2 done", "more rows; d shows them"]);
        for (keys, shown) in [
            (&["d"][..], "more rows; PgDn shows them"),
            (&["PageDown", "PageDown"], "\n step-30\n"),
            (&["d", "z"], "▌ ✓ docs"),
            (&["m"], "▌ ✓ web"),
            (&["M"], "1 snoozed   ○ 2 idle"),
            (&["z"], "1 needs you"),
        ] {
            desk.run(&[&["send-keys"], keys].concat());
            desk.expect(&[shown]);
        }
    }

    #[test]
    #[ignore = "needs tmux"]
    fn a_filter_finds_one_session_in_a_crowd_and_the_keys_then_act_on_it() {
        let home = Home::new();
        let names = (0..40).map(|number| format!("service-{number}")).chain(["Quay-émail".into()]);
        let clients: Vec<_> = names.map(|name| home.client(&name)).collect();
        clients.iter().for_each(|client| client.hook("Stop", json!({})));
        let desk = open(&home, "", "");
        desk.expect(&["41 done", "more below"]);
        for (keys, shown) in [
            (&["/", "É", "Space", "quay"][..], &["▌ ✓ Quay-émail", "/É quay", "1 of 41"][..]),
            (&["z"], &["No session matches", "0 of 41"]),
            (&["BSpace", "Enter", "M"], &["▌ ○ Quay-émail", "40 done"]),
            (&["/", "C-u", "claude", "Space", "e-3", "Down"], &["▌ ✓ service-30", "11 of 41"]),
            (&["Escape"], &["▌ ✓ service-30", "service-29", "/ filter"]),
            (&["s"], &["39 done"]),
        ] {
            desk.run(&[&["send-keys"], keys].concat());
            desk.expect(shown);
        }
    }

    #[test]
    #[ignore = "needs tmux"]
    fn set_up_is_not_suggested_to_someone_whose_only_agent_needs_none() {
        let home = Home::new();
        std::fs::create_dir_all(home.paths.agent_dir("opencode").unwrap()).unwrap();
        std::fs::remove_dir_all(home.paths.agent_dir("claude").unwrap()).ok();
        let screen = open(&home, "PATH=/nowhere", "").expect(&["andon demo"]);
        assert!(!screen.contains("andon setup"), "{screen}");
    }

    #[test]
    #[ignore = "needs tmux"]
    fn the_demo_keeps_its_dashboards_address_in_sight() {
        let home = Home::new();
        // With no `PATH`, there is no browser to open.
        open(&home, "PATH=/nowhere", "demo --browser").expect(&["▌ ◆ api", "Dashboard: http://localhost:"]);
    }

    /// A key that comes with a resize is held back for the same reason, but only now and then.
    #[test]
    #[ignore = "needs tmux"]
    fn a_key_behind_more_input_than_one_read_takes_is_not_held_back() {
        let home = Home::new();
        let desk = open(&home, "", "");
        desk.expect(&["andon demo"]);
        desk.run(&["send-keys", "-l", &("x".repeat(1500) + "?")]);
        desk.expect(&["filter by name"]);
    }

    #[test]
    #[ignore = "needs tmux"]
    fn it_takes_claude_watchdogs_flags_and_a_small_screen_cuts_no_message() {
        let home = Home::new();
        let api = home.client("api");
        api.hook("Stop", json!({}));
        let desk = open(&home, "", "watch -n 2 -t --no-reconcile");
        assert!(!desk.expect(&["▌ ✓ api"]).contains("1 done"));
        desk.run(&["resize-window", "-x", "60", "-y", "10", ";", "send-keys", "C-n", "t"]);
        desk.expect(&["andon   ✓ 1 done"]);
        desk.run(&["send-keys", "?"]);
        desk.expect(&["q         quit"]);
        assert_eq!(home.list()[0]["unseen"], true);
        desk.run(&["send-keys", "Space", "n"]);
        desk.expect(&["api is not in tmux", "focus_command to go to it"]);
    }

    #[test]
    #[ignore = "needs tmux"]
    fn it_says_so_while_the_daemon_is_suspended() {
        let home = Home::new();
        let (daemon, desk) = (home.start_daemon(&[]), open(&home, "", ""));
        desk.expect(&["andon demo"]);
        daemon.suspend();
        desk.expect(&["Not live: the daemon does not answer"]);
        daemon.signal(Signal::CONT);
        wait_for(|| desk.expect(&[]), |screen| !screen.contains("Not live"));
    }

    #[test]
    #[ignore = "needs tmux"]
    fn the_status_bar_shows_a_name_as_text_and_ends_with_tmux() {
        let home = Home::new();
        let name = "#[bold]#(id)#S%H#";
        home.ok(&["update", "--session-id", "a", "--cwd", "/", "--state", "error", "--session-name", name]);
        let work = Tmux::start(&home, "work", (80, 24), &["cat"]);
        work.run(&[
            "set",
            "-g",
            "status-right",
            &format!("#(echo $$ > ~/pid; exec {ANDON} status --follow --format tmux)"),
        ]);
        work.run(&["set", "-g", "status-interval", "1"]);
        // The bar's command lasts only while a terminal is attached.
        let desk = Tmux::showing(&work);
        desk.expect(&[&format!("✗ {name}")]);

        let follower = andon::host::os::process::identify(home.read("pid").trim().parse().unwrap()).unwrap();
        drop(work);
        wait_for(|| andon::host::os::process::is_alive(follower), |alive| !alive);
    }

    #[test]
    #[ignore = "needs tmux"]
    fn the_demo_runs_without_colour_and_a_signal_restores_the_terminal() {
        let home = Home::new();
        let desk = open(&home, "NO_COLOR=1", "demo");
        desk.expect(&["andon demo", "▌ ◆ api", "This week", "on pace for"]);
        assert!(!desk.run(&["capture-pane", "-p", "-e"]).contains("38;"));
        kill_process(Pid::from_raw(home.read("pid").trim().parse().unwrap()).unwrap(), Signal::TERM).unwrap();
        expect_restored(&desk);
        assert!(!home.paths.state_dir.exists());
    }

    #[test]
    #[ignore = "needs tmux"]
    fn a_demo_that_loses_its_daemon_does_not_start_the_users() {
        let home = Home::new();
        let scratch = home.write("scratch/kept", "").with_file_name("");
        let desk = open(&home, &format!("TMPDIR={}", scratch.display()), "demo");
        desk.expect(&["andon demo"]);
        let mut states = std::fs::read_dir(&scratch).unwrap().map(|entry| entry.unwrap().path().join("state"));
        let demo = Paths { state_dir: states.find(|state| state.exists()).unwrap(), ..home.paths.clone() };
        ask_running(&demo, &request::Quit, TIMEOUT).unwrap();
        desk.expect(&["Not live"]);
        assert!(!home.paths.state_dir.exists());
    }

    #[test]
    #[ignore = "needs tmux"]
    fn the_demo_leaves_nothing_behind_when_its_terminal_is_closed() {
        let home = Home::new();
        let scratch = home.write("scratch/kept", "").with_file_name("");
        let desk = open(&home, &format!("TMPDIR={}", scratch.display()), "demo");
        desk.expect(&["andon demo"]);
        desk.run(&["kill-server"]);
        wait_for(|| std::fs::read_dir(&scratch).unwrap().count(), |count| *count == 1);
    }
}
