//! Plan usage within the monitor: its inputs, its view, and the status line that shows it.

use super::{Effect, Monitor};
use crate::{
    base::{text::Text, time::Millis},
    model::{
        usage::{News, Rise, Scope, Usage},
        vitals::Vitals,
    },
};
use alloc::{format, string::String, sync::Arc, vec::Vec};
use jiff::tz::TimeZone;

impl Monitor {
    pub fn usage(&self) -> &Usage {
        &self.usage
    }

    /// The config directories that an event or a status line has come from, some more than once.
    pub fn usage_accounts(&self) -> Vec<String> {
        self.accounts.iter().cloned().chain(self.usage.accounts().map(|(directory, _)| directory.into())).collect()
    }

    /// Whether a scan of the transcripts could change the view, given one that saw all up to `scanned`. With no weekly
    /// limit there is nothing to share out.
    pub fn needs_scan(&self, scanned: Millis) -> bool {
        let working = |id| self.state_of(id).is_some_and(|state| state.is_working());
        let worked = self.active_at >= scanned || self.session_ids().any(working);
        let mut weeks = self.usage.accounts().filter(|(_, account)| account.week_start(self.now).is_some());
        weeks.any(|(_, account)| worked || account.current_split(self.now).is_none())
    }

    pub fn account_of(&self, id: &str) -> Option<&str> {
        self.sessions.get(id)?.account.as_deref()
    }

    /// What a session's status line reads, once the monitor has taken `status`.
    pub fn status_line(&self, status: &Vitals, zone: &TimeZone) -> Text {
        let account = status.account.as_deref().and_then(|account| self.usage_view.account(account));
        let limits = account.map(|account| account.status_line_parts(self.now, zone)).unwrap_or_default();
        let others = self.sessions.iter().filter(|(id, session)| **id != status.session && session.needs_you());
        let elsewhere = self.remotes.views(&self.settings).filter(|session| session.needs_you && !session.lost);
        let others = match others.count() + elsewhere.count() {
            0 => None,
            1 => Some("1 other needs you".into()),
            count => Some(format!("{count} others need you")),
        };
        status.line(limits.into_iter().chain(others))
    }

    pub(super) fn take_report(&mut self, status: &Vitals, at: Millis) {
        let reporter = status.reporter();
        if let Some(account) = status.account.as_deref()
            && self.usage.is_new_report(&reporter, &status.usage)
        {
            let rises = self.usage.take_report(account, &reporter, &status.usage, at);
            self.usage_changed(account, rises, at);
        }
    }

    pub(super) fn take_usage(&mut self, account: &str, news: &News) {
        let rises = self.usage.take(account, news, self.now);
        self.usage_changed(account, rises, self.now);
    }

    fn usage_changed(&mut self, account: &str, rises: Vec<Rise>, at: Millis) {
        self.effects.extend(rises.into_iter().map(|rise| Effect::Rose { account: account.into(), rise, at }));
        self.show_usage(self.now);
        for id in self.ids_of(|session| session.activity.is_rate_limited()) {
            let limit = self.limit_reached(self.account_of(&id));
            self.change(&id, at, |session| session.activity.meet_limit(limit));
        }
    }

    /// When the limit that the account is at resets, and whether it holds for every model.
    pub(super) fn limit_reached(&self, account: Option<&str>) -> Option<(Millis, bool)> {
        let account = account.map_or(self.usage_view.current(), |own| self.usage_view.account(own))?;
        let general = [Scope::Hours, Scope::Week]
            .into_iter()
            .any(|scope| account.limit(scope).is_some_and(|limit| limit.percent >= 100.0));
        Some((account.blocked_until()?, general))
    }

    /// The view is kept between inputs, since a pace worked out afresh would differ after every one.
    pub(super) fn show_usage(&mut self, as_of: Millis) {
        self.usage_as_of = as_of;
        let dialect_of =
            |account: &str| self.settings.dialects.of(self.account_agents.get(account).map_or("", Text::as_str));
        self.usage_view = Arc::new(self.usage.view(dialect_of, &self.settings.nicknames, as_of));
        self.usage_due = self.usage.next_deadline(as_of);
    }
}
