//! Which `[[hooks]]` run, in what order, and with what.

use super::{expect_fired, hook, leave};
use crate::home::{Home, run_hook, wait_for, wait_until};
use andon::host::os;
use serde_json::json;
use std::fs;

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
