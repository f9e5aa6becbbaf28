//! The week's chart in block characters: what was used, where that leads, and the even pace.

use super::{
    survey::Summary,
    text::{AMBER, BOLD, DIM, PLAIN, Page},
};
use crate::{
    base::time::Millis,
    model::usage::{Chart, LimitView, Outlook},
};

const ROWS: usize = 8;

/// Room for `100% ┤`.
const AXIS: usize = 6;

const EIGHTHS: [&str; 9] = [" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"];

/// Two braille dots at each quarter of a cell's height, and one, lowest first.
const PROJECTED: [&str; 4] = ["⣀", "⠤", "⠒", "⠉"];
const EVEN_PACE: [&str; 4] = ["⡀", "⠄", "⠂", "⠁"];

pub fn draw(page: &mut Page, chart: &Chart, week: &LimitView, report: &Summary) {
    let (used, columns, span) =
        (crate::host::outputs::bar::colour(week.severity), page.width - AXIS, chart.end.since(chart.start));
    let ahead = if matches!(week.outlook, Some(Outlook::RunsOut { .. })) { AMBER } else { PLAIN };
    let legend = [(used, "█"), (DIM, " used  "), (ahead, "⠒⠒"), (DIM, " projected  ⠂⠂ even pace")];
    page.spread(&[(BOLD, "The week so far")], &legend);

    let Some(&last) = chart.points.last() else { return };
    for row in (0..ROWS).rev() {
        // A percent as a height above the foot of this row, in rows.
        let height = |percent: f32| percent / chart.top * ROWS as f32 - row as f32;
        let dots = |marks: [&'static str; 4], percent: f32| {
            let height = height(percent.min(chart.top - 0.01));
            (0.0..1.0).contains(&height).then(|| marks[(height * 4.0) as usize])
        };
        let cell = |column: usize| {
            let part = (column as f32 + 0.5) / columns as f32;
            let (begins, middle) =
                (chart.start + span.mul_f32(column as f32 / columns as f32), chart.start + span.mul_f32(part));
            let past = (begins <= last.at).then(|| chart.percent_at(middle).unwrap_or(last.percent));
            let least = usize::from(row == 0 && past > Some(0.0));
            let eighths = past.map_or(0, |percent| ((height(percent) * 8.0).round() as usize).clamp(least, 8));
            let projection = chart.projection.filter(|end| past.is_none() && middle <= end.at);
            match projection.and_then(|end| dots(PROJECTED, last.towards(end, middle))) {
                _ if eighths > 0 => (used, EIGHTHS[eighths]),
                Some(mark) => (ahead, mark),
                None => (DIM, dots(EVEN_PACE, part * 100.0).unwrap_or(" ")),
            }
        };
        let label = match (row + 1) % (ROWS / 2) {
            0 => format!("{:3.0}% ┤", chart.top * (row + 1) as f32 / ROWS as f32),
            _ => "     │".into(),
        };
        page.line([(DIM, &*label)].into_iter().chain((0..columns).map(cell)));
    }
    days(page, chart, report);
}

/// The axis with a mark at each local midnight, and under it the names that fit, today's in bold.
fn days(page: &mut Page, chart: &Chart, report: &Summary) {
    let (columns, days) = (page.width - AXIS, chart.days(&report.zone));
    let column = |at: Millis| {
        (at.since(chart.start).div_duration_f32(chart.end.since(chart.start)) * columns as f32).round() as usize
    };
    let ends = days.iter().skip(1).map(|(start, _)| *start).chain([chart.end]);
    let (mut axis, mut names) = (String::from("     └"), vec![(PLAIN, " ".repeat(AXIS))]);
    for (&(start, name), end) in days.iter().zip(ends) {
        let width = column(end) - column(start);
        axis.extend((0..width).map(|cell| if cell == 0 && start != chart.start { '┬' } else { '─' }));
        let name = if width > name.len() { name } else { "" };
        names.push((if (start..end).contains(&report.now) { BOLD } else { DIM }, format!("{name:^width$}")));
    }
    page.line([(DIM, axis)]);
    page.line(names);
    if let Some(caveat) = chart.caveat() {
        page.line([(DIM, caveat)]);
    }
}
