//! All that an agent's sources may read of the monitor: that agent's own accounts, self-reports and sessions.

use super::Monitor;
use crate::{
    base::time::Millis,
    model::{dialect::Dialect, process::Process, self_report::SelfReport, session::Session},
};
use alloc::string::String;

#[derive(Clone, Copy)]
pub struct Known<'a> {
    monitor: &'a Monitor,
    agent: &'static Dialect,
}

/// A session about which clues would be welcome.
#[derive(Debug)]
pub struct FallbackTarget<'a> {
    pub session: &'a str,
    pub transcript: Option<&'a str>,
    pub account: Option<&'a str>,
    /// The client, and when its dialog opened, if approval would start a process under it.
    pub dialog: Option<(Process, Millis)>,
    pub updated_at: Millis,
}

impl Monitor {
    pub fn known(&self, agent: &'static Dialect) -> Known<'_> {
        Known { monitor: self, agent }
    }
}

impl<'a> Known<'a> {
    /// The directories that events have come from, or that commands have named. Some come twice.
    pub fn accounts(self) -> impl Iterator<Item = &'a String> {
        let all = self.monitor.accounts.iter().chain(&self.monitor.visitors);
        all.filter(move |account| self.monitor.dialect_of(account) == self.agent)
    }

    pub fn reports(self) -> impl Iterator<Item = &'a (Process, SelfReport)> {
        self.monitor.reports.values().filter(move |(_, report)| self.is_own(&report.agent))
    }

    pub fn report(self, process: Process) -> Option<&'a SelfReport> {
        self.monitor.report(process).filter(|report| self.is_own(&report.agent))
    }

    /// The agent's sessions by their ids, shown or not.
    pub fn sessions(self) -> impl Iterator<Item = (&'a str, &'a Session)> {
        let own = self.monitor.sessions.iter().filter(move |(_, session)| self.is_own(&session.agent));
        own.map(|(id, session)| (id.as_str(), session))
    }

    pub fn session(self, id: &str) -> Option<&'a Session> {
        self.monitor.sessions.get(id).filter(|session| self.is_own(&session.agent))
    }

    /// Whether the session has ended within the last few seconds, in this process.
    pub fn has_just_ended(self, id: &str, process: Option<Process>) -> bool {
        self.monitor.has_just_ended(id, process)
    }

    /// Whether text and titles are taken out of every input, so that no session will ever have them.
    pub fn hides_text(self) -> bool {
        self.monitor.settings.hider.is_some()
    }

    /// The latest self-report of each hosted session, with its host.
    pub fn hosted(self) -> impl Iterator<Item = &'a (Process, SelfReport)> {
        self.monitor.hosted.values().filter(move |(_, report)| self.is_own(&report.agent))
    }

    pub fn has_events(self, session: &str) -> bool {
        self.monitor.event_count(session).is_some_and(|count| count > 0)
    }

    pub fn fallback_targets(self) -> impl Iterator<Item = FallbackTarget<'a>> {
        self.monitor.sessions.keys().filter_map(move |id| self.fallback_target(id))
    }

    pub fn fallback_target(self, id: &str) -> Option<FallbackTarget<'a>> {
        let (id, session) = self.monitor.sessions.get_key_value(id)?;
        let dialog = session.process.zip(session.activity.shell_dialog_since());
        let (transcript, account) = (session.transcript.as_deref(), session.account.as_deref());
        let is_wanted = self.is_own(&session.agent) && session.activity.needs_clues();
        let target = FallbackTarget { session: id, transcript, account, dialog, updated_at: session.updated_at };
        (is_wanted && (dialog.is_some() || transcript.is_some())).then_some(target)
    }

    fn is_own(self, agent: &str) -> bool {
        self.monitor.settings.dialects.of(agent) == self.agent
    }
}
