//! Goes to a session: the one action behind `andon next`, the views and the boards' buttons.

use super::user_command;
use crate::{
    host::{
        self,
        config::Config,
        ipc::{client, handle::Handle, request},
        os::clock,
        paths::Paths,
        terminals,
    },
    model::{alert::Cause, input::Input, view::SessionView},
};
use anyhow::{Context, bail};
use std::time::Duration;

/// Raising a window is quick; this leaves room for an `ssh`.
const FOCUS_COMMAND_TIMEOUT: Duration = Duration::from_secs(10);

/// From a command or the terminal view, whose own environment says best which client to move.
pub fn from_command(paths: &Paths, config: &Config, session: &SessionView) -> anyhow::Result<()> {
    match client::ask(paths, &request::Edit(Input::Seen(session.key.clone()))) {
        Ok(_) | Err(client::Failure::Uninstalled) => {}
        Err(failure) => return Err(failure.into()),
    }
    show(session, config.focus_command.as_deref())
}

/// From the dashboard or a board. With no key, goes where `andon next` would.
pub async fn from_daemon(daemon: &Handle, key: Option<&str>) -> anyhow::Result<()> {
    let view = daemon.view().await?;
    let session = key
        .map_or(view.next(clock::now(), None), |key| view.session(key))
        .context(if key.is_some() { "there is no such session any more" } else { "nothing needs you" })?
        .clone();
    daemon.send(Input::Seen(session.key.clone())).await?;
    let focus_command = daemon.config.borrow().focus_command.clone();
    tokio::task::spawn_blocking(move || show(&session, focus_command.as_deref())).await?
}

/// Selects the pane, and then lets `focus_command` raise its window, or do it all.
fn show(session: &SessionView, focus_command: Option<&str>) -> anyhow::Result<()> {
    let pane = session.pane.as_ref().filter(|_| session.host.is_none());
    let selected = pane.map(|pane| terminals::named(&pane.terminal)?.focus(pane));
    match (focus_command, selected) {
        (Some(command), _) => {
            let command = user_command::about(command, session, [None, Some(session.state)], &Cause::default());
            host::runtime()?.block_on(user_command::run(command, FOCUS_COMMAND_TIMEOUT)).context("focus_command failed")
        }
        (None, Some(selected)) => selected.with_context(|| format!("can't go to {}", session.title())),
        (None, None) => {
            let known = terminals::ALL.iter().map(|terminal| terminal.title()).collect::<Vec<_>>().join(" or ");
            let place =
                if session.host.is_some() { "is on another machine".into() } else { format!("is not in {known}") };
            bail!("{} {place}, so it is only marked as seen; set focus_command to go to it", session.title())
        }
    }
}
