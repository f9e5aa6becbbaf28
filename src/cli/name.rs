//! Finds the session that a command's `NAME` means.

use crate::{
    base::text::Text,
    daemon::restore,
    host::{
        outputs::{click, table},
        paths::Paths,
    },
    model::{
        problem::Problem,
        view::{SessionView, View},
    },
};
use anyhow::{Context, bail};
use std::{
    thread,
    time::{Duration, Instant},
};

pub const HELP: &str = "A session's label, project, title, branch, pane or id, or the start of one";

/// How long a command waits for the other machines to answer a daemon that has just started.
const REMOTES_TIMEOUT: Duration = Duration::from_secs(5);
const RETRY_INTERVAL: Duration = Duration::from_millis(20);

/// The one session that `name` means, or an error that lists the choices.
pub fn one<'a>(view: &'a View, name: &str) -> anyhow::Result<&'a SessionView> {
    match view.named(name)[..] {
        [session] => Ok(session),
        [] if view.sessions.is_empty() => bail!("no session is called `{name}`; none is active"),
        [] => {
            let titles: Vec<_> = view.iter().map(|session| session.title().to_string()).collect();
            bail!("no session is called `{name}`; there are: {}", titles.join(", "))
        }
        ref several => {
            let row = |session: &&SessionView| {
                let (state, task) = (table::state_word(session).into(), session.task.clone().unwrap_or_default());
                [session.title(), Text::new(&session.key), state, task].map(|cell| cell.to_string())
            };
            let choices = table::aligned(["NAME", "ID", "STATE", "TITLE"], several.iter().map(row));
            bail!("`{name}` is ambiguous; it could be any of these:\n{}", choices.trim_end())
        }
    }
}

/// Like [`one`], in the present view.
pub fn look_up(paths: &Paths, name: &str) -> anyhow::Result<SessionView> {
    one(&view_with_remotes(paths, |view| !view.named(name).is_empty()), name).cloned()
}

/// The session with this [`click::tag`].
pub fn tagged(paths: &Paths, tag: &str) -> anyhow::Result<SessionView> {
    let find = |view: &View| view.iter().find(|session| click::tag(&session.key) == tag).cloned();
    find(&view_with_remotes(paths, |view| find(view).is_some())).context("there is no such session any more")
}

/// The present view, once it is `enough` or every other machine has been tried.
pub fn view_with_remotes(paths: &Paths, enough: impl Fn(&View) -> bool) -> View {
    let began = Instant::now();
    loop {
        let view = restore::view(paths, false);
        if enough(&view) || untried_hosts(&view).next().is_none() || began.elapsed() > REMOTES_TIMEOUT {
            return view;
        }
        thread::sleep(RETRY_INTERVAL);
    }
}

/// The machines whose sessions are missing from `view` only because the daemon is still connecting to them.
pub fn untried_hosts(view: &View) -> impl Iterator<Item = &Text> {
    view.problems.iter().filter_map(|problem| match problem {
        Problem::OutOfReach { host, reason: None } => Some(host),
        _ => None,
    })
}
