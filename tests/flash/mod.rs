//! `andon board flash`, against a fake of the chips' loader.

mod images;
mod rom;

use crate::{
    home::{Home, wait_until},
    seeded,
};
use andon::host::{flash::image::Image, os::pty::Pty};
use images::{ATOMS3R, TAB5, TAB5X, Target};
use proptest::prelude::*;
use rom::{Board, Chip};
use std::{fs::File, io::Read};

const CLAUDE_MONITOR: &str =
    "VERSION board=tab5 chip=esp32p4 rev=v1.3 fw=v1.4.0 protocol=8 project=claude-monitor-tab5";

fn flash<'a>(home: &Home, board: &'a Board, image: &[u8]) -> [&'a str; 5] {
    home.write("firmware.bin", image);
    ["board", "flash", "firmware.bin", "--port", &board.port]
}

#[track_caller]
fn mentions(text: &str, pieces: &[&str]) {
    assert!(pieces.iter().all(|piece| text.contains(piece)), "{text}");
}

#[test]
fn each_board_takes_its_image_and_keeps_its_calibration() {
    for (target, revision, kind) in [(ATOMS3R, (0, 2), "atoms3r"), (TAB5, (1, 3), "tab5"), (TAB5X, (3, 1), "tab5")] {
        let (home, board) = (Home::new(), Chip::new(target.chip_id.into(), revision).plug_in());
        // A tool that adds a few bytes of its own leaves a length that is no whole number of words.
        let image = [target.image(), vec![1]].concat();
        let said = home.ok(&flash(&home, &board, &image));
        let version = env!("CARGO_PKG_VERSION");
        assert_eq!(
            said,
            format!("The {kind} on {} now runs andon v{version}.\n`andon board add` pairs it.\n", board.port)
        );

        let mut expected = image.clone();
        expected[..target.boot_address].fill(0x5a);
        expected[0x9000..0xf000].fill(0x5a);
        assert!(board.chip().flash[..image.len()] == expected);
        assert!(home.daemon().is_none());
    }
}

#[test]
fn the_daemon_lets_go_of_the_port_and_then_drives_the_new_firmware() {
    let (home, board) = (Home::new(), Chip::new(18, (1, 3)).plug_in());
    board.chip().old_version = Some(CLAUDE_MONITOR);
    home.ok(&["board", "add", &board.port]);
    home.client("api").hook("UserPromptSubmit", serde_json::json!({}));
    home.write("firmware.bin", TAB5.image());
    mentions(&home.fails(&["board", "flash", "firmware.bin", "-b", "atoms3r"]), &["no board is called `atoms3r`"]);
    home.stop_daemon();
    let said = home.ok(&["board", "flash", "firmware.bin", "--board", "tab5"]);
    assert!(said.ends_with(", in place of claude-monitor v1.4.0.\n"), "{said}");
    wait_until(|| board.chip().heard.contains("\nping\n"));
    mentions(&home.ok(&["board", "list"]), &["andon v", "connected"]);
}

#[test]
fn an_image_for_another_chip_or_revision_is_refused_before_anything_is_written() {
    for (id, revision, image, complaints) in [
        (9, (0, 2), TAB5, ["for an ESP32-P4, but this board has an ESP32-S3 v0.2", "andon-atoms3r.bin"]),
        (18, (1, 0), ATOMS3R, ["for an ESP32-S3, but this board has an ESP32-P4 v1.0", "andon-tab5.bin"]),
        (18, (1, 3), TAB5X, ["ESP32-P4 v3.0 to v3.99, but this board has an ESP32-P4 v1.3", "andon-tab5.bin"]),
        (18, (3, 2), TAB5, ["ESP32-P4 v1.0 to v1.99, but this board has an ESP32-P4 v3.2", "andon-tab5x.bin"]),
    ] {
        let (home, board) = (Home::new(), Chip::new(id, revision).plug_in());
        mentions(&home.fails(&flash(&home, &board, &image.image())), &complaints);
        assert!(board.chip().flash.iter().all(|&byte| byte == 0x5a));
    }
}

#[test]
fn so_is_one_larger_than_the_flash() {
    let (home, board) = (Home::new(), Chip::new(9, (0, 2)).plug_in());
    let padded = [ATOMS3R.image(), vec![0xff; 1 << 20]].concat();
    mentions(&home.fails(&flash(&home, &board, &padded)), &["nothing was written", "larger than the board's 1 MB"]);
}

#[test]
fn with_no_image_it_names_the_file_and_restarts_only_a_board_that_cannot_say() {
    for (revision, old_version, file) in
        [((1, 3), Some(CLAUDE_MONITOR), "andon-tab5.bin"), ((3, 1), None, "andon-tab5x.bin")]
    {
        let (home, board) = (Home::new(), Chip::new(18, revision).plug_in());
        board.chip().old_version = old_version;
        mentions(&home.ok(&["board", "flash", "--port", &board.port]), &[file]);
        assert_eq!(board.chip().entered_loader, old_version.is_none());
    }
}

#[test]
fn a_write_that_does_not_read_back_is_a_failure() {
    let (home, board) = (Home::new(), Chip::new(9, (0, 2)).plug_in());
    board.chip().worn_out = Some(0x1_0000);
    mentions(&home.fails(&flash(&home, &board, &ATOMS3R.image())), &["not written whole", "flash it again"]);
}

#[test]
fn a_silent_or_missing_board_is_explained() {
    let (home, board) = (Home::new(), Chip::new(9, (0, 2)).plug_in());
    board.chip().has_loader = false;
    mentions(&home.fails(&flash(&home, &board, &ATOMS3R.image())), &["won't start its loader", "reset button"]);
    mentions(&home.fails(&["board", "flash", "firmware.bin", "--port", "nowhere"]), &["no such port"]);
}

#[test]
fn a_terminal_gets_a_progress_bar() {
    let (home, board, mut terminal) = (Home::new(), Chip::new(9, (0, 2)).plug_in(), Pty::open().unwrap());
    let stderr = File::options().write(true).open(&terminal.path).unwrap();
    assert!(home.andon(&flash(&home, &board, &ATOMS3R.image())).stderr(stderr).output().unwrap().status.success());
    let (mut shown, mut byte) = (Vec::new(), [0]);
    while byte != *b"\n" {
        terminal.board.read_exact(&mut byte).unwrap();
        shown.extend(byte);
    }
    let shown = String::from_utf8(shown).unwrap();
    let percents: Vec<u32> = shown.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    assert!(
        percents.len() > 2 && percents.is_sorted() && shown.ends_with(&format!("{} 100 %\n", "█".repeat(32))),
        "{shown}"
    );
}

#[test]
fn the_wrong_file_is_named_for_what_it_is_and_the_board_is_left_running() {
    let (home, board) = (Home::new(), Chip::new(18, (1, 3)).plug_in());
    let other_chip = Target { chip_id: 23, ..TAB5 };
    for (file, complaint) in [
        (Vec::new(), "it is empty"),
        (b"\x7fELF\x01".into(), "an ELF file"),
        (b"PK\x03\x04".into(), "an archive"),
        (b"\n<!DOCTYPE html>".into(), "a web page"),
        (b"Not Found".into(), "not firmware"),
        (TAB5.program(30_000), "only a part"),
        (TAB5.image()[..0x1_8000].into(), "cut short"),
        (TAB5.image_with(&other_chip.program(64)), "different chips"),
        (TAB5.image_with(&TAB5X.program(64)), "different revisions"),
        (vec![0xff; (16 << 20) + 1], "larger than any board's flash"),
    ] {
        mentions(&home.fails(&flash(&home, &board, &file)), &["firmware.bin", complaint]);
    }
    mentions(&home.fails(&["board", "flash", "missing.bin", "--port", &board.port]), &["can't read missing.bin"]);
    assert!(!board.chip().entered_loader);
}

proptest! {
    #![proptest_config(seeded::cases(300))]

    #[test]
    fn no_damaged_image_passes(at in prop_oneof![0x2000..0x2370usize, 0x8000..0x8060usize, 0x1_0000..0x1_00d0usize], change in 1..=255u8) {
        let mut image = TAB5.image_with(&TAB5.program(64));
        prop_assert!(Image::parse(image.clone()).is_ok() && Image::parse(image[..at].into()).is_err());
        // The one byte that can't be checked is the one that says whether a hash follows.
        prop_assume!(at % 0x2000 != 23);
        image[at] ^= change;
        prop_assert!(Image::parse(image).is_err());
    }
}
