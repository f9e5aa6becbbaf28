//! Numbers the local sessions whose labels would be equal. A session keeps its number for as long as it keeps that
//! label, so `api #2` never comes to mean another session.

use super::Monitor;
use crate::{base::text::Text, model::session::Session};
use alloc::{string::String, vec::Vec};

impl Monitor {
    /// Looks at one session whose name, project or kind may have changed.
    pub(super) fn number(&mut self, id: &str) {
        let Some(session) = self.sessions.get(id).filter(|session| session.tracker.state.is_some()) else { return };
        // A job takes no number, and gives none to others.
        let label = if session.is_job() { Text::default() } else { self.plain_label(id, session) };
        if label == session.numbered_as {
            return;
        }
        let (former, twins) = (self.numbered_as(&session.numbered_as, id), self.numbered_as(&label, id));
        // The next session of the same client, as after clearing it, is the same one to its user.
        let inherited =
            self.ended.iter().rev().find(|ended| ended.process.is_some() && ended.process == session.process);
        let inherited = inherited.filter(|ended| ended.numbered_as == label).and_then(|ended| ended.number);
        let inherited = if self.hosted(id).is_some() { self.number_left_for(id, &label) } else { inherited };
        let is_free = |number: &u32| twins.iter().all(|(_, taken)| taken.unwrap_or(1) != *number);
        let next = twins.iter().map(|(_, number)| number.unwrap_or(1) + 1).max();
        let number = inherited.filter(is_free).or(next);
        if let [(other, Some(1))] = &former[..] {
            // Its only namesake has turned out to be something else.
            self.set_number(other, None);
        }
        if let [(other, None)] = &twins[..] {
            self.set_number(other, Some(1));
        }
        self.set_number(id, number);
        self.sessions.entry(id.into()).and_modify(|session| session.numbered_as = label);
    }

    /// Looks at every session, oldest first.
    pub(super) fn number_all(&mut self) {
        let mut ids: Vec<_> = self.sessions.iter().map(|(id, session)| (session.created_at, id.clone())).collect();
        ids.sort_unstable();
        ids.iter().for_each(|(_, id)| self.number(id));
    }

    fn plain_label(&self, id: &str, session: &Session) -> Text {
        session.name.clone().unwrap_or_else(|| self.project_of(id, session))
    }

    /// The sessions but `except` that have this label, each with its number.
    fn numbered_as(&self, label: &Text, except: &str) -> Vec<(String, Option<u32>)> {
        let sessions = self.sessions.iter().take_while(|_| !label.is_empty());
        let twins =
            sessions.filter(|(id, session)| session.numbered_as == *label && *id != except && !self.is_left(id));
        twins.map(|(id, session)| (id.clone(), session.number)).collect()
    }

    fn set_number(&mut self, id: &str, number: Option<u32>) {
        self.sessions.entry(id.into()).and_modify(|session| session.number = number);
        self.roster.changed(id);
        self.log_move(id, self.now);
    }
}
