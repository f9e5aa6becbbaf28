//! Whether the user has a session in front of them. Nothing is changed, and whatever can't be known counts as no.

use super::{Occupant, Shown, occupant::Answers, trip::MOST_LAYERS, windows::Candidates};
use crate::model::view::SessionView;
use std::collections::BTreeSet;

/// The keys of those local sessions whose pane is the active one of a client, in the selected tab of the focused window.
/// Each tmux server is asked once, and the desktop only about a pane that is on show.
pub fn in_front<'a>(sessions: impl IntoIterator<Item = &'a SessionView>) -> BTreeSet<String> {
    let answers = Answers::default();
    let is_it = |session: &&SessionView| Occupant::of_session(session, &answers).is_some_and(is_in_front);
    sessions.into_iter().filter(is_it).map(|session| session.key.clone()).collect()
}

fn is_in_front(occupant: Occupant) -> bool {
    viewers(occupant, MOST_LAYERS).iter().any(|(viewer, is_tab_selected)| {
        Candidates::of(viewer).ok().flatten().is_some_and(|candidates| {
            candidates.certain().is_some_and(|window| window.is_focused)
                && (*is_tab_selected || candidates.has_no_tabs())
        })
    })
}

/// The outermost processes that show `occupant` now, each with whether its tab is known to be selected.
fn viewers(occupant: Occupant, layers: usize) -> Vec<(Occupant, bool)> {
    let Some(holder) = occupant.holder() else { return vec![(occupant, false)] };
    if !holder.is_direct || layers == 0 {
        return Vec::new();
    }
    match holder.terminal.look(&occupant).map(|found| (found.is_selected, found.shown)) {
        Ok((true, Shown::ByClients(clients))) => {
            clients.into_iter().flat_map(|pid| viewers(occupant.client(pid), layers - 1)).collect()
        }
        Ok((is_selected, Shown::InWindow | Shown::InOwnWindow)) => vec![(occupant, is_selected)],
        Err(_) if holder.terminal.as_multiplexer().is_none() => vec![(occupant, false)],
        _ => Vec::new(),
    }
}
