//! Sessions whose process can have several open. Each lives from its first self-report until that process closes it or
//! exits, whatever becomes of the terminal that shows it.

use super::{Monitor, Telling};
use crate::base::text::Text;
use crate::model::{
    process::Process,
    self_report::{Hosted, SelfReport},
};

impl Monitor {
    pub(super) fn hosted(&self, id: &str) -> Option<&Hosted> {
        self.hosted.get(id)?.1.hosted.as_deref()
    }

    /// Whether it is still open in its host, but at rest with no terminal to show it.
    pub(super) fn is_left(&self, id: &str) -> bool {
        self.hosted.get(id).is_some_and(|(_, report)| report.spare)
    }

    /// The number of the session that this one's terminal has left for it.
    pub(super) fn number_left_for(&self, id: &str, label: &Text) -> Option<u32> {
        let terminal_of = |id: &str| self.hosted(id)?.terminal;
        let terminal = terminal_of(id)?;
        let mut left = self.sessions.iter().filter(|(id, _)| self.is_left(id) && terminal_of(id) == Some(terminal));
        left.find_map(|(_, session)| session.number.filter(|_| session.numbered_as == *label))
    }

    pub(super) fn take_hosted(&mut self, process: Process, report: &SelfReport, hosted: &Hosted) {
        let (id, now) = (&report.session, self.now);
        let before = self.hosted.insert(id.clone(), (process, report.clone()));
        let is_known = self.sessions.contains_key(id) && before.is_some_and(|(_, before)| before.has_status_of(report));
        let at = report.status_at.filter(|_| !is_known).map_or(now, |at| at.min(now));
        self.enrol(&report.account, &report.agent);
        let limit = self.limit_reached(&report.agent, Some(&report.account));
        self.create(id, at);
        self.change(id, at, |session| {
            if session.spare && !report.spare {
                // Another may have its number by now.
                (session.numbered_as, session.number) = Default::default();
            }
            session.move_to(process);
            session.learn_from_report(report);
            // Its pane can change or go, and until its first prompt so can its directory.
            session.pane.clone_from(&report.pane);
            report.cwd.iter().for_each(|cwd| session.cwd.clone_from(cwd));
            if !is_known {
                session.take_status(report, at);
            }
            session.activity.on_hosted(hosted);
            session.activity.meet_limit(limit);
        });
    }

    pub(super) fn close_hosted(&mut self, id: &str) {
        self.hosted.remove(id);
        self.end(id, self.now, Telling::Aloud);
    }
}
