//! Hooks, through the daemon and a pseudo-terminal, to the pixels of andon's own firmware.

use super::{
    original::publish,
    plug::{Simulated, configure, read_png},
};
use crate::{
    home::{Home, wait_for},
    http::caller::Http,
};
use andon::device::draw::{Colour, colour::*};
use serde_json::json;
use std::process::Stdio;

/// The state colour that covers most of each of `parts` upright strips of the screen, if it covers an icon's worth.
fn colours(home: &Home, board: &Simulated, parts: usize) -> Vec<Option<Colour>> {
    home.ok(&["board", "screenshot", "screen.png", "--board", board.port()]);
    let (width, pixels) = read_png(&home.path().join("screen.png"));
    let inks = [RED, BLUE, GREEN, YELLOW];
    let shown = inks.map(|ink| Colour::from_rgb565(ink.to_rgb565())).map(|Colour(red, green, blue)| [red, green, blue]);
    let mut areas = vec![[0; 4]; parts];
    for (index, pixel) in pixels.iter().enumerate() {
        if let Some(ink) = shown.iter().position(|ink| ink == pixel) {
            areas[index % width * parts / width][ink] += 1;
        }
    }
    let widest = |areas: &[usize; 4]| {
        let (ink, area) = inks.into_iter().zip(*areas).max_by_key(|(_, area)| *area)?;
        (area > pixels.len() / parts / 25).then_some(ink)
    };
    areas.iter().map(widest).collect()
}

#[test]
fn a_scenario_shows_on_both_boards() {
    let home = Home::new();
    let (cube, tab5) = (Simulated::start(&home, "atoms3r"), Simulated::start(&home, "tab5"));
    let _daemon = home.start_daemon(&["--port", cube.port(), "--port", tab5.port()]);
    let shows = |status: &str, overall: Option<Colour>, tiles: &[Option<Colour>]| {
        cube.expect(&home, status.split(' ').next().unwrap());
        tab5.expect(&home, status);
        assert_eq!(
            (colours(&home, &cube, 1)[0], &colours(&home, &tab5, tiles.len())[..]),
            (overall, tiles),
            "{status}"
        );
    };
    let (api, web) = (home.client("api"), home.client("web"));
    shows("state=off link=ok", None, &[None]);

    api.hook("UserPromptSubmit", json!({ "prompt": "Release it" }));
    shows("state=processing sessions=p", Some(YELLOW), &[Some(YELLOW)]);

    web.hook("UserPromptSubmit", json!({ "prompt": "Ship it" }));
    web.hook("PermissionRequest", publish());
    shows("state=waiting_user sessions=pw", Some(RED), &[Some(YELLOW), Some(RED)]);

    web.hook("PostToolUse", publish());
    web.hook("Stop", json!({}));
    api.hook("PreToolUse", json!({ "tool_name": "AskUserQuestion", "tool_use_id": "q" }));
    api.hook("PermissionRequest", json!({ "tool_name": "AskUserQuestion" }));
    shows("state=question sessions=qi events=7", Some(BLUE), &[Some(BLUE), Some(GREEN)]);

    drop(api);
    shows("state=idle sessions=i", Some(GREEN), &[Some(GREEN)]);
}

#[test]
fn past_twelve_sessions_the_rest_are_counted_and_a_wait_is_never_hidden() {
    let home = Home::new();
    let tab5 = Simulated::start(&home, "tab5");
    configure(&home, &[tab5.port()], "");
    let http = Http::of(&home);
    let hook = |number: usize, event: &str| {
        http.post(
            "/hook",
            json!({ "session_id": format!("s{number}"), "cwd": "/api", "hook_event_name": event }).to_string(),
        );
    };
    (0..100).for_each(|number| hook(number, "UserPromptSubmit"));
    tab5.expect(&home, "tiles=12 more=88 sessions=pppppppppppp");
    hook(99, "PermissionRequest");
    tab5.expect(&home, "tiles=12 more=88 sessions=pppppppppppw");
    home.ok(&["board", "reconnect"]);
    tab5.expect(&home, "tiles=12 more=88 sessions=pppppppppppw");
    (1..100).for_each(|number| hook(number, "SessionEnd"));
    tab5.expect(&home, "tiles=1 more=0");
}

#[test]
fn only_a_wait_that_lasts_beeps_and_mute_is_passed_on() {
    let home = Home::new();
    let tab5 = Simulated::start(&home, "tab5");
    configure(&home, &[tab5.port()], "");
    let (http, api) = (Http::of(&home), home.client("api"));
    api.hook("UserPromptSubmit", json!({}));
    tab5.expect(&home, "sessions=p mute=0");
    // A rule settles this one at once.
    http.post("/hook", api.payload("PermissionRequest", publish()));
    http.post("/hook", api.payload("PostToolUse", publish()));
    tab5.expect(&home, "sessions=p events=3");
    // The board's own clock shows when the beep would have been due.
    let work =
        || home.ok(&["board", "status"]).split("work=").nth(1).unwrap().split(' ').next().unwrap().parse::<u32>();
    let began = work().unwrap();
    wait_for(|| work().unwrap(), |work| *work >= began + 2);
    assert_eq!(tab5.beeps(), [""; 0]);

    api.hook("StopFailure", json!({ "error": "overloaded" }));
    wait_for(|| tab5.beeps(), |beeps| beeps.first().is_some_and(|beep| beep.starts_with("beep 660 Hz")));
    configure(&home, &[tab5.port()], "mute = true");
    tab5.expect(&home, "mute=1");
}

#[test]
fn the_buttons_go_to_a_session() {
    let home = Home::new();
    let (cube, tab5) = (Simulated::start(&home, "atoms3r"), Simulated::start(&home, "tab5"));
    configure(&home, &[cube.port(), tab5.port()], r#"focus_command = 'echo "$MONITOR_LABEL" >> "$HOME/went"'"#);
    let (api, mut web) = (home.client("api"), home.client("web"));
    web.session = "an id with spaces".into();
    api.hook("PermissionRequest", publish());
    web.hook("UserPromptSubmit", json!({}));

    cube.expect(&home, "state=waiting_user");
    cube.gesture("press");
    wait_for(|| home.read("went"), |went| went == "api\n");

    tab5.expect(&home, "tiles=2");
    home.ok(&["board", "view", "detail", "web"]);
    tab5.gesture("tap 280 660");
    wait_for(|| home.read("went"), |went| went == "api\nweb\n");
    assert!(home.fails(&["board", "view", "usage"]).contains("has no plan usage to show"));
}

#[test]
fn a_second_press_of_the_cube_gives_up_on_a_result_that_is_out_of_reach() {
    let home = Home::new();
    let cube = Simulated::start(&home, "atoms3r");
    let api = home.client("api");
    api.hook("Stop", json!({}));
    configure(&home, &[cube.port()], "");
    let press = || {
        cube.gesture("press");
        (home.log().contains("button did nothing: api is not in"), home.list()[0]["unseen"] == true)
    };
    cube.expect(&home, "state=idle");
    cube.gesture("press");
    wait_for(|| home.log(), |log| log.contains("button did nothing"));
    assert_eq!(home.list()[0]["unseen"], true);
    wait_for(press, |outcome| *outcome == (true, false));
}

#[test]
fn a_tab5_snoozes_a_session_and_marks_it_seen() {
    let home = Home::new();
    let (cube, tab5) = (Simulated::start(&home, "atoms3r"), Simulated::start(&home, "tab5"));
    configure(&home, &[cube.port(), tab5.port()], "");
    let api = home.client("api");
    // A tap that comes before its button does only closes the page.
    let tap_until = |gesture: &str, command: &[&str], wanted: &str| {
        let tap = || {
            home.ok(&["board", "view", "detail", "api"]);
            tab5.gesture(gesture);
            tab5.expect(&home, "view=grid");
            home.ok(command)
        };
        wait_for(tap, |printed| printed.contains(wanted));
    };
    let lamp = ["board", "status", "--board", cube.port()];
    api.hook("UserPromptSubmit", json!({ "prompt": "Release it" }));
    api.hook("PermissionRequest", publish());
    cube.expect(&home, "state=waiting_user");
    tab5.expect(&home, "sessions=w events=2");
    tap_until("tap 920 650", &lamp, "state=idle");
    tap_until("tap 920 650", &lamp, "state=waiting_user");

    api.hook("PostToolUse", publish());
    api.hook("Stop", json!({}));
    tab5.expect(&home, "sessions=i events=4");
    assert!(home.ok(&["list"]).contains("done"));
    tap_until("tap 690 650", &["list"], "idle");
}

#[test]
fn screenshots_that_are_asked_for_together_each_come_whole() {
    let home = Home::new();
    let tab5 = Simulated::start(&home, "tab5");
    configure(&home, &[tab5.port()], "");
    tab5.expect(&home, "state=off");
    let files = ["a.png", "b.png", "c.png"];
    let start = |file| home.andon(&["board", "screenshot", file]).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
    for asker in files.map(start) {
        assert_eq!(String::from_utf8(asker.unwrap().wait_with_output().unwrap().stderr).unwrap(), "");
    }
    let [a, b, c] = files.map(|file| read_png(&home.path().join(file)));
    assert!(a == b && b == c);
}
