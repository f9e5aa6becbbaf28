//! The usage page: limits and their pace, the plan, the week's chart and the split by project.

use super::{Current, Reading, TITLE, chart::Week, colour, rows};
use crate::{
    base::format,
    device::{
        clock::Clock,
        draw::{Rect, colour::*, font},
        protocol::{Extra, Severity},
        scene::{Align, Pen, Scene},
    },
};

const GAP: i32 = 12;
const PLAN_ROW: i32 = 36;
const CHART: i32 = 330;

pub fn draw(scene: &mut Scene, reading: &Reading, clock: &Clock) {
    let current = reading.at(clock);
    let mut left = scene.screen.bounds().inset(GAP, 0);
    let header = left.take_top(76).inset(24, 0);
    scene.text(header, Align::Left, Pen(36, WHITE), TITLE);
    scene.text(header, Align::Right, Pen(20, DIM), &current.updated());

    let plan_rows = i32::from(current.usage.plan.is_some()) + i32::from(current.usage.extra.is_some());
    let plan_height = if plan_rows > 0 { plan_rows * PLAN_ROW + 24 + GAP } else { 0 };
    let mut right = if scene.screen.is_landscape() {
        let right = left.take_right((left.width - GAP) / 2);
        left.width -= GAP;
        right
    } else {
        let limits = (rows::TALLEST * rows::count(current.usage)).min(448) + 24 + GAP;
        left.take_bottom(left.height - limits - plan_height)
    };
    if plan_rows > 0 {
        let area = card(scene, left.take_bottom(plan_height));
        plan(scene, area, current);
    }
    let area = card(scene, left);
    rows::draw(scene, area, current, rows::Notes::ResetsAndPace);
    let week = Week::of(current);
    if let Some(week) = &week {
        let area = card(scene, right.take_top(CHART));
        week.draw(scene, area);
    }
    let area = card(scene, right);
    projects(scene, area, current, week.is_some());
}

/// Draws a card with a gap beneath it, and returns the room inside.
fn card(scene: &mut Scene, mut area: Rect) -> Rect {
    area.height -= GAP;
    scene.panel(area, 20, CARD);
    area.inset(24, 12)
}

fn plan(scene: &mut Scene, mut area: Rect, current: Current<'_>) {
    let plan = current.usage.plan.as_ref().map(|plan| {
        let ink = if matches!(plan.status.as_str(), "" | "active") { TEXT } else { colour(Severity::Warning) };
        ("Plan", ink, current.heading(&plan.words(current.clock().map_or(0, |clock| clock.utc_offset))))
    });
    let extra = current.usage.extra.as_ref().map(|extra| {
        let ink = match extra {
            Extra::Off => DIM,
            Extra::On { full: true, .. } => colour(Severity::Critical).towards(WHITE, 25),
            Extra::On { .. } => TEXT,
        };
        ("Extra usage", ink, current.aged(&extra.words(), current.usage.fetched))
    });
    for (name, ink, text) in plan.into_iter().chain(extra) {
        let mut row = area.take_top(PLAN_ROW);
        scene.text(row.take_left(130), Align::Left, Pen(20, DIM), name);
        let size = if font::width(&text, 20) <= row.width { 20 } else { 17 };
        scene.text(row, Align::Right, Pen(size, ink), &text);
    }
}

fn projects(scene: &mut Scene, mut area: Rect, current: Current<'_>, has_week: bool) {
    const COLUMN: i32 = 72;
    let projects = &current.usage.projects;
    scene.text(area.take_top(38), Align::Left, Pen(24, TEXT), &current.heading("By project"));
    if projects.is_empty() {
        let why = if has_week { "no transcripts read this week" } else { "no weekly limit to share out" };
        scene.text(area, Align::Centre, Pen(19, FAINT), why);
        return;
    }
    let mut heading = area.take_top(28);
    for column in ["today", "week"] {
        scene.text(heading.take_right(COLUMN), Align::Right, Pen(17, DIM), column);
    }
    scene.text(heading, Align::Left, Pen(17, DIM), "share of the weekly limit, estimated");
    let pitch = (area.height / projects.len() as i32).min(44);
    let largest = projects.iter().map(|project| project.week).fold(f32::MIN_POSITIVE, f32::max);
    for project in projects {
        let mut row = area.take_top(pitch);
        let (name, ink, bar_ink) = match project.name.as_str() {
            "other" => ("other projects", DIM, FAINT),
            name => (name, TEXT, YELLOW),
        };
        scene.text(row.take_left(area.width * 34 / 100), Align::Left, Pen(20, ink), name);
        let today = project.today.filter(|&today| today > 0.0).map_or("–".into(), format::share);
        scene.text(row.take_right(COLUMN), Align::Right, Pen(20, DIM), &today);
        scene.text(row.take_right(COLUMN), Align::Right, Pen(20, ink), &format::share(project.week));
        let bar = row.centred(row.width - 16, 12);
        if project.week > 0.0 {
            let width = ((bar.width as f32 * project.week / largest) as i32).max(bar.height);
            scene.panel(Rect { width, ..bar }, 6, bar_ink);
        }
    }
}
