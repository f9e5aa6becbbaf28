//! Which alerts are still owed: all that their delivery may ask of the monitor.

use super::Monitor;
use crate::{
    base::time::Millis,
    model::{
        alert::{Alert, Trigger, is_fresh},
        process::Process,
        session::Session,
        view::View,
    },
};

#[derive(Clone, Copy)]
pub struct Debts<'a>(&'a Monitor);

impl Monitor {
    pub fn debts(&self) -> Debts<'_> {
        Debts(self)
    }
}

impl Debts<'_> {
    pub fn trigger_of(&self, alert: &Alert) -> Option<&Trigger> {
        self.0.settings.triggers.get(alert.trigger)
    }

    /// Whether `alert`, which has yet to be delivered, still should be. One about a state is owed for as long as that
    /// state holds, however late it is. One about a moment, be it an event or a change, is owed while it is fresh.
    pub fn owes(&self, alert: &Alert, trigger: &Trigger, now: Millis) -> bool {
        let key = &alert.session.key;
        let began_again = |session: &Session| session.tracker.since != alert.session.state_since;
        let holds = self.0.state_of(key) == alert.state && !self.0.sessions.get(key).is_some_and(began_again);
        // A session that is first found in its self-report, long at work or at rest, has made no change that anyone missed.
        let only_found = alert.previous.is_none() && alert.cause.event.is_empty() && !alert.session.needs_you;
        match trigger {
            Trigger::Event(_) | Trigger::Status | Trigger::Usage { .. } => is_fresh(alert.at, now),
            Trigger::Died => true,
            Trigger::NeedsYou { .. } | Trigger::Limit => holds,
            Trigger::Change { after, .. } if !after.is_zero() => holds && (is_fresh(alert.at, now) || !only_found),
            Trigger::Change { .. } | Trigger::Finished { .. } => is_fresh(alert.at, now) || (holds && !only_found),
        }
    }

    pub fn view(&self) -> View {
        self.0.view()
    }

    pub fn process_of(&self, alert: &Alert) -> Option<Process> {
        self.0.process_of(&alert.session.key)
    }
}
