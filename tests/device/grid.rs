//! The Tab5's cards fill its screen, however many there are and whichever way it stands.

use super::desk::Desk;
use crate::seeded;
use andon::device::{board::Kind, draw::colour::BLACK, virtual_board::VirtualBoard};
use proptest::{collection::vec, prelude::*, sample::Index};
use std::collections::BTreeSet;

/// More than the black between four rounded corners.
const PATCH: usize = 40;

fn tab5(buffers: usize, portrait: bool, with_usage: bool, sessions: usize) -> Desk {
    let mut board = VirtualBoard::new(Kind::Tab5, buffers);
    board.gravity = Some(if portrait { [0.0, 1.0, 0.0] } else { [1.0, 0.0, 0.0] });
    let mut tab5 = Desk::on(Kind::Tab5, board);
    let lines: String = (0..sessions).map(|index| format!("session s{index}\tstate=idle\tneeds=0\n")).collect();
    tab5.send(&(lines + if with_usage { "usage account\tlimit=Week|27|7200" } else { "" }));
    assert_eq!(tab5.device.screen().is_landscape(), !portrait);
    tab5
}

#[test]
fn no_number_of_sessions_leaves_a_black_patch() {
    for (portrait, with_usage) in [(false, false), (false, true), (true, false), (true, true)] {
        let mut tab5 = tab5(1, portrait, with_usage, 0);
        for count in 0..=13 {
            let picture = tab5.jump_ms(100).panel();
            let is_black = |(left, top): &(usize, usize)| {
                (*top..top + PATCH).all(|y| (*left..left + PATCH).all(|x| picture.is(x, y, BLACK)))
            };
            let starts = |side: usize| (0..=side - PATCH).step_by(PATCH / 2);
            let patch = starts(picture.width).flat_map(|x| starts(picture.height).map(move |y| (x, y))).find(is_black);
            assert_eq!(patch, None, "{count} sessions, portrait {portrait}, usage {with_usage}");
            tab5.send(&format!("session s{count}\tstate=idle"));
        }
    }
}

proptest! {
    #![proptest_config(seeded::cases(60))]

    #[test]
    fn as_sessions_come_and_go_every_spot_is_a_card_and_every_tile_has_a_spot(
        portrait: bool,
        with_usage: bool,
        first in 1..=14_usize,
        endings in vec(any::<Option<Index>>(), 0..4),
    ) {
        let mut tab5 = tab5(0, portrait, with_usage, first);
        let mut live: Vec<String> = (0..first).map(|index| format!("s{index}")).collect();
        for (step, ending) in endings.into_iter().enumerate() {
            if let Some(index) = ending.filter(|_| live.len() > 1) {
                tab5.send(&format!("session_end {}", live.remove(index.index(live.len()))));
            } else {
                live.push(format!("new{step}"));
                tab5.send(&format!("session new{step}\tstate=idle\tneeds=0"));
            }
        }
        let (screen, mut opened) = (tab5.device.screen().bounds(), BTreeSet::new());
        let go_button = if portrait { (360, 600) } else { (280, 650) };
        // No cell is as narrow or as low as this step.
        let spots = |side: i32| (side % 200 / 2..side).step_by(200);
        for (x, y) in spots(screen.width).flat_map(|x| spots(screen.height).map(move |y| (x, y))) {
            let status = tab5.send("view grid").tap(x, y).status();
            opened.insert(match status.get("view") {
                Some("detail") => tab5.tap(go_button.0, go_button.1).output(),
                Some("usage") => "usage".into(),
                _ => panic!("nothing is at {x}, {y}"),
            });
        }
        // "+N" opens a thirteenth session.
        prop_assert_eq!(opened.len(), live.len().min(13) + usize::from(with_usage), "{:?}", opened);
    }
}
