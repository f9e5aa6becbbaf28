//! A row for each limit, with its bar and reset, and one for the week by app.

use super::{Current, bar_colour};
use crate::{
    base::format::{duration, percent, share},
    device::{
        draw::{Colour, Rect, colour::*, font},
        pace::Outlook,
        protocol::{Limit, Usage},
        scene::{Align, Pen, Scene},
    },
};
use alloc::format;

pub const TALLEST: i32 = 112;
const APPS: [Colour; Usage::MAX_APPS] =
    [YELLOW, Colour(40, 130, 230), Colour(160, 110, 230), Colour(40, 175, 165), GREY];

/// What is written under a bar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notes {
    Resets,
    ResetsAndPace,
}

/// Sizes of text, and heights.
#[derive(Clone, Copy)]
struct Style {
    height: i32,
    least_width: i32,
    label: i32,
    percent: i32,
    /// 0 leaves the note out.
    note: i32,
    bar: i32,
}

const STYLES: [Style; 5] = [
    Style { height: TALLEST, least_width: 400, label: 26, percent: 38, note: 19, bar: 18 },
    Style { height: 84, least_width: 280, label: 22, percent: 28, note: 17, bar: 14 },
    Style { height: 64, least_width: 0, label: 18, percent: 20, note: 15, bar: 10 },
    Style { height: 52, least_width: 0, label: 16, percent: 17, note: 13, bar: 8 },
    Style { height: 36, least_width: 0, label: 16, percent: 17, note: 0, bar: 8 },
];

impl Style {
    /// The heading, bar and note of a row.
    fn parts(self, mut row: Rect) -> [Rect; 3] {
        let heading = row.take_top(self.percent * 5 / 4 + 2);
        [heading, row.take_top(self.bar), row.take_top(self.note * 7 / 4)]
    }
}

pub fn count(usage: &Usage) -> i32 {
    usage.limits.len() as i32 + i32::from(!usage.split.is_empty())
}

/// Uses the largest style in which every row fits, and leaves out rows that fit in none.
pub fn draw(scene: &mut Scene, area: Rect, current: Current<'_>, notes: Notes) {
    let rows = count(current.usage);
    let fits = |style: &Style| style.height * rows <= area.height && style.least_width <= area.width;
    let mut style = STYLES.into_iter().find(fits).unwrap_or(STYLES[STYLES.len() - 1]);
    let room = area.width - font::width("100% ", style.percent);
    if current.usage.limits.iter().any(|limit| font::width(&limit.label, style.label) > room) {
        style.label = style.label.min(19);
    }
    let rows = rows.min(area.height / style.height);
    let pitch = (area.height / rows.max(1)).min(style.height * 9 / 8);
    let mut area = area.centred(area.width, rows * pitch);
    for index in 0..rows as usize {
        let row = area.take_top(pitch).centred(area.width, style.height);
        match current.usage.limits.get(index) {
            Some(limit) => limit_row(scene, row, style, limit, current, notes),
            None => apps_row(scene, row, style, current),
        }
    }
}

/// A label on the baseline that the row's larger percent has.
fn label(scene: &mut Scene, heading: Rect, style: Style, text: &str) {
    let lowered =
        Rect { y: heading.y + (font::cap_height(style.percent) - font::cap_height(style.label)) / 2, ..heading };
    scene.text(lowered, Align::Left, Pen(style.label, TEXT), text);
}

fn limit_row(scene: &mut Scene, row: Rect, style: Style, limit: &Limit, current: Current<'_>, notes: Notes) {
    let [mut heading, bar, mut note] = style.parts(row);
    heading.width -= scene.text(heading, Align::Right, Pen(style.percent, WHITE), &percent(limit.percent)) + 8;
    label(scene, heading, style, &current.aged(&limit.label, limit.age));

    scene.panel(bar, bar.height, RULE);
    if limit.percent > 0.0 {
        let width = (bar.width as f32 * limit.percent.min(100.0) / 100.0) as i32;
        scene.panel(Rect { width: width.max(bar.height), ..bar }, bar.height, bar_colour(limit));
    }
    if let Some(pace) = current.pace(limit) {
        let x = bar.x + ((bar.width - 3) as f32 * pace.elapsed) as i32;
        scene.panel(Rect { x, width: 3, ..bar.inset(0, -bar.height / 5) }, 1, WHITE);
    }

    if style.note == 0 {
        return;
    }
    let (has_pace, is_news) =
        (notes == Notes::ResetsAndPace, |it| matches!(it, Outlook::RunsOutIn(_) | Outlook::ResetAgo(_)));
    if let Some((colour, text)) =
        current.outlook_words(limit).filter(|_| has_pace || current.outlook(limit).is_some_and(is_news))
    {
        note.width -= scene.text(note, Align::Right, Pen(style.note, colour), &text) + 16;
    }
    let left = current.resets_in(limit);
    let text = match (left, left.filter(|_| has_pace).and_then(|left| current.moment(left))) {
        (None, _) => return,
        (Some(0), _) => "resetting now".into(),
        (Some(left), None) => format!("resets in {}", duration(left)),
        (Some(left), Some(moment)) => {
            let short = format!("resets {moment}");
            let long = format!("{short}, in {}", duration(left));
            if font::width(&long, style.note) <= note.width { long } else { short }
        }
    };
    if has_pace || font::width(&text, style.note) <= note.width {
        scene.text(note, Align::Left, Pen(style.note, DIM), &text);
    }
}

fn apps_row(scene: &mut Scene, row: Rect, style: Style, current: Current<'_>) {
    const GAP: i32 = 3;
    let apps = &current.usage.split;
    let [heading, bar, mut legend] = style.parts(row);
    label(scene, heading, style, &current.aged(&current.heading("This week by app"), current.usage.fetched));
    let total: f32 = apps.iter().map(|app| app.percent).sum();
    if total <= 0.0 {
        scene.panel(bar, bar.height, RULE);
    }
    let (mut sum, mut left) = (0.0, bar.x);
    for (app, colour) in apps.iter().zip(APPS) {
        sum += app.percent;
        let right = bar.x + libm::roundf((bar.width + GAP) as f32 * sum / total) as i32;
        scene.panel(Rect::between(left, bar.y, right - GAP, bar.bottom()), bar.height, colour);
        left = right;
    }
    for (app, colour) in apps.iter().zip(APPS) {
        let (text, dot) = (format!("{} {}", app.app, share(app.percent)), style.note * 3 / 5);
        if style.note == 0 || font::width(&text, style.note) + dot * 3 / 2 > legend.width {
            break;
        }
        scene.panel(legend.take_left(dot * 3 / 2).take_left(dot).centred(dot, dot), dot, colour);
        let width = scene.text(legend, Align::Left, Pen(style.note, DIM), &text);
        legend.take_left(width + style.note);
    }
}
