//! Picks sessions by the words that the user types after `/`.

use crate::model::view::SessionView;

/// All that a filter looks through, in lower case. The dashboard is sent this, and matches as [`matches`] does.
pub fn searched(session: &SessionView) -> String {
    let title = session.title();
    let parts = [Some(&title), Some(&session.project), session.task.as_ref(), Some(&session.agent)];
    parts.into_iter().flatten().map(|part| part.to_lowercase()).collect::<Vec<_>>().join(" ")
}

/// Whether each word of `filter`, in any case and order, is somewhere in the session's name, task, agent or host.
pub fn matches(session: &SessionView, filter: &str) -> bool {
    let searched = searched(session);
    filter.to_lowercase().split_whitespace().all(|word| searched.contains(word))
}
