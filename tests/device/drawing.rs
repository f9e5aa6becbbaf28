//! The renderer: true coverage, and repainting that gives the same pixels as painting afresh.

use super::{desk::Desk, screens};
use crate::seeded;
use andon::device::{
    board::Kind,
    draw::{Canvas, Colour, Figure, Path, Placement, Rect, Screen, Tools, colour::WHITE, font, point},
    icon::Icon,
    protocol::State,
};
use proptest::prelude::*;
use std::f32::consts::PI;

/// How bright each pixel of a 128-pixel square is, from 0 to 1.
fn paint(figure: &Figure) -> Vec<f32> {
    let (mut pixels, mut tools) = (vec![0; 128 * 128], Tools::default());
    let screen = Screen { panel: (128, 128), rotation: 0 };
    Canvas::new(&mut pixels, screen.bounds(), screen, &mut tools).figure(figure, Placement::at(point(64.0, 64.0)));
    pixels.iter().map(|&pixel| f32::from(Colour::from_rgb565(pixel).1) / 255.0).collect()
}

proptest! {
    #![proptest_config(seeded::cases(24))]

    #[test]
    fn ink_equals_area(x in -9.0_f32..9.0, y in 10.0_f32..40.0, radius in 3.0_f32..20.0) {
        let (mut ring, mut line, end) = (Figure::default(), Figure::default(), point(x, y));
        ring.fill(Path::disc(point(x, x), 2.0 * radius).with_hole(point(x, x), radius), WHITE);
        line.stroke(Path::through([end * -1.0, end]), 2.0 * radius, WHITE);
        let mut round = Figure::default();
        round.disc(point(x, x), radius, WHITE).ring(point(x, x), 2.0 * radius, radius / 2.0, WHITE, None);
        let disc = PI * radius * radius;
        for (figure, area) in [(ring, 3.0 * disc), (round, 3.0 * disc), (line, disc + 4.0 * radius * end.length())] {
            // A curve is cut into chords, which lie up to an eighth of a pixel inside it.
            prop_assert!((paint(&figure).iter().sum::<f32>() - area).abs() < 1.0 + 2.0 * PI * radius / 8.0);
        }
    }
}

#[test]
fn shape_alone_tells_the_states_apart() {
    let silhouette = |state: State| {
        let mut figure = Icon::new(state).figure();
        figure.recolour(|colour| if colour == WHITE { WHITE } else { Colour(128, 128, 128) });
        paint(&figure)
    };
    let shapes = State::ALL.map(|state| (state, silhouette(state)));
    for (index, (state, shape)) in shapes.iter().enumerate() {
        for (other, other_shape) in &shapes[..index] {
            let differing = shape.iter().zip(other_shape).filter(|(a, b)| (*a - *b).abs() > 0.25).count();
            assert!(differing > 500, "{state:?} and {other:?} differ in only {differing} pixels");
        }
    }
}

#[test]
fn an_icon_is_also_an_svg_with_named_gears() {
    let svg = Icon { subagents: true, ..Icon::new(State::Processing) }.svg();
    assert!(svg.starts_with("<svg ") && svg.ends_with("</svg>") && !svg.contains("NaN"));
    assert!(svg.contains(r##"fill="#ffc800" class="gear"/>"##) && svg.contains(r#"class="satellite"/>"#));
}

#[test]
fn text_is_shortened_and_wrapped_to_fit() {
    let text = "/srv/code/ação Ωμέγα Привет and-a-very-long-word-with-nowhere-to-break";
    for room in [0, 5, 30, 200, 400] {
        let short = font::shorten(text, 20, room);
        assert!(font::width(&short, 20) <= room && (short.ends_with('…') || room < 30), "{short}");
    }
    assert_eq!(font::shorten(text, 20, font::width(text, 20)), text);
    assert_eq!(
        font::wrap(text, 20, 240, 2),
        ["/srv/code/ação Ωμέγα", "Привет and-a-very-long-word-with-nowhere-to-break"]
    );
    assert_eq!(font::wrap("0b1f6a3c7e21.jsonl", 20, font::width("0b1f6a3c7e21.js", 20), 2), ["0b1f6a3c7e21.", "jsonl"]);
}

/// A screenshot is painted afresh, in strips; the panel is what all the partial repaints have left.
#[test]
fn repainting_what_changed_equals_painting_everything() {
    let changes = [
        "session s1\tstate=question\tdetail=Why? jǺq\noverall paused\nsessions pw",
        "session_end s0\nusage none\nerror",
        "view grid\nsession z\tlabel=Wÿ_ƒ\tstate=processing\nprocessing",
    ];
    let chosen = ["busiest", "tilted", "seven", "detail", "usage", "saver"];
    for (index, screen) in screens::all().iter().filter(|screen| chosen.contains(&screen.name)).enumerate() {
        let mut desk = screen.show(false);
        desk.tilt([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]][index % 4], 600);
        for change in changes {
            desk.jump_ms(10_000).jump_ms(34).send(change).jump_ms(34);
            assert!(desk.screenshot() == desk.panel(), "{} after {change:?}", screen.name);
        }
    }
}

#[test]
fn only_what_moves_is_redrawn() {
    let mut tab5 = Desk::drawing(Kind::Tab5);
    let frames = tab5.wait_ms(60_000).board().frames;
    assert_eq!(frames, 1);
    tab5.send("session a\tstate=processing\nsession b\nsession c\nsession d").wait_ms(200);
    let (before, frames) = (tab5.board().panel().to_vec(), tab5.board().frames);
    let dirty = tab5.wait_ms(34).board().dirty.clone();
    assert!(matches!(dirty[..], [Rect { width: 224, height: 224, .. }]), "{dirty:?}");
    let changed = (0..).zip(before.iter().zip(tab5.board().panel())).filter(|(_, (old, new))| old != new);
    let changed: Vec<i32> = changed.map(|(index, _)| index).collect();
    assert!(!changed.is_empty() && changed.iter().all(|index| dirty[0].contains((index % 720, index / 720))));
    assert_eq!(tab5.wait_ms(966).board().frames - frames, 30);
}

#[test]
fn shortening_keeps_the_part_that_differs() {
    use andon::device::draw::font;
    let families = [
        ["payments-platform-service-api", "payments-platform-service-web"],
        ["a-long-name-for-a-project #1", "a-long-name-for-a-project #2"],
        ["company-internal-api-service-production", "company-internal-web-service-production"],
        ["averylongnamewithoutanygapsinit1", "averylongnamewithoutanygapsinit2"],
        ["сервис-платежей-и-счетов-один", "сервис-платежей-и-счетов-два"],
        ["payments-platform-service", "payments-platform-service-tests"],
    ];
    for names in families {
        for room in 94..400 {
            let [one, other] = names.map(|name| font::shorten_among(name, names.iter(), 15, room));
            assert_ne!(one, other, "in {room} pixels");
            assert!(font::width(&one, 15).max(font::width(&other, 15)) <= room, "{one} or {other} passes {room}");
        }
    }
}
