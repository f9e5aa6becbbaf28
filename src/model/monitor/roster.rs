//! The local sessions as they are shown. They are kept from one view to the next, so that a view costs little more
//! than what has changed, and its readers can tell an unchanged session by its address.

use super::Monitor;
use crate::{
    base::text::Text,
    model::{process::Process, session::Session, view::SessionView},
};
use alloc::{
    collections::{BTreeMap, BTreeSet},
    format,
    string::String,
    sync::Arc,
};
use core::cell::{RefCell, RefMut};

/// Empty until the first view is made, so that a replay pays nothing for it.
#[derive(Clone, Debug, Default)]
pub struct Roster(RefCell<Option<Kept>>);

#[derive(Clone, Debug)]
struct Kept {
    views: BTreeMap<String, Arc<SessionView>>,
    stale: BTreeSet<String>,
}

impl Roster {
    pub fn changed(&mut self, id: &str) {
        if let Some(kept) = self.0.get_mut().as_mut().filter(|kept| !kept.stale.contains(id)) {
            kept.stale.insert(id.into());
        }
    }

    pub fn ended(&mut self, id: &str) {
        if let Some(kept) = self.0.get_mut() {
            kept.stale.remove(id);
            kept.views.remove(id);
        }
    }

    pub fn all_changed(&mut self) {
        *self.0.get_mut() = None;
    }
}

impl Monitor {
    /// The local sessions that are shown, by id.
    pub(super) fn shown(&self) -> RefMut<'_, BTreeMap<String, Arc<SessionView>>> {
        RefMut::map(self.roster.0.borrow_mut(), |kept| {
            let stale = || self.sessions.keys().cloned().collect();
            let kept = kept.get_or_insert_with(|| Kept { views: BTreeMap::new(), stale: stale() });
            kept.stale.retain(|id| {
                let session = self.sessions.get(id).filter(|session| session.tracker.state.is_some());
                match session {
                    Some(session) => kept.views.insert(id.clone(), Arc::new(self.session_view(id, session))),
                    None => kept.views.remove(id),
                };
                // Its pane is another session's, and so may change with any input.
                session.is_some_and(|session| session.background)
            });
            &mut kept.views
        })
    }

    pub(super) fn session_view(&self, id: &str, session: &Session) -> SessionView {
        let project = self.project_of(id, session);
        let mut view = session.view(id, project, self.settings.dialects.of(&session.agent));
        view.branch = session.root.as_ref().and_then(|root| Some(self.worktrees.get(root)?.branch.clone()));
        let report = session.process.and_then(|process| self.report(process));
        view.unplaced = view.unplaced.or_else(|| report?.unplaced.clone());
        if let Some(hosted) = self.hosted(id) {
            // The host's own ancestors would lead to the window of whichever client happened to start it.
            let client = hosted.shown_by().or(session.process.filter(|_| hosted.unplaced.is_none()));
            (view.pid, view.unplaced) = (client.and_then(Process::local_pid), hosted.unplaced.clone());
        }
        if session.background {
            // It is on show in the pane of the client that sent it to the background, if any did.
            let job = report.and_then(|report| report.job.as_ref());
            let parked = self.reports.values().find(|(_, report)| job.is_some() && report.parked_for.as_ref() == job);
            let viewer = parked.and_then(|(_, report)| self.sessions.get(&report.session));
            view.pane = viewer.and_then(|viewer| viewer.pane.clone());
            view.shown_by = viewer.and_then(|viewer| viewer.process?.local_pid());
            let attach = self.settings.dialects.of(&session.agent).attach_command;
            view.unplaced = viewer.is_none().then(|| in_background(attach, job.map_or(id, String::as_str)));
        }
        view
    }
}

/// The user may paste the command, so it gets only an id that means nothing to a shell.
fn in_background(attach_command: &str, job: &str) -> Text {
    let is_plain = job.chars().all(|letter| letter.is_ascii_alphanumeric() || "-_".contains(letter));
    format!("runs in the background; open it with `{attach_command} {}`", if is_plain { job } else { "ID" }).into()
}
