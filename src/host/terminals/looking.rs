//! Whether the user has a session in front of them. Nothing is changed, and whatever can't be known counts as no.

use super::{Occupant, Shown, Which, occupant::Answers, windows::Candidates};
use crate::model::view::SessionView;
use std::collections::BTreeSet;

/// The keys of those local sessions whose pane is the active one of a client, in the selected tab of the focused window.
/// Each tmux server is asked once, and the desktop only about a pane that is on show.
pub fn in_front<'a>(sessions: impl IntoIterator<Item = &'a SessionView>) -> BTreeSet<String> {
    let answers = Answers::default();
    let is_it = |session: &&SessionView| Occupant::of_session(session, &answers).is_some_and(|it| is_in_front(&it));
    sessions.into_iter().filter(is_it).map(|session| session.key.clone()).collect()
}

pub(super) fn is_in_front(occupant: &Occupant) -> bool {
    let Some(holder) = occupant.holder() else { return has_focus(occupant, &Which::Named, None) };
    if !holder.is_direct {
        return false;
    }
    match holder.terminal.look(occupant).map(|found| (found.is_selected, found.shown)) {
        Ok((Some(false), _)) => false,
        Ok((_, Shown::ByClients(clients))) => clients.into_iter().any(|pid| is_in_front(&occupant.client(pid))),
        Ok((is_selected, Shown::InWindow(which))) => has_focus(occupant, &which, is_selected),
        Ok((is_selected, Shown::InOwnWindow)) => has_focus(occupant, &Which::Named, is_selected),
        Err(_) => holder.terminal.as_multiplexer().is_none() && has_focus(occupant, &Which::Named, None),
    }
}

/// A tab of which its terminal does not tell is selected if it is the only one.
fn has_focus(occupant: &Occupant, which: &Which, is_tab_selected: Option<bool>) -> bool {
    Candidates::told(occupant, which).ok().flatten().is_some_and(|candidates| {
        candidates.certain().is_some_and(|window| window.is_focused)
            && is_tab_selected.unwrap_or_else(|| candidates.has_no_tabs())
    })
}
