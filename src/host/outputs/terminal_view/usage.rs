//! The plan's limits, one bar to a row.

use super::text::{ansi, padded};
use crate::{
    base::{format, time::Millis},
    host::outputs::{bar, shorten},
    model::usage::{AccountView, LimitView, Outlook, UsageView},
};
use jiff::tz::TimeZone;
use ratatui::{
    layout::Rect,
    style::{Styled, Stylize},
    text::Line,
};
use unicode_width::UnicodeWidthStr;

const BAR_WIDTHS: (usize, usize) = (10, 32);

/// On a narrow screen the bar gives way to the words, down to this width, and then the label does.
const SHORTEST_BAR: usize = 4;
const SHORTEST_LABEL: usize = 6;
const SHORTEST_NAME: usize = 3;

/// The gap after a label, and the percent with its own.
const BESIDE_BAR: usize = 9;

/// The bars take at most this part of the screen's height.
const HEIGHT_SHARE: u16 = 5;

/// For the header: `5h runs out 15:40`, and whose that is if there are several accounts. Only the name gives way to `width`.
pub fn warning(usage: &UsageView, now: Millis, width: usize) -> Option<String> {
    let (account, limit) = usage.first_to_run_out()?;
    let words = format!("{} {}", limit.short_label, limit.outlook_words(now, &TimeZone::system())?);
    Some(if usage.has_several() { named(usage, account, &words, width) } else { words })
}

/// `words` after as much of the account's name as `width` leaves room for.
fn named(usage: &UsageView, account: &AccountView, words: &str, width: usize) -> String {
    let names: Vec<_> = usage.with_limits().map(|account| account.short_title().as_str()).collect();
    let room = width.saturating_sub(words.width() + 1).max(SHORTEST_NAME);
    format!("{} {words}", shorten::among(account.short_title(), &names, room))
}

fn label(usage: &UsageView, account: &AccountView, limit: &LimitView, width: usize) -> String {
    if usage.has_several() {
        named(usage, account, &limit.short_label, width)
    } else {
        if limit.label.width() <= width { &limit.label } else { &limit.short_label }.to_string()
    }
}

pub fn lines(usage: &UsageView, now: Millis, area: Rect) -> Vec<Line<'static>> {
    let limits = usage.chief_limits(usize::from(area.height / HEIGHT_SHARE));
    let (zone, width) = (TimeZone::system(), usize::from(area.width));
    let outlook = |limit: &LimitView| limit.age_words(now).or_else(|| limit.outlook_words(now, &zone));
    let fits = |outlook: &String| SHORTEST_LABEL + SHORTEST_BAR + BESIDE_BAR + outlook.width() <= width;
    let outlooks: Vec<_> = limits.iter().map(|(_, limit)| outlook(limit).filter(fits).unwrap_or_default()).collect();
    let outlook_width = outlooks.iter().map(|outlook| outlook.width()).max().unwrap_or(0);
    let room = width.saturating_sub(BESIDE_BAR + outlook_width);
    let label_room = (width / 3).min(room.saturating_sub(SHORTEST_BAR));
    let labels: Vec<_> = limits.iter().map(|(account, limit)| label(usage, account, limit, label_room)).collect();
    let label_width = labels.iter().map(|label| label.width()).max().unwrap_or(0).min(label_room);
    let bar_width = (width / 4).clamp(BAR_WIDTHS.0, BAR_WIDTHS.1).min(room - label_width).max(SHORTEST_BAR);
    let line = |((&(_, limit), outlook), label): ((&(_, &LimitView), &String), &String)| {
        let mut line = Line::from(padded(label, label_width, 2));
        let used = "━".set_style(ansi(bar::colour(limit.severity)).bold());
        line.extend(bar::cells(limit, bar_width, [used, "─".dim(), "┃".into()]));
        line.push_span(format!(" {:>4}  ", format::percent(limit.percent)).bold());
        let outlook = padded(outlook, outlook_width, 2);
        // Yellow suits a bar, but words in it are the faintest thing on a light background.
        line.push_span(match limit.outlook {
            Some(Outlook::Reached) => outlook.red().bold(),
            Some(Outlook::RunsOut { .. }) => outlook.bold(),
            _ => outlook.dim(),
        });
        let room = width.saturating_sub(line.width());
        line.extend(limit.reset_words(now, &zone).filter(|reset| reset.width() <= room).map(Stylize::dim));
        line
    };
    limits.iter().zip(&outlooks).zip(&labels).map(line).collect()
}
