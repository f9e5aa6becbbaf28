//! User hooks and desktop notifications, run by the real daemon through a real shell.

use crate::home::{Client, Home, Running, TIMEOUT, feed, run_hook, wait_for, wait_until};
use andon::{
    agents::claude::host::scenario::GRAMMAR,
    host::{
        clock,
        ipc::{client, request},
        os, scenario,
        store::{
            inbox::{Inbox, Stamp},
            journal::{self, Journal},
        },
    },
    model::{input::Input, self_report::LAG, view::View},
};
use rustix::process::Signal;
use serde_json::json;
use std::{
    fs,
    sync::atomic::{AtomicU32, Ordering},
    thread,
    time::Duration,
};

/// Waits until the lines in `~/fired` are these, in any order.
#[track_caller]
fn expect_fired(home: &Home, expected: &[&str]) {
    let sorted = |mut lines: Vec<String>| {
        lines.sort();
        lines
    };
    let expected = sorted(expected.iter().map(|line| line.to_string()).collect());
    wait_for(|| sorted(home.read("fired").lines().map(String::from).collect()), |fired| *fired == expected);
}

fn hook(trigger: &str, words: &str) -> String {
    format!("[[hooks]]\n{trigger}\ncommand = 'echo \"{words}\" >> ~/fired'\n")
}

/// Gives a status line's report of the session limit, after a new response.
fn report_usage(home: &Home, percent: u32, resets_at: i64) {
    static COST: AtomicU32 = AtomicU32::new(1);
    let cost = COST.fetch_add(1, Ordering::SeqCst);
    let limits = json!({ "five_hour": { "used_percentage": percent, "resets_at": resets_at } });
    let payload = json!({ "session_id": "s", "cost": { "total_cost_usd": cost }, "rate_limits": limits });
    feed(&mut home.andon(&["statusline"]), payload.to_string().as_bytes());
    home.list();
}

#[test]
fn commands_start_in_file_order() {
    let home = Home::new();
    home.configure(&(10..40).map(|place| hook("on_event = 'Stop'", &format!("{place} $$"))).collect::<String>());
    home.write("api/file", "");
    home.client("api").hook("Stop", json!({}));
    let fired = wait_for(|| home.read("fired"), |fired| fired.lines().count() == 30);
    let mut lines: Vec<_> = fired.lines().collect();
    lines.sort_unstable();
    let pids: Vec<u32> = lines.iter().map(|line| line[3..].parse().unwrap()).collect();
    // Pids rise, except where they wrap around.
    assert!(pids.windows(2).filter(|pair| pair[0] > pair[1]).count() <= 1, "{lines:?}");
}

#[test]
fn a_side_of_a_change_takes_words_lists_and_needs_you() {
    let home = Home::new();
    let hooks = [
        hook("on_state_change = { to = 'needs_you' }", "needed $MONITOR_STATE"),
        hook("on_state_change = { from = ['plan', 'error'], to = ['working', 'done'] }", "on $MONITOR_PREV_STATE"),
    ];
    home.configure(&hooks.concat());
    let api = home.client("api");
    for (event, tool, state) in [
        ("UserPromptSubmit", "", "api running"),
        ("PermissionRequest", "ExitPlanMode", "api waiting_approval"),
        ("Stop", "", "api waiting_input"),
        ("UserPromptSubmit", "", "api running"),
        ("StopFailure", "", "api error"),
        ("UserPromptSubmit", "", "api running"),
    ] {
        api.hook(event, json!({ "tool_name": tool }));
        home.expect(&[state]);
    }
    expect_fired(&home, &["needed waiting_approval", "on waiting_approval", "needed error", "on error"]);
}

#[test]
fn a_claude_watchdog_config_works_with_every_variable() {
    let home = Home::new();
    let names = ["SESSION_ID", "EVENT", "TOOL_NAME", "SESSION_NAME", "PREV_STATE", "STATE", "PANE_ID", "PANE_TERMINAL"];
    let variables = names.map(|name| format!("${{MONITOR_{name}?}}")).join("|");
    let on_end = hook("on_event = 'SessionEnd'", &format!("{variables} ${{MONITOR_CWD##*/}}"));
    home.configure(
        &(on_end
            + &hook(
                "on_state_change = { from = 'running', to = 'waiting_approval' }",
                &format!("{variables} $TMUX $TMUX_PANE"),
            )),
    );
    let mut api = home.client("api");
    let name = "$(touch ~/owned); `x`";
    for (event, fields) in
        [("UserPromptSubmit", json!({ "session_name": name })), ("PreToolUse", json!({ "tool_name": "ExitPlanMode" }))]
    {
        run_hook(
            api.hook_command().env("TMUX", "/nowhere/tmux,1,0").env("TMUX_PANE", "%9"),
            api.payload(event, fields).as_bytes(),
        );
    }
    let plan = format!("api-id|PreToolUse|ExitPlanMode|{name}|running|waiting_approval|%9|tmux /nowhere/tmux,1,0 %9");
    expect_fired(&home, &[&plan]);
    api.process.kill();
    expect_fired(&home, &[&plan, &format!("api-id|SessionEnd||{name}|waiting_approval||%9|tmux api")]);
    assert!(!home.path().join("owned").exists());
}

#[test]
fn a_hook_fires_once_never_on_a_replay_and_not_for_edits_by_hand() {
    let home = Home::new();
    home.configure(&hook("on_state_change = {}", "$MONITOR_LABEL $MONITOR_STATE"));
    let api = home.client("api");
    // The first starts the daemon, and the second is the plugin's copy.
    api.hook("StopFailure", json!({}));
    run_hook(api.hook_command().env("CLAUDE_PLUGIN_ROOT", "/plugin"), api.payload("StopFailure", json!({})).as_bytes());
    expect_fired(&home, &["api error"]);
    home.stop_daemon();
    home.ok(&["update", "--session-id", "web", "--cwd", "/web", "--state", "running"]);
    home.ok(&["delete", "--session-id", "web"]);
    api.hook("UserPromptSubmit", json!({}));
    expect_fired(&home, &["api error", "api running"]);
    assert_eq!(home.log().matches("hook StopFailure").count(), 1);
}

#[test]
fn an_alert_does_not_wait_for_a_locked_journal_nor_fire_again_once_that_is_written() {
    let home = Home::new();
    home.configure(&hook("on_state_change = {}", "$MONITOR_STATE"));
    let (mut daemon, api) = (home.start_daemon(&[]), home.client("api"));
    let lock = home.lock_journal();
    api.hook("StopFailure", json!({}));
    expect_fired(&home, &["error"]);
    drop(lock);
    wait_until(|| Inbox::of(&home.paths).waiting().is_empty());
    daemon.kill();
    home.expect(&["api error"]);
    api.hook("Stop", json!({}));
    expect_fired(&home, &["error", "waiting_input"]);
}

/// Leaves an event in the inbox as a hook did so many seconds ago.
fn leave(home: &Home, seconds_ago: i64, action: &str) {
    let stamp = Stamp(Stamp::now().0 - seconds_ago * 1_000_000 * 1024);
    let line = &scenario::parse(&GRAMMAR, &format!("0s hook {action} pid=none"), stamp.at()).unwrap()[0];
    Inbox::of(&home.paths).leave(stamp, &line.input).unwrap();
}

#[test]
fn a_state_that_still_holds_is_announced_once_however_late_and_one_that_is_over_is_not() {
    let home = Home::new();
    let asked = "on_state_change.to = 'waiting_permission'";
    let config = hook(asked, "$MONITOR_LABEL") + &hook(&format!("{asked}\nafter = '1m'"), "$MONITOR_LABEL lasted");
    home.configure(&(config + &hook("on_event = 'StopFailure'", "last")));
    leave(&home, 500, "open PermissionRequest Bash");
    leave(&home, 490, "over PermissionRequest Bash");
    leave(&home, 480, "again PermissionRequest Bash");
    leave(&home, 300, "over Stop");
    leave(&home, 290, "again PostToolUse Bash");
    leave(&home, 280, "again PermissionRequest Edit");
    home.list();
    let mut owed = vec!["open", "open lasted", "again", "again lasted"];
    expect_fired(&home, &owed);

    home.stop_daemon();
    leave(&home, 0, "last StopFailure");
    home.list();
    owed.push("last");
    expect_fired(&home, &owed);
}

#[test]
fn a_late_alert_is_not_repeated_by_a_restart_though_a_tick_was_left_out_of_the_journal() {
    let home = Home::new();
    let config = hook("on_state_change.to = 'error'\nafter = '1m'", "$MONITOR_LABEL");
    let mut daemon = home.start_daemon(&[]);
    // Reading the config takes a tick.
    home.configure(&config);
    wait_until(|| home.log().contains("read the config again"));
    leave(&home, 300, "api StopFailure");
    client::ask_running(&home.paths, &request::View { events: false }, TIMEOUT).unwrap();
    expect_fired(&home, &["api"]);
    daemon.kill();
    leave(&home, 200, "web StopFailure");
    let _daemon = home.start_daemon(&[]);
    home.stop_daemon();
    assert_eq!(home.read("fired").matches("api").count(), 1);
}

#[test]
fn a_first_daemon_announces_a_wait_that_it_finds_but_not_a_rest() {
    let home = Home::new();
    home.configure(&hook("on_state_change = {}", "$MONITOR_LABEL"));
    let (api, web, long_ago) = (home.client("api"), home.client("web"), clock::now().0 - 60_000);
    web.file(json!({ "status": "idle", "statusUpdatedAt": long_ago - 1 }));
    api.file(json!({ "status": "waiting", "statusUpdatedAt": long_ago }));
    home.expect(&["api waiting_permission", "web waiting_input"]);
    home.stop_daemon();
    expect_fired(&home, &["api"]);
}

#[test]
fn a_daemon_that_leaves_fires_what_it_has_just_journalled() {
    let home = Home::new();
    home.configure(&hook("on_event = 'Stop'", "$MONITOR_LABEL"));
    let mut daemon = home.start_daemon(&[]);
    home.list();
    // The request to leave is what wakes it.
    leave(&home, 0, "api Stop");
    home.stop_daemon();
    daemon.wait_for_exit();
    home.expect(&["api waiting_input"]);
    expect_fired(&home, &["api"]);
}

#[test]
fn an_event_for_the_next_daemon_has_a_name_that_older_releases_pass_over() {
    let home = Home::new();
    // With a journal that it can't open, no daemon starts.
    home.paths.create_state_dir().unwrap();
    rusqlite::Connection::open(journal::path(&home.paths)).unwrap().execute_batch("PRAGMA user_version = 99").unwrap();
    home.client("api").hook("Stop", json!({}));
    let [stamp] = Inbox::of(&home.paths).waiting()[..] else { panic!("one event should wait") };
    assert!(Inbox::of(&home.paths).read(stamp).is_some());
    assert!(!home.paths.state_dir.join(format!("inbox/{}.json", stamp.0)).exists());
}

#[test]
fn a_tick_that_only_the_plans_usage_asks_for_is_not_journalled() {
    let home = Home::new();
    let _daemon = home.start_daemon(&[]);
    report_usage(&home, 50, clock::now().seconds() + 2);
    let limits = || {
        let view: View = client::ask_running(&home.paths, &request::View { events: false }, TIMEOUT).unwrap();
        view.usage.current().map_or(0, |account| account.limits.len())
    };
    // Only a tick takes an expired limit out of the view.
    wait_until(|| limits() == 0);
    home.stop_daemon();
    let mut inputs = Vec::new();
    Journal::read(&home.paths).unwrap().each_event([0, i64::MAX], None, |_, input| inputs.push(input)).unwrap();
    assert!(inputs.iter().any(|input| matches!(input, Input::Vitals(_))));
    assert_ne!(inputs.last(), Some(&Input::Tick));
}

/// Lets the client go on while the daemon is suspended. Each step is a hook, if any, and then the file's status.
fn unwatched(daemon: &Running, client: &Client, steps: &[(Option<&str>, &str)]) {
    daemon.suspend();
    for (event, status) in steps {
        event.iter().for_each(|event| client.hook(event, json!({ "tool_name": "Bash" })));
        client.file(json!({ "status": status }));
        // Longer than a file that holds still takes to overrule a hook.
        thread::sleep(LAG + Duration::from_millis(100));
    }
}

fn at_work(home: &Home) -> Client<'_> {
    let api = home.client("api");
    api.hook("UserPromptSubmit", json!({}));
    home.expect(&["api running"]);
    api.file(json!({ "status": "busy" }));
    wait_until(|| home.log().contains("file busy"));
    api
}

#[test]
fn a_daemon_that_catches_up_announces_only_what_happened() {
    for crashes in [false, true] {
        let home = Home::new();
        home.configure(&hook("on_state_change = {}", "$MONITOR_STATE"));
        let come_back = |daemon: &mut Running| {
            if crashes {
                daemon.kill();
                *daemon = home.start_daemon(&[]);
            }
            daemon.signal(Signal::CONT);
        };
        let (mut daemon, mut api) = (home.start_daemon(&[]), at_work(&home));
        let mut fired = vec![];
        let mut expect_more = |states: &[&'static str]| {
            fired.extend(states);
            expect_fired(&home, &fired);
        };
        expect_more(&["running"]);

        unwatched(&daemon, &api, &[(Some("PermissionRequest"), "waiting")]);
        come_back(&mut daemon);
        expect_more(&["waiting_permission"]);

        unwatched(&daemon, &api, &[(Some("PostToolUse"), "busy"), (Some("StopFailure"), "idle")]);
        come_back(&mut daemon);
        expect_more(&["running", "error"]);

        // A client that is killed leaves its file behind.
        unwatched(&daemon, &api, &[(Some("PermissionRequest"), "waiting")]);
        come_back(&mut daemon);
        expect_more(&["waiting_permission"]);
        unwatched(&daemon, &api, &[(Some("PostToolUse"), "busy")]);
        api.process.kill();
        come_back(&mut daemon);
        expect_more(&["running", ""]);
    }
}

#[test]
fn a_wait_that_is_over_when_the_daemon_catches_up_is_not_announced() {
    let home = Home::new();
    let lasting = |state: &str| hook(&format!("on_state_change.to = '{state}'\nafter = '1s'"), "$MONITOR_STATE");
    home.configure(&(lasting("waiting_permission") + &lasting("error")));
    let (daemon, api) = (home.start_daemon(&[]), at_work(&home));
    unwatched(&daemon, &api, &[(Some("PermissionRequest"), "waiting"), (None, "busy")]);
    // Without an answer from the daemon, `list` does the catching up.
    assert_eq!(home.list()[0]["state"], "running");
    daemon.signal(Signal::CONT);
    home.expect(&["api running"]);
    api.hook("StopFailure", json!({}));
    expect_fired(&home, &["error"]);
}

#[test]
fn a_usage_hook_fires_once_in_each_window_even_over_a_restart() {
    let home = Home::new();
    home.configure(&hook("on_usage = { above = 90 }", "$MONITOR_LIMIT $MONITOR_PERCENT"));
    let resets_at = clock::now().seconds() + 600;
    let report = |percent, resets_at| report_usage(&home, percent, resets_at);
    report(89, resets_at);
    report(91, resets_at);
    expect_fired(&home, &["session 91"]);
    home.stop_daemon();
    report(85, resets_at + 1);
    report(95, resets_at + 1);
    report(92, resets_at + 17_000);
    expect_fired(&home, &["session 91", "session 92"]);
}

#[test]
fn a_stored_event_fires_only_while_it_is_fresh() {
    let home = Home::new();
    home.configure(&hook("on_event = 'Stop'", "$MONITOR_LABEL"));
    leave(&home, 60, "old Stop");
    leave(&home, 0, "fresh Stop");
    home.expect(&["old waiting_input", "fresh waiting_input"]);
    expect_fired(&home, &["fresh"]);
}

#[test]
fn the_config_is_read_again_on_save_and_after_waits_for_a_state_to_last() {
    let home = Home::new();
    let (api, web) = (home.client("api"), home.client("web"));
    home.expect(&[]);
    let lasting = |after| {
        hook(&format!("on_state_change = {{ to = 'error' }}\nafter = '{after}'"), &format!("$MONITOR_LABEL {after}"))
    };
    home.configure(&(lasting("1h") + &lasting("50ms")));
    wait_until(|| home.log().contains("read the config again"));
    api.hook("Stop", json!({}));
    web.hook("StopFailure", json!({}));
    expect_fired(&home, &["web 50ms"]);
}

#[test]
fn a_command_that_overruns_is_killed_with_its_children_and_holds_up_no_other() {
    let home = Home::new();
    let slow = "[[hooks]]\non_event = 'Stop'\ntimeout = '2s'\ncommand = 'sleep 600 & echo $! > ~/pid; wait'\n";
    home.configure(&format!("{slow}{}", hook("on_event = 'Stop'", "quick")));
    let api = home.client("api");
    api.hook("Stop", json!({}));
    expect_fired(&home, &["quick"]);
    let pid = wait_for(|| home.read("pid").trim().parse().ok(), Option::is_some).unwrap();
    wait_until(|| os::process::identify(pid).is_none() && home.log().contains("killed after 2s"));
}

#[test]
fn each_entry_has_slots_of_its_own_and_nothing_stale_leaves_its_queue() {
    let home = Home::new();
    let trigger = "on_state_change.to = 'error'\nafter = '1ms'";
    let held = "echo $MONITOR_LABEL >> ~/held; while [ -e ~/hold ]; do sleep 0.1; done";
    home.configure(&format!("[[hooks]]\n{trigger}\ncommand = '{held}'\n{}", hook(trigger, "$MONITOR_LABEL")));
    let hold = home.write("hold", "");
    let names: Vec<_> = (0..19).map(|number| format!("s{number}")).collect();
    for (name, seconds_ago) in names.iter().zip((1..30).rev()) {
        leave(&home, seconds_ago, &format!("{name} StopFailure"));
    }
    home.list();
    expect_fired(&home, &names.iter().map(String::as_str).collect::<Vec<_>>());
    wait_until(|| home.read("held").lines().count() == 16);

    home.ok(&["delete", "--session-id", "s17"]);
    fs::remove_file(hold).unwrap();
    wait_until(|| home.log().contains("out of date when its turn came"));
    let held = wait_for(|| home.read("held"), |held| held.lines().count() == 18);
    assert!(held.contains("s16") && held.contains("s18") && !held.contains("s17"), "{held}");
}

#[test]
fn a_command_is_told_the_agent_the_title_and_whether_it_is_a_job() {
    let home = Home::new();
    home.configure(&hook("on_event = 'Stop'", "$MONITOR_LABEL|$MONITOR_AGENT|${MONITOR_TITLE?}|${MONITOR_JOB?}"));
    let (api, script) = (home.client("api"), home.client("script"));
    api.file(json!({ "status": "idle", "name": "Fix login", "nameSource": "auto" }));
    script.file(json!({ "status": "idle", "entrypoint": "sdk-cli" }));
    home.expect(&["api waiting_input", "script waiting_input"]);
    [&api, &script].iter().for_each(|client| client.hook("Stop", json!({})));
    expect_fired(&home, &["api|claude|Fix login|", "script|claude||1"]);
}

/// Waits until the last line in `~/fired` is this one, and checks that no other has come before it.
#[track_caller]
fn expect_next(home: &Home, fired: &mut String, line: &str) {
    *fired += &format!("{line}\n");
    wait_for(|| home.read("fired"), |read| read == fired);
}

#[test]
fn a_status_hook_follows_the_overall_state_whatever_changes_it() {
    let home = Home::new();
    home.configure(&format!("error_timeout = '1s'\n{}", hook("on_status = {}", "$MONITOR_PREV_STATE>$MONITOR_STATE")));
    let (mut api, mut web, fired) = (home.client("api"), home.client("web"), &mut String::new());
    api.hook("UserPromptSubmit", json!({}));
    expect_next(&home, fired, ">running");
    web.hook("UserPromptSubmit", json!({}));
    web.hook("StopFailure", json!({}));
    *fired += "running>error\n";
    expect_next(&home, fired, "error>running");
    web.hook("PermissionRequest", json!({ "tool_name": "Bash" }));
    expect_next(&home, fired, "running>waiting_permission");
    let snooze = request::Edit(Input::Snooze(web.session.clone(), Duration::from_hours(1)));
    client::ask_running(&home.paths, &snooze, TIMEOUT).unwrap();
    expect_next(&home, fired, "waiting_permission>running");

    // A restart is no change, but what happens while no daemon runs is one.
    home.stop_daemon();
    home.list();
    web.process.kill();
    api.hook("Stop", json!({}));
    expect_next(&home, fired, "running>waiting_input");
    home.stop_daemon();
    api.process.kill();
    home.list();
    expect_next(&home, fired, "waiting_input>");
}

#[test]
fn a_slow_status_hook_runs_alone_and_ends_on_the_last_state() {
    let home = Home::new();
    let command = "echo $MONITOR_STATE >> ~/fired; while [ -e ~/hold ]; do sleep 0.1; done";
    home.configure(&format!("[[hooks]]\non_status = {{}}\ncommand = '{command}'"));
    let (hold, api, fired) = (home.write("hold", ""), home.client("api"), &mut String::new());
    api.hook("UserPromptSubmit", json!({}));
    expect_next(&home, fired, "running");
    for event in ["StopFailure", "PermissionRequest", "Stop"] {
        api.hook(event, json!({}));
    }
    home.expect(&["api waiting_input"]);
    // Long enough for those that wait to go stale.
    thread::sleep(Duration::from_millis(1100));
    assert_eq!(home.read("fired"), *fired);
    fs::remove_file(hold).unwrap();
    expect_next(&home, fired, "waiting_input");
}

#[test]
fn an_ignored_directory_is_known_by_any_spelling_and_a_relative_one_is_refused() {
    let home = Home::new();
    home.write("linked/file", "");
    std::os::unix::fs::symlink("linked", home.path().join("link")).unwrap();
    let on_stop = hook("on_event = 'Stop'", "$MONITOR_LABEL");
    home.configure(&format!("ignore = ['~/scratch/', '~/link']\n{on_stop}"));
    let mut clients = ["scratch", "scratch/deep", "link", "linked", "scratchpad"].map(|project| home.client(project));
    clients[3].root = clients[3].root.canonicalize().unwrap();
    clients.iter().for_each(|client| client.hook("Stop", json!({})));
    home.expect(&["scratchpad waiting_input"]);
    expect_fired(&home, &["scratchpad"]);

    home.configure("ignore = ['~/link', 'scratch']");
    let said = || String::from_utf8(home.andon(&["list"]).output().unwrap().stderr).unwrap();
    wait_for(said, |said| said.contains("line 1: `scratch` is a relative path"));
    home.expect(&["scratchpad waiting_input"]);
    home.configure("");
    wait_until(|| home.list().len() == 5);
}

/// A home whose notifications go to `~/fired`, each as `title|body`.
#[cfg(target_os = "linux")]
fn notifying(config: &str) -> Home {
    let home = Home::new();
    home.configure(&format!("notify = true\n{config}"));
    crate::remotes::far::script(&home, "stand-ins/notify-send", "shift 2; echo \"$1|$2\" >> ~/fired");
    home
}

#[cfg(target_os = "linux")]
#[test]
fn a_death_in_mid_turn_is_announced_once_and_the_end_of_a_job_or_of_a_resting_session_is_not() {
    let home = notifying("long_turn = '0s'");
    let [mut first, mut second, mut job] = [1, 2, 3].map(|number| {
        let mut client = home.client("api");
        client.session = format!("s{number}");
        client
    });
    first.file(json!({ "status": "idle" }));
    home.expect(&["api waiting_input"]);
    second.file(json!({ "status": "busy", "name": "Fix login", "nameSource": "auto" }));
    job.file(json!({ "status": "busy", "entrypoint": "sdk-cli" }));
    home.expect(&["api #2 running", "api #1 waiting_input", "api running"]);
    second.hook("PreToolUse", json!({ "tool_name": "Bash", "tool_input": { "command": "make" } }));
    [&mut first, &mut job, &mut second].into_iter().for_each(|client| client.process.kill());
    let died = "api #2 died mid-turn · Fix login|It was at: Bash: make";
    expect_fired(&home, &[died]);

    home.stop_daemon();
    let web = home.client("web");
    web.hook("UserPromptSubmit", json!({}));
    web.hook("Stop", json!({}));
    expect_fired(&home, &[died, "web is done|"]);
}

#[test]
fn a_notification_names_the_agent_only_beside_another() {
    use andon::model::{
        alert::Trigger,
        event::{Event, Origin},
        monitor::{Effect, Monitor},
        settings::Settings,
    };
    let event = |agent: &str, name: &str| {
        let event = Event { session: format!("{agent}-id"), name: name.into(), ..Event::default() };
        Input::Event(Box::new(event), Origin { agent: agent.into(), ..Origin::default() })
    };
    let triggers = vec![Trigger::NeedsYou { after: Duration::ZERO }];
    let mut monitor = Monitor::new(Settings { triggers, ..andon::agents::settings() });
    let effects = monitor.handle(clock::now(), &event("", "PermissionRequest"));
    let Some(Effect::Alert(alert)) = effects.last() else { panic!("{effects:?}") };
    assert!(!monitor.debts().names_agent(alert));
    monitor.handle(clock::now(), &event("gemini", "BeforeAgent"));
    assert!(monitor.debts().names_agent(alert));
}

#[cfg(target_os = "linux")]
#[test]
fn a_plan_limit_is_announced_once_with_its_reset_time_and_so_is_its_end() {
    use andon::{agents::claude, model::event::Origin};
    let limits = |resets_at: i64| {
        let limits = json!({ "five_hour": { "used_percentage": 100, "resets_at": resets_at } });
        json!({ "session_id": "api-id", "cost": { "total_cost_usd": 1 }, "rate_limits": limits })
    };
    let failure = json!({ "error": "rate_limit", "last_assistant_message": "You've hit your limit" });

    let home = notifying("notify_after = '0s'\nlong_turn = '0s'");
    let api = home.client("api");
    home.expect(&[]);
    api.hook("UserPromptSubmit", json!({}));
    api.status_line(limits(clock::now().seconds() + 3600));
    wait_until(|| home.ok(&["usage"]).contains("100%"));
    api.hook("StopFailure", failure.clone());
    let told = wait_for(|| home.read("fired"), |told| told.ends_with('\n'));
    let time = told.strip_prefix("api hit the plan limit|Resets ").expect(&told).trim_end();
    assert!(home.ok(&["list"]).contains(&format!("until {time}")), "{told}");
    home.stop_daemon();
    home.expect(&["api paused"]);
    home.stop_daemon();
    assert_eq!(home.read("fired"), told);

    // The same a quarter of an hour ago, with a limit that reset ten minutes ago.
    let home = notifying("notify_after = '0s'\nlong_turn = '0s'");
    let account = Some(home.claude_dir.display().to_string());
    let vitals = claude::status_line::decode(&limits(clock::now().seconds() - 600).to_string(), account.clone());
    let event = claude::hook::decode(&home.client("api").payload("StopFailure", failure), &Default::default());
    let inputs =
        [Input::Vitals(vitals.unwrap()), Input::Event(event.unwrap().into(), Origin { account, ..Origin::default() })];
    for (input, seconds_ago) in inputs.iter().zip([901, 900]) {
        Inbox::of(&home.paths).leave(Stamp(Stamp::now().0 - seconds_ago * 1_000_000 * 1024), input).unwrap();
    }
    for _ in 0..2 {
        home.expect(&["api waiting_input"]);
        expect_fired(&home, &["api can go on|The plan limit has reset"]);
        home.stop_daemon();
    }
    expect_fired(&home, &["api can go on|The plan limit has reset"]);
}

#[cfg(target_os = "linux")]
#[test]
fn notifications_tell_of_a_lasting_wait_and_a_finished_turn_as_plain_text() {
    let home = notifying("notify_after = '50ms'\nlong_turn = '0s'");
    home.expect(&[]);
    let api = home.client("api");
    api.hook("UserPromptSubmit", json!({}));
    api.hook("Interrupt", json!({}));
    api.hook("PermissionRequest", json!({ "tool_name": "Bash", "tool_input": { "command": "cat <a>" } }));
    let asked = "api needs permission|Bash: cat &lt;a&gt;";
    expect_fired(&home, &[asked]);
    api.hook("Stop", json!({ "last_assistant_message": "All done." }));
    expect_fired(&home, &[asked, "api is done|All done."]);
}
