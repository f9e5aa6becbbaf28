//! What notifications say and when, through stand-ins for the programs that show them.

use super::{expect_fired, report_usage};
use crate::{
    home::{Home, wait_for, wait_until},
    remotes::far::script,
};
use andon::{
    agents::claude,
    host::{
        clock,
        store::inbox::{Inbox, Stamp},
    },
    model::{event::Origin, input::Input},
};
use serde_json::json;

/// A home whose notifications go to `~/fired`, each as `title|body`.
fn notifying(config: &str) -> Home {
    let home = Home::new();
    home.configure(&format!("notify = true\n{config}"));
    script(&home, "stand-ins/notify-send", "shift 2; echo \"$1|$2\" >> ~/fired");
    home
}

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
fn a_limit_that_will_soon_run_out_is_announced_once_though_the_daemon_restarts() {
    let (home, reset) = (notifying(""), clock::now().seconds() + 3 * 3600);
    home.list();
    [30, 64, 80].into_iter().for_each(|percent| report_usage(&home, percent, reset));
    let told = wait_for(|| home.read("fired"), |told| told.ends_with('\n'));
    assert!(told.starts_with("5-hour limit runs out ") && told.contains(" · Claude Code|64% used; resets "), "{told}");
    home.stop_daemon();
    home.list();
    report_usage(&home, 90, reset);
    assert!(home.ok(&["usage"]).contains("90%"));
    home.stop_daemon();
    assert_eq!(home.read("fired"), told);
}

#[test]
fn a_plan_limit_is_announced_once_with_its_reset_time_and_so_is_its_end() {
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

#[test]
fn a_notification_names_the_agent_only_beside_another() {
    let home = notifying("notify_after = '0s'");
    let (api, web) = (home.client("api"), home.client("web"));
    api.hook("PermissionRequest", json!({ "tool_name": "Bash" }));
    expect_fired(&home, &["api needs permission|Bash"]);
    let other = Input::Event(
        Box::new(andon::model::event::Event { session: "g".into(), name: "BeforeAgent".into(), ..Default::default() }),
        Origin { agent: "gemini".into(), ..Origin::default() },
    );
    Inbox::of(&home.paths).leave(Stamp::now(), &other).unwrap();
    wait_until(|| home.list().len() == 2);
    web.hook("PermissionRequest", json!({ "tool_name": "Bash" }));
    expect_fired(&home, &["api needs permission|Bash", "web needs permission · claude|Bash"]);
}

#[test]
fn a_notifier_that_hangs_over_one_session_holds_up_no_other() {
    let home = notifying("notify_after = '0s'");
    let hangs =
        "echo \"$3\" >> ~/fired; case $3 in api*) while [ -e ~/hold ]; do sleep 0.1; done; echo over >> ~/fired; esac";
    script(&home, "stand-ins/notify-send", hangs);
    let (hold, api, web) = (home.write("hold", ""), home.client("api"), home.client("web"));
    api.hook("StopFailure", json!({}));
    expect_fired(&home, &["api failed"]);
    web.hook("StopFailure", json!({}));
    expect_fired(&home, &["api failed", "web failed"]);
    std::fs::remove_file(hold).unwrap();
    expect_fired(&home, &["api failed", "web failed", "over"]);
}

#[test]
fn in_wsl_each_session_has_one_toast_until_it_is_answered_seen_or_over_or_the_daemon_leaves() {
    let home = notifying("notify_after = '0s'\nlong_turn = '0s'");
    script(&home, "stand-ins/notify-send", "echo no service >&2; exit 1");
    // As WSL does, it passes on only the variables that WSLENV names.
    let toasts = r#"[ "$WSLENV" = OWN/p:ANDON_TAG:ANDON_TITLE:ANDON_BODY ] || exit 1; mkdir -p ~/toasts; cd ~/toasts
        echo $$ >~/latest-toaster
        case $4 in *'.Show($toast)') echo "$ANDON_TITLE" >"$ANDON_TAG";; *History.Remove*) rm "$ANDON_TAG";; esac"#;
    script(&home, "stand-ins/powershell.exe", toasts);
    let mut daemon = home.andon(&["daemon"]);
    let _daemon = crate::home::Running(daemon.env("WSL_DISTRO_NAME", "Debian").env("WSLENV", "OWN/p").spawn().unwrap());
    wait_until(|| home.daemon().is_some());
    let expect = |expected: &[&str]| {
        let shown = || {
            let files = std::fs::read_dir(home.path().join("toasts")).into_iter().flatten().flatten();
            let mut titles: Vec<_> = files.map(|file| home.read(file.path()).trim().to_owned()).collect();
            titles.sort();
            titles
        };
        wait_for(shown, |shown| shown == expected);
    };
    let (api, mut web, bash) = (home.client("api"), home.client("web"), json!({ "tool_name": "Bash" }));
    [&api, &web].iter().for_each(|client| client.hook("PermissionRequest", bash.clone()));
    expect(&["api needs permission", "web needs permission"]);
    api.hook("PostToolUse", bash.clone());
    expect(&["web needs permission"]);
    api.hook("Stop", json!({}));
    web.process.kill();
    expect(&["api is done", "web died mid-turn"]);
    home.ok(&["seen", "api"]);
    expect(&["web died mid-turn"]);
    api.hook("PermissionRequest", bash);
    expect(&["api needs permission", "web died mid-turn"]);
    // One that is still being shown as the daemon leaves would stay, since the user has had no time to read it.
    let toaster = rustix::process::Pid::from_raw(home.read("latest-toaster").trim().parse().unwrap()).unwrap();
    wait_until(|| rustix::process::test_kill_process(toaster).is_err());
    home.stop_daemon();
    expect(&["web died mid-turn"]);
}

#[test]
fn the_test_says_what_showed_it_or_what_is_wrong_and_whether_they_are_off() {
    let home = notifying("");
    let said = home.ok(&["notify"]);
    assert!(said.contains("through notify-send") && !said.contains("are off"), "{said}");
    assert!(home.read("fired").starts_with("andon works|"));
    home.configure("");
    assert!(home.ok(&["notify"]).contains("`notify = true`"));
    assert!(home.ok(&["setup", "--no-service"]).contains("`notify = true`"));
    script(&home, "stand-ins/notify-send", "echo cannot open display >&2; exit 1");
    let said = home.fails(&["notify"]);
    assert!(["no session bus", "cannot open display", "dunst"].iter().all(|part| said.contains(part)), "{said}");
}
