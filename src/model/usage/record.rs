//! A usage view as the serial protocol's `usage` record.

use super::{
    chart::Chart,
    forecast::whole_seconds,
    limit_view::{LimitView, Outlook},
    view::{AccountView, ProjectView, UsageView},
    words::{timestamp, utc_offset},
};
use crate::{
    base::{text::Text, time::Millis},
    device::{
        pace,
        protocol::{self, AppShare, HostClock, ProjectShare},
    },
};
use alloc::format;
use jiff::tz::TimeZone;

impl UsageView {
    /// What a board is told: the limits of as many accounts as fit, and the rest of the first one's figures. `None`
    /// stands for `usage none`.
    pub fn record(&self, now: Millis, zone: &TimeZone) -> Option<protocol::Usage> {
        let (first, several) = (self.with_limits().next()?, self.has_several());
        let shown = self.chief_limits(protocol::Usage::MAX_LIMITS);
        let (latest, _) = shown.iter().max_by_key(|(account, _)| account.read_at)?;
        let own_age = |at: Millis| super::view::lags(at, latest.read_at).then(|| whole_seconds(now.since(at)));
        let limit = |&(account, limit): &(&AccountView, &LimitView)| {
            let label = if several { named(account, limit) } else { limit.label.clone() };
            let age = own_age(limit.read_at).filter(|_| !account.reset.contains(limit));
            protocol::Limit {
                // A board puts the age in brackets of its own.
                label: if age.is_some() { label.replace(" (", ", ").replace(')', "").into() } else { label },
                percent: limit.percent,
                resets_in: limit.resets_at.map(|at| seconds_until(at, now)),
                severity: Some(limit.severity),
                window: limit.window_seconds,
                outlook: Some(outlook(limit, now)),
                age,
            }
        };
        let project = |project: &ProjectView| ProjectShare {
            name: project_name(project, &first.projects),
            week: project.week,
            today: Some(project.today),
        };
        let change = zone.following(timestamp(now)).next();
        Some(protocol::Usage {
            source: latest.source?.word().into(),
            age: whole_seconds(now.since(latest.read_at?)),
            account: if several { first.short_title().clone() } else { Text::default() },
            limits: shown.iter().map(limit).collect(),
            split: first.apps.iter().map(|app| AppShare { app: app.label.clone(), percent: app.percent }).collect(),
            fetched: first.fetched_at.and_then(own_age),
            clock: Some(HostClock { now: now.seconds(), utc_offset: utc_offset(now, zone) }),
            shift: change.map(|to| HostClock { now: to.timestamp().as_second(), utc_offset: to.offset().seconds() }),
            plan: first.plan.as_ref().map(|plan| plan.record()),
            extra: first.extra.as_ref().map(|extra| extra.record()),
            history: first.chart.as_ref().map(|chart| protocol::History {
                start: chart.start.seconds(),
                step: whole_seconds(Chart::STEP),
                percents: chart.hours.clone(),
            }),
            projects: first.projects.iter().filter(|_| first.days.is_none()).map(project).collect(),
        })
    }
}

/// `work 5h`. It is the name that gives way to a label's length.
fn named(account: &AccountView, limit: &LimitView) -> Text {
    let room = protocol::Usage::MAX_NAME.saturating_sub(limit.short_label.chars().count() + 1);
    format!("{} {}", account.short_title().clone().cut_middle(room.max(8)), limit.short_label).into()
}

/// A board cuts a name's end, so one that begins as another does loses its middle here.
fn project_name(project: &ProjectView, all: &[ProjectView]) -> Text {
    const ROOM: usize = 17;
    let begins_alike = |other: &&ProjectView| other.name.chars().take(ROOM).eq(project.name.chars().take(ROOM));
    let is_alone = all.iter().filter(begins_alike).count() < 2;
    if is_alone { project.name.clone() } else { project.name.clone().cut_middle(ROOM) }
}

/// A board adds this to the whole second that it is told, and must arrive at the same time of day as we do.
fn seconds_until(at: Millis, now: Millis) -> u32 {
    whole_seconds(Millis::from_seconds(at.seconds()).since(Millis::from_seconds(now.seconds())))
}

fn outlook(limit: &LimitView, now: Millis) -> pace::Outlook {
    match limit.outlook {
        None => pace::Outlook::TooEarly,
        Some(Outlook::Reached) => pace::Outlook::Reached,
        Some(Outlook::RunsOut { at }) => pace::Outlook::RunsOutIn(seconds_until(at, now)),
        Some(Outlook::OnPace { percent }) => {
            pace::Outlook::OnPaceFor(crate::base::format::whole_percent(percent) as f32)
        }
        Some(Outlook::Reset { at }) => pace::Outlook::ResetAgo(whole_seconds(now.since(at))),
    }
}
