//! `andon demo` on boards.

use super::{
    firmware::{Firmware, Model},
    plug::{Original, Simulated, configure, expect_links},
};
use crate::home::{Home, Running, wait_for};
use rustix::process::Signal;
use std::process::Stdio;

fn during_the_demo(home: &Home, arguments: &[&str], check: impl FnOnce()) {
    let mut demo = Running(home.andon(&["demo"]).args(arguments).stdout(Stdio::null()).spawn().unwrap());
    check();
    demo.signal(Signal::TERM);
    assert!(demo.0.wait().unwrap().success());
}

#[test]
fn it_borrows_the_daemons_board_and_gives_it_back() {
    let home = Home::new();
    let tab5 = Simulated::start(&home, "tab5");
    configure(&home, &[tab5.port()], "");
    let api = home.client("api");
    api.hook("UserPromptSubmit", serde_json::json!({}));
    for arguments in [&["--board"][..], &["--port", "tab5-port"]] {
        tab5.expect(&home, "sessions=p usage=-");
        let before = tab5.beeps().len();
        during_the_demo(&home, arguments, || _ = wait_for(|| tab5.beeps().len(), |beeps| *beeps >= before + 2));
    }
    tab5.expect(&home, "sessions=p usage=-");
}

#[test]
fn killed_outright_it_still_gives_the_board_back() {
    let home = Home::new();
    let tab5 = Simulated::start(&home, "tab5");
    configure(&home, &[tab5.port()], "");
    let api = home.client("api");
    api.hook("UserPromptSubmit", serde_json::json!({}));
    tab5.expect(&home, "sessions=p usage=-");
    let before = tab5.beeps().len();
    let mut demo = home.andon(&["demo", "--board"]);
    let mut demo = Running(demo.env("TMPDIR", home.path()).stdout(Stdio::null()).spawn().unwrap());
    wait_for(|| tab5.beeps().len(), |beeps| *beeps >= before + 2);
    demo.kill();
    tab5.expect(&home, "sessions=p usage=-");
}

#[test]
fn it_leaves_none_of_its_sessions_on_a_board_that_no_daemon_drives() {
    let home = Home::new();
    let tab5 = Original::plug_in(&home, "tab5", Model::Tab5);
    let cube = Original::plug_in(&home, "cube", Model::Cube);
    during_the_demo(&home, &["--port", tab5.port(), "--port", cube.port()], || {
        tab5.expect_state("waiting_user");
        cube.expect_state("waiting_user");
    });
    // This also fails if the cube was sent a line that only a Tab5 knows.
    cube.expect_state("off");
    tab5.expect(Firmware::tiles, [""; 0]);
    tab5.expect_state("off");
    assert!(home.daemon().is_none());
}

#[test]
fn it_says_why_it_cannot_have_a_board() {
    let (home, other) = (Home::new(), Home::new());
    assert!(home.fails(&["demo", "--port", "nowhere"]).contains("board on nowhere is unplugged"));
    assert!(home.fails(&["demo", "--board"]).contains("no board is connected"));
    let cube = Original::plug_in(&other, "cube", Model::Cube);
    configure(&other, &[cube.port()], "");
    expect_links(&other, &["connected"]);
    assert!(home.fails(&["demo", "--port", cube.port()]).contains("another program has it open"));
}
