//! The plan's limits, one bar to a row.

use super::text::{ansi, padded};
use crate::{
    base::{format, time::Millis},
    host::outputs::bar,
    model::usage::{AccountView, LimitView, Outlook},
};
use jiff::tz::TimeZone;
use ratatui::{
    layout::Rect,
    style::{Styled, Stylize},
    text::Line,
};
use unicode_width::UnicodeWidthStr;

const BAR_WIDTHS: (usize, usize) = (10, 32);

/// The bars take at most this part of the screen's height.
const HEIGHT_SHARE: u16 = 5;

pub fn lines(account: &AccountView, now: Millis, area: Rect) -> Vec<Line<'static>> {
    let mut limits: Vec<&LimitView> = account.limits.iter().collect();
    // The tightest limit is the one that must not be left out.
    while limits.len() > usize::from(area.height / HEIGHT_SHARE) {
        limits.remove(limits.iter().rposition(|limit| !limit.tightest).unwrap_or(0));
    }
    let (zone, width) = (TimeZone::system(), usize::from(area.width));
    let label_width = limits.iter().map(|limit| limit.label.width()).max().unwrap_or(0).min(width / 3);
    let bar_width = (width / 4).clamp(BAR_WIDTHS.0, BAR_WIDTHS.1);
    let outlooks: Vec<_> = limits.iter().map(|limit| limit.outlook_words(now, &zone).unwrap_or_default()).collect();
    let outlook_width = outlooks.iter().map(|outlook| outlook.width()).max().unwrap_or(0);
    let line = |(limit, outlook): (&&LimitView, &String)| {
        let mut line = Line::from(padded(&limit.label, label_width, 2));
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
    limits.iter().zip(&outlooks).map(line).collect()
}
