//! `andon board` and `andon send`.

use super::{
    firmware::Model,
    plug::{Health, Original, configure, expect_links, list, read_png},
};
use crate::home::Home;
use serde_json::{Value, json};

#[test]
fn a_board_is_checked_paired_and_forgotten() {
    let home = Home::new();
    assert!(home.fails(&["board", "status"]).contains("run `andon board add`"));
    assert!(home.fails(&["board", "add", "nowhere"]).contains("nowhere: there is no such port"));
    let cube = Original::plug_in(&home, "cube", Model::Cube);
    for _ in 0..2 {
        let said = home.ok(&["board", "add", "cube"]);
        assert!(said.starts_with("Paired the atoms3r (claude-monitor v1.4.0) on /"), "{said}");
        cube.expect_state("off");
        expect_links(&home, &["connected"]);
    }
    home.stop_daemon();
    let table = home.ok(&["board", "list"]);
    let rows: Vec<_> = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>()).collect();
    assert_eq!(rows[0], ["BOARD", "PORT", "SERIAL", "FIRMWARE", "LINK"]);
    assert_eq!((rows[1][0], &rows[1][2..]), ("atoms3r", &["-", "claude-monitor", "v1.4.0", "connected"][..]));

    assert!(home.fails(&["board", "remove", "tab5"]).contains("no paired board is called `tab5`"));
    assert!(home.ok(&["board", "remove", "atoms3r"]).starts_with("Forgot"));
    expect_links(&home, &[]);
}

#[test]
fn a_board_that_restarts_when_its_port_is_opened_is_paired() {
    let home = Home::new();
    let before = Original::plug_in(&home, "cube", Model::Cube);
    before.set_health(Health::Mute);
    std::thread::scope(|scope| {
        let pairing = scope.spawn(|| home.ok(&["board", "add", "cube"]));
        before.expect(|firmware| firmware.count("version") > 0, true);
        drop(before);
        let after = Original::plug_in(&home, "cube", Model::Cube);
        assert!(pairing.join().unwrap().starts_with("Paired the atoms3r"));
        after.expect_state("off");
    });
}

#[test]
fn something_that_does_not_answer_is_not_paired() {
    let home = Home::new();
    let stranger = Original::plug_in(&home, "stranger", Model::Cube);
    stranger.set_health(Health::Mute);
    assert!(home.fails(&["board", "add", stranger.port()]).contains("answers as a desk display"));
    expect_links(&home, &[]);
}

#[test]
fn a_damaged_list_of_boards_is_named_and_kept() {
    let home = Home::new();
    let cube = Original::plug_in(&home, "cube", Model::Cube);
    let file = home.write(home.paths.state_dir.join("boards.json"), "[{");
    assert!(home.fails(&["board", "add", cube.port()]).contains("boards.json; delete it"));
    assert_eq!(home.read(file), "[{");
}

#[test]
fn each_command_finds_its_board() {
    let home = Home::new();
    let (cube, tab5) = (Original::plug_in(&home, "cube", Model::Cube), Original::plug_in(&home, "big", Model::Tab5));
    configure(&home, &[cube.port(), tab5.port()], "");

    let statuses: Value = serde_json::from_str(&home.ok(&["board", "status", "-b", "tab5", "-f", "json"])).unwrap();
    assert_eq!((&statuses[0]["status"]["state"], &statuses[1]), (&json!("off"), &Value::Null));
    assert!(home.fails(&["board", "status", "-b", "toaster"]).contains("no board is called `toaster`"));

    assert!(home.fails(&["board", "calibrate", "--rot", "2"]).contains("choose a board with --board: atoms3r on"));
    assert!(home.fails(&["board", "calibrate", "--rot", "4"]).contains("rot is 0 to 3"));
    let said = home.ok(&["board", "calibrate", "-b", "atoms3r", "--rot", "2", "--sign", "-1", "--offset", "-4.5"]);
    assert!(said.ends_with(": rot=2 sign=-1 offset=-4.5\n"), "{said}");
    assert_eq!([cube.firmware().count("calibrate"), tab5.firmware().count("calibrate")], [1, 0]);

    let output = home.andon(&["board", "calibrate", "-b", "tab5", "--sign", "1", "--offset", "5"]).output().unwrap();
    assert!(output.stdout.ends_with(b" sign=1\n") && output.stderr.ends_with(b"ignores --offset\n"));

    home.ok(&["board", "view", "saver"]);
    assert_eq!(tab5.firmware().view, "saver");
    assert!(home.fails(&["board", "view", "grid", "-b", "atoms3r"]).contains("has no pages"));

    assert!(home.fails(&["board", "screenshot", "a.png", "-b", "atoms3r"]).contains("not supported on this board"));
    let output = home.andon(&["board", "screenshot", "a.png", "-b", "tab5"]).output().unwrap();
    assert!(String::from_utf8(output.stderr).unwrap().contains("2 rows did not arrive whole"));
    let pixels = vec![[255, 0, 0], [0, 255, 0], [0, 0, 255], [0; 3], [0; 3], [0; 3]];
    assert_eq!(read_png(&home.path().join("a.png")), (2, pixels));
}

#[test]
fn a_released_port_is_free_until_it_is_taken_back() {
    let home = Home::new();
    let cube = Original::plug_in(&home, "cube", Model::Cube);
    configure(&home, &[cube.port()], "");
    expect_links(&home, &["connected"]);
    // Another home's command knows nothing of this daemon, like any other program.
    let other = Home::new();
    let send = || String::from_utf8(other.andon(&["send", "error", "--port", cube.port()]).output().unwrap().stderr);
    assert!(send().unwrap().contains("another program has it open"));

    home.ok(&["board", "release"]);
    assert_eq!((send().unwrap().as_str(), &list(&home)[0]["link"]), ("", &json!("released")));
    cube.expect_state("error");
    assert!(home.fails(&["board", "status"]).contains("is released for 1m"));
    assert!(home.ok(&["board", "reconnect"]).ends_with("is connected.\n"));
    cube.expect_state("off");

    cube.change(|firmware| firmware.state = "error".into());
    home.ok(&["board", "release", "--seconds", "1"]);
    cube.expect_state("off");
}

#[test]
fn a_word_goes_straight_to_a_port_and_starts_no_daemon() {
    let home = Home::new();
    let cube = Original::plug_in(&home, "cube", Model::Cube);
    home.ok(&["send", "processing", "--port", cube.port()]);
    configure(&home, &[cube.port()], "");
    home.ok(&["send", "subagent_start"]);
    home.ok(&["send", "waiting_permission"]);
    cube.expect(|firmware| firmware.lines.clone(), ["processing", "subagent_start", "waiting_user"]);
    assert_eq!(home.ok(&["send", "idle", "--port", "/nowhere"]), "");
    assert!(home.fails(&["send", "busy"]).contains("the words are error, waiting_user"));
    assert!(home.daemon().is_none());
}

#[test]
fn a_word_through_the_daemon_stands_until_a_session_changes() {
    let home = Home::new();
    let cube = Original::plug_in(&home, "cube", Model::Cube);
    configure(&home, &[cube.port()], r#"heartbeat = "100ms""#);
    let api = home.client("api");
    api.hook("UserPromptSubmit", json!({}));
    cube.expect_state("processing");
    // The daemon has another working directory.
    home.ok(&["send", "question", "--port", "cube"]);
    let pings = cube.firmware().count("ping");
    cube.expect(|firmware| firmware.count("ping") > pings + 2, true);
    assert_eq!(cube.firmware().state, "question");
    api.hook("PreToolUse", json!({ "tool_name": "Read" }));
    cube.expect_state("processing");
}
