//! How the cube behaves, and with it what both boards share: the link, replies and calibration.

use super::desk::{Desk, assemble, replies};
use andon::device::{
    Device,
    board::{Calibration, Kind, Part, StorageFault},
    draw::colour::{BLUE, GREEN, RED},
    protocol::Reply,
    virtual_board::VirtualBoard,
};

const MINUTE: u64 = 60_000;

fn cube() -> Desk {
    Desk::new(Kind::Atoms3r)
}

#[test]
fn it_greets_and_answers_with_exact_lines() {
    let mut device = Device::cube(VirtualBoard::new(Kind::Atoms3r, 0));
    device.board.from_host.extend(b"status\n");
    device.step();
    let firmware = concat!("fw=v", env!("CARGO_PKG_VERSION"));
    let expected = format!(
        "\nVERSION board=atoms3r model=Simulated-AtomS3R chip=esp32s3 rev=v0.0 cores=1 flash=0MB {firmware} idf=- \
         protocol=8 features=overall,go,queue line=256 capacity=0 panel=- project=andon-atoms3r \
         built=- sha=- uptime=0 reset=poweron\n\
         STATUS state=idle subagents=0 rot=1 angle=0.0 ax=1.00 ay=0.00 az=0.00 {firmware} board=atoms3r sign=-1 \
         offset=0.0 sessions=- link=unarmed work=0 screen=on tool=0 missing=-\n"
    );
    assert_eq!(String::from_utf8_lossy(&device.board.to_host), expected);
}

#[test]
fn half_a_line_of_boot_log_does_not_swallow_its_first_answer() {
    for kind in [Kind::Atoms3r, Kind::Tab5] {
        let mut board = VirtualBoard::new(kind, 0);
        board.to_host.extend(b"rst:0x1 (POWERON),b");
        let output = String::from_utf8(Device::new(kind, board).board.to_host).unwrap();
        assert!(matches!(replies(&output)[..], [Reply::Version(_)]), "{output}");
    }
}

#[test]
fn claude_monitors_daemon_can_drive_it() {
    let mut cube = cube();
    assert!(matches!(replies(&cube.send("ping\r\nversion\r").output())[..], [Reply::Version(_)]));
    cube.send("processing\nsubagent_start\nsubagent_start\nsubagent_stop\nsessions pi\ntool_start").wait_ms(20_000);
    cube.expect("state=processing subagents=1 sessions=pi tool=1 work=20 link=ok");
    cube.send("waiting_user\nsessions wi").wait_ms(9000).expect("work=20 subagents=1");
    assert!(cube.screenshot().is(40, 64, RED));
    // That daemon can't go to a session, so the button keeps its old job.
    assert_eq!(cube.press().output(), "");
    cube.expect("screen=off").press();
    cube.send("processing").wait_ms(5000).send("processing").expect("work=25");
    cube.send("idle\nsubagent_stop\nsessions").expect("state=idle subagents=0 tool=0 work=0 sessions=-");
    assert!(cube.screenshot().is(64, 24, GREEN));
}

#[test]
fn it_dims_without_a_host_then_goes_dark_and_wakes_when_the_host_returns() {
    let mut cube = cube();
    cube.send("question").wait_ms(40 * MINUTE).expect("link=unarmed screen=on");
    cube.send("ping").wait_ms(59_000).send("version\nview grid").expect("link=ok").wait_ms(1000);
    assert_eq!(cube.board().backlight, 24);
    cube.expect("link=lost screen=dim").wait_ms(29 * MINUTE);
    assert_eq!(cube.board().backlight, 0);
    cube.press().wait_ms(29 * MINUTE).expect("screen=dim").wait_ms(MINUTE).expect("screen=off");
    cube.send("any line at all").expect("link=ok screen=on");
    assert_eq!(cube.board().backlight, 128);
}

#[test]
fn waking_by_the_button_restarts_the_idle_timer() {
    let mut cube = cube();
    cube.wait_ms(30 * MINUTE).expect("screen=off").press().wait_ms(29 * MINUTE).expect("screen=on");
    cube.wait_ms(MINUTE).expect("screen=off").send("processing").expect("screen=on");
}

#[test]
fn only_a_lasting_wait_lights_a_cube_that_was_switched_off() {
    let mut cube = cube();
    cube.press().send("processing\nwaiting_user").wait_ms(900).send("processing").wait_ms(2000).expect("screen=off");
    cube.send("question").wait_ms(1000).expect("screen=on");
}

#[test]
fn the_button_goes_to_what_needs_you_and_otherwise_switches_the_screen() {
    let mut cube = cube();
    assert_eq!(cube.send("overall error\tneeds=1").press().output(), "GO\n");
    cube.expect("screen=on");
    assert_eq!(cube.send("overall error\tneeds=0").press().output(), "");
    cube.expect("screen=off");
}

#[test]
fn while_it_names_a_session_the_button_goes_there_whatever_the_lamp_shows() {
    let mut cube = cube();
    assert_eq!(cube.send("overall processing\tneeds=0\thead=idle\tname=docs").press().output(), "GO\n");
    assert_eq!(cube.send("overall processing\tneeds=0").press().output(), "");
}

#[test]
fn a_bouncing_button_counts_once() {
    let mut cube = cube();
    for down in [true, false, true, false, true, true, false, true, false] {
        cube.board().button = down;
        cube.jump_ms(3);
    }
    cube.expect("screen=off");
}

#[test]
fn the_angle_follows_gravity_smoothly_the_short_way_and_holds_when_flat() {
    let mut cube = cube();
    let angle = |cube: &mut Desk| cube.status().number::<f32>("angle").unwrap();
    cube.board().gravity = Some([0.0, -1.0, 0.0]);
    assert_eq!(angle(cube.jump_ms(34)), 22.5);
    assert!((angle(cube.tilt([-1.0, -0.18, 0.0], 2000)) - 170.0).abs() < 0.5);
    assert!(angle(cube.tilt([-1.0, 0.18, 0.0], 100)).abs() > 170.0);
    let held = angle(cube.wait_ms(2000));
    assert_eq!(angle(cube.tilt([0.5, 0.0, 0.86], 2000)), held);
    assert_eq!(angle(cube.tilt([f32::NAN, f32::INFINITY, 0.0], 2000)), held);
}

#[test]
fn a_still_cube_draws_nothing_even_with_a_noisy_sensor() {
    let mut cube = Desk::drawing(Kind::Atoms3r);
    let frames = cube.send("question").wait_ms(3000).board().frames;
    assert_eq!(cube.rest, None);
    for sample in 0..60 {
        cube.tilt([1.0, if sample % 2 == 0 { 0.02 } else { -0.02 }, 0.0], 34).send("question\nping");
    }
    assert_eq!(cube.board().frames, frames);
    assert!(cube.panel().is(30, 64, BLUE));
}

#[test]
fn calibration_applies_at_once_and_survives_a_restart() {
    let mut cube = cube();
    assert!(cube.send("calibrate offset=-12.5 rot=2 sign=1").output().contains(" rot=2 angle=-12.5 "));
    let refusal = "ERROR calibrate: expected rot=<0-3> sign=<1|-1> offset=<degrees>, or reset\n";
    assert_eq!(cube.send("calibrate rot=0 sign=2").output(), refusal);
    let mut board = VirtualBoard::new(Kind::Atoms3r, 0);
    board.saved = cube.board().saved;
    let mut cube = Desk::on(Kind::Atoms3r, board);
    cube.expect("rot=2 sign=1 offset=-12.5").send("calibrate reset").expect("rot=1 sign=-1 offset=0.0");
    assert_eq!(cube.board().saved, Ok(None));
}

#[test]
fn missing_parts_and_corrupt_calibration_cost_only_themselves() {
    for saved in [Err(StorageFault), Ok(Some(Calibration { rot: 9, sign: 0, offset_mdeg: i32::MIN }))] {
        let mut board = VirtualBoard::new(Kind::Atoms3r, 1);
        (board.gravity, board.missing, board.saved) = (None, vec![Part::Imu], saved);
        let mut cube = Desk::on(Kind::Atoms3r, board);
        cube.send("error").expect("state=error rot=1 angle=0.0 missing=imu,calibration");
        assert!(cube.panel().is(64, 20, RED));
        cube.send("calibrate rot=0").expect("missing=imu");
    }
}

#[test]
fn replies_arrive_whole_through_a_port_of_any_width() {
    let expected = cube().send("status\nscreenshot").wait_ms(100).output();
    for width in [63, 64, 65] {
        let (mut cube, mut output) = (cube(), String::new());
        cube.board().to_host_limit = width;
        cube.send("status\nscreenshot");
        while !output.ends_with("\nEND\n") {
            output += &cube.output();
            cube.jump_ms(2);
        }
        assert_eq!(output, expected);
    }
}

#[test]
fn a_host_that_stops_reading_delays_nothing_and_the_next_gets_no_stale_answers() {
    let mut cube = Desk::drawing(Kind::Atoms3r);
    cube.board().to_host_limit = 100;
    cube.send("screenshot\noverall error\tneeds=1").press().send(&"status\n".repeat(500));
    assert!(cube.panel().is(64, 20, RED));
    let abandoned = cube.wait_ms(3000).output();
    assert_eq!(cube.rest, None);
    cube.board().to_host_limit = usize::MAX;
    let all = abandoned + &cube.send("version").output();
    assert!(matches!(replies(&all)[..], [Reply::Screenshot { .. }, Reply::Row { .. }, Reply::Version(_)]), "{all}");
}

#[test]
fn the_light_stays_true_while_a_screenshot_of_an_earlier_moment_is_sent() {
    let mut cube = Desk::drawing(Kind::Atoms3r);
    let before = cube.panel();
    cube.board().to_host_limit = 2000;
    assert!(cube.send("screenshot").send("error").panel().is(64, 20, RED));
    cube.board().to_host_limit = usize::MAX;
    assert!(assemble(&cube.wait_ms(100).output()) == before);
}

#[test]
fn neither_board_shows_a_state_colour_once_the_host_is_lost() {
    let is_colourful = |pixel: &[u8]| pixel.iter().max().unwrap() - pixel.iter().min().unwrap() > 40;
    let tiles: String = (0..14).map(|index| format!("session s{index}\tstate=waiting_user\n")).collect();
    for (kind, view) in [(Kind::Atoms3r, "grid"), (Kind::Tab5, "grid"), (Kind::Tab5, "detail s0")] {
        let mut board = Desk::new(kind);
        board.send(&format!("ping\nwaiting_user\nsessions wp\n{tiles}view {view}"));
        assert!(board.jump_ms(MINUTE - 1).screenshot().rgb.chunks(3).any(is_colourful));
        assert!(!board.jump_ms(1).screenshot().rgb.chunks(3).any(is_colourful), "{kind:?} {view}");
    }
}
