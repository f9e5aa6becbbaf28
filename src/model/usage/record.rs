//! A usage view as the serial protocol's `usage` record.

use super::{
    view::{Chart, LimitView, ProjectView, UsageView, whole_seconds},
    words::utc_offset,
};
use crate::{
    base::time::Millis,
    device::protocol::{self, AppShare, HostClock, ProjectShare},
};
use jiff::tz::TimeZone;

impl UsageView {
    /// What a board is told. `None` stands for `usage none`.
    pub fn record(&self, now: Millis, zone: &TimeZone) -> Option<protocol::Usage> {
        let account = self.current()?;
        let limit = |limit: &LimitView| protocol::Limit {
            label: limit.label.clone(),
            percent: limit.percent,
            resets_in: limit.resets_at.map(|at| whole_seconds(at.since(now))),
            severity: Some(limit.severity),
            window: limit.window_seconds,
        };
        let project = |project: &ProjectView| ProjectShare {
            name: project.name.clone(),
            week: project.week,
            today: Some(project.today),
        };
        // A board has room for four limits, and the tightest must be one of them.
        let room = protocol::Usage::MAX_LIMITS
            - usize::from(!account.limits.iter().take(protocol::Usage::MAX_LIMITS).any(|limit| limit.tightest));
        let shown = account.limits.iter().enumerate().filter(|(place, limit)| *place < room || limit.tightest);
        Some(protocol::Usage {
            source: account.source?.word().into(),
            age: whole_seconds(now.since(account.read_at?)),
            limits: shown.map(|(_, shown)| limit(shown)).collect(),
            split: account.apps.iter().map(|app| AppShare { app: app.label.clone(), percent: app.percent }).collect(),
            clock: Some(HostClock { now: now.seconds(), utc_offset: utc_offset(now, zone) }),
            plan: account.plan.as_ref().map(|plan| plan.record()),
            extra: account.extra.as_ref().map(|extra| extra.record()),
            history: account.chart.as_ref().map(|chart| protocol::History {
                start: chart.start.seconds(),
                step: whole_seconds(Chart::STEP),
                percents: chart.hours.clone(),
            }),
            projects: account.projects.iter().map(project).collect(),
        })
    }
}
