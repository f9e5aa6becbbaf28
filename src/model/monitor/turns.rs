//! Tells the log of turns how the sessions stand, if the settings ask for a log.

use super::{Effect, Monitor, Telling};
use crate::{
    base::time::Millis,
    model::turns::{Entry, Sighting},
};

impl Monitor {
    /// Whether the log has a turn open, whose time so far it would lose if nothing said that it had lasted until now.
    pub fn is_logging_a_turn(&self) -> bool {
        self.settings.logs_turns && self.view().iter().any(|session| session.state.is_in_turn() && !session.lost)
    }

    pub(super) fn log(&mut self, entry: Entry) {
        self.effects.extend(self.settings.logs_turns.then_some(Effect::Logged(entry)));
    }

    /// Says how everything stands, which mends whatever the log missed while it was off or no daemon ran.
    pub(super) fn call_roll(&mut self, was_logging: bool) {
        let is_logging = self.settings.logs_turns;
        if !is_logging && !was_logging {
            return;
        }
        let view = self.view();
        let sessions = view.iter().filter(|session| is_logging && !session.lost);
        let sessions = sessions.filter(|session| session.host.is_some() || self.sessions.contains_key(&session.id));
        let ids = sessions.clone().filter(|session| session.host.is_none()).map(|session| session.id.clone()).collect();
        let sightings =
            sessions.map(|session| Entry::Sighting(Sighting::of(session, self.settings.dialects, self.now)));
        let entries = [Entry::OutOfReach { host: None, at: self.now }, Entry::RollCall { host: None, ids }];
        self.effects.extend(entries.into_iter().chain(sightings).map(Effect::Logged));
    }

    /// A session's state has changed, or the dialog in front, or what it is called.
    pub(super) fn log_move(&mut self, id: &str, at: Millis) {
        let Some(session) = self.sessions.get(id).filter(|_| self.settings.logs_turns) else { return };
        let (view, dialects) = (self.session_view(id, session), self.settings.dialects);
        self.log(Entry::Sighting(match session.tracker.state {
            Some(_) => Sighting::of(&view, dialects, at),
            None => Sighting::of_gone(&view, dialects, false, at),
        }));
    }

    /// A session is about to be dropped.
    pub(super) fn log_end(&mut self, id: &str, at: Millis, telling: Telling) {
        let is_logged = |session: &&super::Session| self.settings.logs_turns && session.tracker.state.is_some();
        let Some(session) = self.sessions.get(id).filter(is_logged) else { return };
        // A job exits as soon as it is done, which its self-report may not have had the time to say.
        let killed = telling == Telling::AsDeath && session.in_turn && (!session.is_job() || session.is_cut_short());
        let mut sighting = Sighting::of_gone(&self.session_view(id, session), self.settings.dialects, killed, at);
        let is_given_up = session.expires_at(&self.settings).is_some_and(|expires_at| expires_at <= self.now);
        sighting.unknown_from = is_given_up.then_some(session.updated_at);
        self.log(Entry::Sighting(sighting));
    }
}
