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

/// The bars take at most this part of the screen's height.
const HEIGHT_SHARE: u16 = 5;

/// For the header: `5h runs out 15:40`, and whose that is if there are several accounts.
pub fn warning(usage: &UsageView, now: Millis) -> Option<String> {
    let (account, limit) = usage.first_to_run_out()?;
    let label = if usage.has_several() { label(usage, account, limit) } else { limit.short_label.to_string() };
    Some(format!("{label} {}", limit.outlook_words(now, &TimeZone::system())?))
}

fn label(usage: &UsageView, account: &AccountView, limit: &LimitView) -> String {
    if usage.has_several() {
        format!("{} {}", account.short_title(), limit.short_label)
    } else {
        limit.label.to_string()
    }
}

pub fn lines(usage: &UsageView, now: Millis, area: Rect) -> Vec<Line<'static>> {
    let rows = usize::from(area.height / HEIGHT_SHARE);
    let each = (rows / usage.with_limits().count().max(1)).max(1);
    let of_account = |account| AccountView::chief_limits(account, each).into_iter().map(move |limit| (account, limit));
    let limits: Vec<_> = usage.with_limits().flat_map(of_account).take(rows).collect();
    let (zone, width) = (TimeZone::system(), usize::from(area.width));
    let labels: Vec<_> = limits.iter().map(|(account, limit)| label(usage, account, limit)).collect();
    let label_width = labels.iter().map(|label| label.width()).max().unwrap_or(0).min(width / 3);
    let bar_width = (width / 4).clamp(BAR_WIDTHS.0, BAR_WIDTHS.1);
    let outlook = |limit: &LimitView| limit.age_words(now).or_else(|| limit.outlook_words(now, &zone));
    let outlooks: Vec<_> = limits.iter().map(|(_, limit)| outlook(limit).unwrap_or_default()).collect();
    let outlook_width = outlooks.iter().map(|outlook| outlook.width()).max().unwrap_or(0);
    let line = |((&(_, limit), outlook), label): ((&(_, &LimitView), &String), &String)| {
        let mut line = Line::from(padded(&shorten::among(label, &labels, label_width), label_width, 2));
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
