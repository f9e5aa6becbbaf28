//! The week's chart: what has been used, an even pace, and the forecast.

use super::{Current, bar_colour, colour};
use crate::{
    base::format,
    device::{
        draw::{Colour, Figure, Path, Point, Rect, colour::*, point},
        pace::{Outlook, severity},
        protocol::{History, HostClock, Limit},
        scene::{Align, Pen, Scene},
    },
};
use alloc::{string::String, vec::Vec};

const DAY: i64 = 86_400;
const WEEK: i64 = 7 * DAY;
/// A history belongs to a limit whose window began this near its own start.
const SAME_WINDOW: i64 = 3 * 3600;
const SMALL: i32 = 16;

pub struct Week {
    /// Unix seconds; meaningless without `clock`.
    start: i64,
    clock: Option<HostClock>,
    /// x is the part of the week that has passed, and y the percent. It runs from the start to now, or to an old reading.
    curve: Vec<Point>,
    has_readings: bool,
    title: String,
    /// Where the dashed line ends, in the curve's units, its colour, and its name.
    forecast: Option<(Point, Colour, String)>,
    colour: Colour,
}

impl Week {
    pub fn of(current: Current<'_>) -> Option<Self> {
        let (clock, history) = (current.clock(), current.usage.history.as_ref());
        let began = |limit: &Limit| Some(clock?.now + i64::from(current.resets_in(limit)?) - WEEK);
        let near = |limit: &Limit| Some((began(limit)? - history?.start).abs() <= SAME_WINDOW);
        let mut weekly = current.usage.limits.iter().filter(|limit| limit.window == Some(WEEK as u32));
        // Of several accounts, the others' limits have no chart.
        let any = weekly.clone().next().filter(|_| current.usage.account.is_empty());
        let limit = weekly.find(|limit| near(limit) == Some(true)).or(any);
        let pace = limit.and_then(|limit| current.pace(limit));
        let start = limit.and_then(began).or(history.map(|history| history.start)).or(pace.map(|_| 0))?;

        let now = pace.map(|pace| pace.elapsed).or(clock.map(|clock| part_of_week(clock.now - start)));
        // The host gives no forecast for an old reading, and nothing is known of the time since.
        let unforecast = limit.filter(|limit| limit.outlook == Some(Outlook::TooEarly));
        let unknown =
            unforecast.map_or(0, |limit| limit.age.unwrap_or(current.usage.age).saturating_add(current.elapsed));
        let now = now.map(|now| now - part_of_week(unknown.into()));
        let mut curve: Vec<Point> = history.into_iter().flat_map(|history| readings(history, start)).collect();
        let has_readings = curve.len() > 1;
        curve.retain(|reading| reading.x > 0.0 && reading.x <= now.unwrap_or(1.0).min(1.0));
        curve.insert(0, Point::default());
        curve.extend(limit.zip(now).map(|(limit, now)| point(now.clamp(0.0, 1.0), limit.percent)));
        let colour = limit.map_or(colour(severity(curve[curve.len() - 1].y, None)), bar_colour);
        let forecast = limit.zip(now).and_then(|(limit, now)| {
            let (ink, name) = current.outlook_words(limit)?;
            match current.outlook(limit)? {
                Outlook::RunsOutIn(seconds) => {
                    Some((point((now + part_of_week(seconds.into())).min(1.0), 100.0), ink, name))
                }
                Outlook::OnPaceFor(end) => Some((point(1.0, end.min(100.0)), SOFT, name)),
                _ => None,
            }
        });
        let title = if current.usage.account.is_empty() { "This week" } else { &current.usage.account }.into();
        Some(Self { start, clock, curve, has_readings, title, forecast, colour })
    }

    pub fn draw(&self, scene: &mut Scene, mut area: Rect) {
        let mut header = area.take_top(38);
        // The forecast is named up here, because every place beside its line is crossed by another in some week.
        let named = self.forecast.clone().map(|(_, ink, name)| (name, ink, ink, 2));
        let fixed = [("even pace".into(), DIM, DIM, 2), ("used".into(), DIM, self.colour, 1)];
        for (name, name_ink, ink, dashes) in named.into_iter().chain(fixed) {
            header.width -= scene.text(header, Align::Right, Pen(17, name_ink), &name) + 4;
            let mut sample = header.take_right(26).centred(26, 3);
            (0..dashes).for_each(|_| scene.panel(sample.take_left(26 / dashes).inset(2, 0), 1, ink));
            header.width -= 16;
        }
        scene.text(header, Align::Left, Pen(24, TEXT), &self.title);
        if !self.has_readings {
            let note = "no earlier readings: the line is the average so far";
            scene.text(area.take_top(24), Align::Left, Pen(17, DIM), note);
        }
        area.take_top(14);
        let mut axis = area.take_left(52);
        let days = area.take_bottom(28);
        area.width -= 6;
        axis.width -= 10;

        let highest = self.curve.iter().map(|reading| reading.y).fold(100.0, f32::max);
        let quarters = libm::ceilf(highest / 25.0) as i32;
        let plot = Plot { area, top: quarters as f32 * 25.0 };
        let curve: Vec<Point> = self.curve.iter().map(|&reading| plot.place(reading)).collect();
        let (now, dot) = (self.curve[curve.len() - 1], curve[curve.len() - 1]);

        let mut ground = Figure::default();
        let under = Path::through(curve.iter().copied()).line_to(plot.place(point(now.x, 0.0)));
        ground.fill(under, CARD.towards(self.colour, 25));
        scene.figure(area, ground);
        for quarter in (0..=quarters).step_by((quarters as usize).div_ceil(6)) {
            let y = plot.place(point(0.0, quarter as f32 * 25.0)).y as i32;
            scene.panel(Rect::new(area.x, y, area.width, 1), 0, RULE);
            let label = Rect { y: y - SMALL, height: 2 * SMALL, ..axis }.inset(-8, 0);
            scene.text(
                Rect { x: label.x - 8, ..label },
                Align::Right,
                Pen(SMALL, FAINT),
                &format::percent(quarter as f32 * 25.0),
            );
        }
        self.mark_days(scene, plot, days);

        let mut lines = Figure::default();
        lines.stroke(dashed(plot.place(Point::default()), plot.place(point(1.0, 100.0))), 2.0, DIM);
        if let Some((tip, ink, _)) = self.forecast {
            lines.stroke(dashed(dot, plot.place(tip)), 2.0, ink);
        }
        lines.stroke(Path::through(curve), 3.0, self.colour);
        lines.disc(dot, 8.5, CARD).disc(dot, 6.0, self.colour);
        scene.figure(area.inset(-10, -10), lines);
    }

    fn mark_days(&self, scene: &mut Scene, plot: Plot, labels: Rect) {
        let Some(HostClock { now, utc_offset }) = self.clock else { return };
        let x = |day: i64| {
            let since_start = day * DAY - i64::from(utc_offset) - self.start;
            plot.place(point(part_of_week(since_start).clamp(0.0, 1.0), 0.0)).x as i32
        };
        let first = format::local_day(self.start, utc_offset);
        for day in first..=first + 7 {
            let (left, right) = (x(day), x(day + 1));
            scene.panel(Rect { x: left, width: 1, ..plot.area }, 0, RULE);
            if right - left >= 40 {
                let ink = if day == format::local_day(now, utc_offset) { WHITE } else { DIM };
                let label = Rect::between(left, labels.y + 4, right, labels.bottom());
                scene.text(label, Align::Centre, Pen(SMALL, ink), format::weekday(day));
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Plot {
    area: Rect,
    /// The percent at the top edge.
    top: f32,
}

impl Plot {
    fn place(self, reading: Point) -> Point {
        let Rect { width, height, .. } = self.area;
        self.area.corner() + point(reading.x * width as f32, (1.0 - reading.y / self.top) * height as f32)
    }
}

fn part_of_week(seconds: i64) -> f32 {
    seconds as f32 / WEEK as f32
}

fn readings(history: &History, week_start: i64) -> impl Iterator<Item = Point> {
    let when = move |index: i64| part_of_week(history.start + index * i64::from(history.step) - week_start);
    (0..).zip(&history.percents).filter_map(move |(index, &percent)| Some(point(when(index), percent?.into())))
}

/// Nine pixels on and seven off, round ends included.
fn dashed(from: Point, to: Point) -> Path {
    let length = (to - from).length();
    let at = |distance: f32| from + (to - from) * (distance / length).min(1.0);
    let dashes = (0..libm::ceilf(length / 16.0) as u16).map(|dash| f32::from(dash) * 16.0);
    dashes.fold(Path::default(), |path, start| path.and(Path::through([at(start), at(start + 7.0)])))
}
