//! Hooks, through the daemon, to boards that run claude-monitor's firmware.

use super::{
    firmware::{Firmware, Model},
    plug::{Original, configure, expect_links},
};
use crate::home::{Home, feed, wait_for};
use andon::host::clock;
use serde_json::{Value, json};

pub fn publish() -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": "cargo publish" } })
}

fn light(firmware: &Firmware) -> String {
    format!("{} {} {}", firmware.state, firmware.subagents, firmware.codes)
}

#[test]
fn a_turn_reaches_both_boards() {
    let home = Home::new();
    let (cube, tab5) = (Original::plug_in(&home, "cube", Model::Cube), Original::plug_in(&home, "tab5", Model::Tab5));
    let _daemon = home.start_daemon(&["--port", cube.port(), "--port", tab5.port()]);
    cube.expect_state("off");
    let (api, web) = (home.client("api"), home.client("web"));

    api.hook("UserPromptSubmit", json!({ "prompt": "Release it" }));
    api.hook("SubagentStart", json!({ "agent_id": "a", "agent_type": "Explore" }));
    web.hook("SessionStart", json!({ "source": "startup" }));
    cube.expect(light, "processing 1 pi");
    tab5.expect(Firmware::tiles, ["api processing", "web idle"]);
    let line = format!(
        "session api-id\tlabel=api\tstate=processing\tsubagents=1\ttool=0\tproject=api\troot={}",
        api.root.display()
    );
    tab5.expect(|firmware| firmware.lines.contains(&line), true);

    web.hook("UserPromptSubmit", json!({ "prompt": "Ship it" }));
    web.hook("PermissionRequest", publish());
    cube.expect(light, "waiting_user 1 wp");
    tab5.expect(Firmware::tiles, ["api processing", "web waiting_user"]);
    let start = "event PermissionRequest\tsession_id=web-id\tsummary=PermissionRequest/Bash\tproject=web\t";
    let is_the_event = |line: &String| line.starts_with(start) && line.contains("\ttool_input.command=cargo publish");
    tab5.expect(|firmware| firmware.lines.iter().filter(|line| is_the_event(line)).count(), 1);

    // An error zeroes the board's counter, though the other session's subagent still works.
    web.hook("StopFailure", json!({ "error": "overloaded" }));
    cube.expect(light, "error 1 ep");

    api.hook("SessionEnd", json!({}));
    tab5.expect(Firmware::tiles, ["-", "web error"]);
    drop(web);
    cube.expect(light, "off 0 ");
    tab5.expect(Firmware::tiles, [""; 0]);
    assert_eq!(tab5.firmware().count("session_clear"), 1);
}

#[test]
fn a_seventh_session_that_needs_you_takes_an_idle_ones_place() {
    let home = Home::new();
    let tab5 = Original::plug_in(&home, "tab5", Model::Tab5);
    let _daemon = home.start_daemon(&["--port", tab5.port()]);
    let clients: Vec<_> = ["a", "b", "c", "d", "e", "f", "g"].map(|name| home.client(name)).into();
    for (place, client) in clients.iter().enumerate() {
        client.hook(if place == 2 { "SessionStart" } else { "UserPromptSubmit" }, json!({}));
        tab5.expect(|firmware| firmware.codes.len(), place + 1);
        if place == 5 {
            tab5.expect(|firmware| firmware.tiles()[2].clone(), "c idle");
        }
    }
    let tiles = |third: &str| {
        ["a processing", "b processing", third, "d processing", "e processing", "f processing"].map(String::from)
    };
    tab5.expect(Firmware::tiles, tiles("g processing"));

    // Work alone moves nobody.
    clients[2].hook("UserPromptSubmit", json!({}));
    tab5.expect(|firmware| firmware.codes.clone(), "ppppppp");
    assert_eq!(tab5.firmware().tiles(), tiles("g processing"));
    clients[2].hook("PermissionRequest", publish());
    tab5.expect(Firmware::tiles, tiles("c waiting_user"));
}

#[test]
fn a_counter_left_by_an_earlier_host_is_corrected() {
    let home = Home::new();
    let cube = Original::plug_in(&home, "cube", Model::Cube);
    cube.change(|firmware| (firmware.state, firmware.subagents) = ("processing".into(), 5));
    let api = home.client("api");
    api.hook("UserPromptSubmit", json!({}));
    api.hook("SubagentStart", json!({ "agent_id": "a", "agent_type": "Explore" }));
    configure(&home, &[cube.port()], "");
    cube.expect(light, "processing 1 p");
}

#[test]
fn no_text_from_a_hook_adds_a_field_or_a_line() {
    let home = Home::new();
    let tab5 = Original::plug_in(&home, "tab5", Model::Tab5);
    let _daemon = home.start_daemon(&["--port", tab5.port()]);
    let mut client = home.client("api\tstate=error\nsession_clear");
    client.session = " one\ttwo\nidle\n".into();
    let long = (0..60).map(|number| (format!("field {number}\n=\t"), json!("é界\nerror\r\n".repeat(99))));
    client.hook("UserPromptSubmit", Value::Object(long.collect()));
    tab5.expect(Firmware::tiles, ["api state=error session_clear processing"]);
    tab5.expect(|firmware| firmware.count("event"), 1);
    client.hook("SessionEnd", json!({}));
    tab5.expect(Firmware::tiles, [""; 0]);
    assert_eq!(["session_clear", "error", "idle"].map(|word| tab5.firmware().count(word)), [1, 0, 0]);
}

#[test]
fn plan_usage_is_sent_when_it_changes() {
    let home = Home::new();
    let tab5 = Original::plug_in(&home, "tab5", Model::Tab5);
    let _daemon = home.start_daemon(&["--port", tab5.port()]);
    let usage = |firmware: &Firmware| firmware.lines.iter().rfind(|line| line.starts_with("usage")).cloned();
    tab5.expect(usage, Some("usage none".into()));
    let resets_at = clock::now().seconds() + 7200;
    for percent in [27, 31] {
        let limits = json!({ "five_hour": { "used_percentage": percent, "resets_at": resets_at } });
        feed(
            &mut home.andon(&["statusline"]),
            json!({ "session_id": "s", "rate_limits": limits }).to_string().as_bytes(),
        );
        let limit = format!("\tlimit=5-hour limit|{percent}|7");
        wait_for(
            || usage(&tab5.firmware()).unwrap(),
            |line| line.starts_with("usage statusline\t") && line.contains(&limit),
        );
    }
    let api = home.client("api");
    api.hook("UserPromptSubmit", json!({}));
    tab5.expect(|firmware| firmware.count("event"), 1);
    assert_eq!(tab5.firmware().count("usage"), 3);
}

#[test]
fn the_config_adds_and_drops_ports_and_sets_the_heartbeat() {
    let home = Home::new();
    expect_links(&home, &[]);
    let port = home.path().join("cube").display().to_string();
    configure(&home, &[&port, &port], "");
    expect_links(&home, &["unplugged"]);
    let cube = Original::plug_in(&home, "cube", Model::Cube);
    cube.expect_state("off");

    configure(&home, &[&port], r#"heartbeat = "100ms""#);
    cube.expect(|firmware| firmware.count("ping") >= 8, true);
    // The heartbeat finds nothing amiss, so it repeats nothing.
    assert!(cube.firmware().count("off") <= 2, "{:?}", cube.firmware().lines);

    configure(&home, &[&port], r#"heartbeat = "2m""#);
    let said = || String::from_utf8(home.andon(&["list"]).output().unwrap().stderr).unwrap();
    wait_for(said, |said| said.contains(r#"line 2: the heartbeat must be from "100ms" to "55s""#));

    configure(&home, &[], "");
    expect_links(&home, &[]);
    home.ok(&["send", "question", "--port", &port]);
    cube.expect_state("question");
}
