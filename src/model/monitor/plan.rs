//! Plan usage within the monitor: its inputs, its view, and the status line that shows it.

use super::{Effect, Enrolled, Monitor};
use crate::{
    base::{text::Text, time::Millis},
    model::{
        dialect::Dialect,
        usage::{AccountView, News, Rise, Scope, Usage, UsageView},
        vitals::Vitals,
    },
};
use alloc::{collections::BTreeMap, format, string::String, sync::Arc, vec::Vec};
use jiff::tz::TimeZone;

/// What `andon usage` starts from.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct KnownUsage {
    pub usage: Usage,
    /// By the name of their agent.
    pub accounts: BTreeMap<String, Enrolled>,
}

impl Monitor {
    pub fn usage(&self) -> &Usage {
        &self.usage
    }

    pub fn known_usage(&self) -> KnownUsage {
        let accounts = self.settings.dialects.0.iter().map(|agent| (agent.name.into(), self.enrolled(agent)));
        KnownUsage { usage: self.usage.clone(), accounts: accounts.collect() }
    }

    /// How many of the agent's accounts have a weekly limit.
    pub fn weeks(&self, agent: &Dialect) -> usize {
        let weeks = self.usage.accounts().filter(|(_, account)| account.week_start(self.now).is_some());
        weeks.filter(|(name, _)| self.dialect_of(name) == agent).count()
    }

    /// Whether a scan of the transcripts could change the view, given one that saw all up to `scanned`. With no weekly
    /// limit to share out, the tokens are shown only while a page is open.
    pub fn needs_scan(&self, agent: &Dialect, scanned: Millis, has_page: bool) -> bool {
        let working = |id| self.state_of(id).is_some_and(|state| state.is_working());
        let worked = self.active_at >= scanned || self.session_ids().any(working);
        let mut own =
            self.usage.accounts().filter(|(name, _)| self.dialect_of(name) == agent && !self.is_retired(name));
        (has_page && worked)
            || own.any(|(_, account)| {
                let is_outdated = account.current_split(self.now).is_none();
                if account.week_start(self.now).is_some() {
                    worked || is_outdated
                } else {
                    has_page && is_outdated && account.split.is_some()
                }
            })
    }

    pub fn account_of(&self, id: &str) -> Option<&str> {
        self.sessions.get(id)?.account.as_deref()
    }

    /// What a session's status line reads, once the monitor has taken `status`.
    pub fn status_line(&self, status: &Vitals, zone: &TimeZone) -> Text {
        let account = status.account.as_deref().filter(|account| self.plan_of("", Some(account)).is_some());
        let limits = account.map(|account| self.usage.status_line_limits(account, &status.usage, self.now));
        let limits = limits.iter().flatten().filter_map(|limit| limit.status_line_words(self.now, zone));
        let others = self.sessions.iter().filter(|(id, session)| **id != status.session && session.needs_you());
        let elsewhere = self.remotes.views(&self.settings).filter(|session| session.needs_you && !session.lost);
        let others = match others.count() + elsewhere.count() {
            0 => None,
            1 => Some("1 other needs you".into()),
            count => Some(format!("{count} others need you")),
        };
        status.line(limits.chain(others))
    }

    pub(super) fn take_report(&mut self, status: &Vitals, at: Millis) {
        let reporter = status.reporter();
        if let Some(account) = status.account.as_deref()
            && self.usage.is_new_report(&reporter, &status.usage)
        {
            self.make_room_for(account);
            let rises = self.usage.take_report(account, &reporter, &status.usage, at);
            self.usage_changed(account, rises, at);
        }
    }

    pub(super) fn take_usage(&mut self, account: &str, news: &News) {
        self.make_room_for(account);
        let rises = self.usage.take(account, news, self.now);
        self.usage_changed(account, rises, self.now);
    }

    fn usage_changed(&mut self, account: &str, rises: Vec<Rise>, at: Millis) {
        self.effects.extend(rises.into_iter().map(|rise| Effect::Rose { account: account.into(), rise, at }));
        self.show_usage(self.now);
        for id in self.ids_of(|session| session.activity.is_rate_limited()) {
            let limit = self.limit_reached(&self.sessions[&id].agent, self.account_of(&id));
            self.change(&id, at, |session| session.activity.meet_limit(limit));
        }
    }

    /// The named account, or else the agent's most recently read. It is never another agent's. Of several logins it is
    /// one that is at a limit, since that is when it matters.
    fn plan_of(&self, agent: &str, account: Option<&str>) -> Option<&AccountView> {
        let is_own = |plan: &&AccountView| self.dialect_of(&plan.account) == self.settings.dialects.of(agent);
        match account {
            Some(account) => {
                self.usage_view.logins(account).filter(is_own).min_by_key(|login| login.blocked_until().is_none())
            }
            None => self.usage_view.accounts.iter().filter(is_own).max_by_key(|plan| plan.read_at),
        }
    }

    /// When the limit that the account is at resets, and whether it holds for every model.
    pub(super) fn limit_reached(&self, agent: &str, account: Option<&str>) -> Option<(Millis, bool)> {
        let account = self.plan_of(agent, account)?;
        let general = [Scope::Hours, Scope::Week]
            .into_iter()
            .any(|scope| account.limit(scope).is_some_and(|limit| limit.percent >= 100.0));
        Some((account.blocked_until()?, general))
    }

    /// The view is kept between inputs, since a pace worked out afresh would differ after every one.
    pub(super) fn show_usage(&mut self, as_of: Millis) {
        self.usage_as_of = as_of;
        let shown = self.usage.accounts().filter(|(name, _)| !self.is_retired(name));
        let shown = shown.map(|(name, account)| (name, account, self.dialect_of(name)));
        let mut view = UsageView::of(shown, &self.settings.nicknames, as_of);
        // No reading may change an account's place.
        view.accounts.sort_by_key(|it| (!it.has_limits(), self.account_agents.get(&it.account)));
        self.usage_view = Arc::new(view);
        self.usage_due = self.usage.next_deadline(as_of);
    }
}
