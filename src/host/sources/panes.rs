//! Asks the terminals which panes are still open, for sessions whose process is not known.

use crate::{
    host::{
        ipc::handle::{Gone, Handle},
        terminals,
    },
    model::{input::Input, pane::Pane, view::View},
};
use std::{collections::BTreeMap, time::Duration};

const CHECK_INTERVAL: Duration = Duration::from_mins(1);

/// For the daemon: checks at intervals.
pub async fn follow(daemon: Handle) -> Result<(), Gone> {
    loop {
        tokio::time::sleep(CHECK_INTERVAL).await;
        if daemon.depends_on_panes().await? {
            let view = daemon.view().await?;
            if let Ok(Some(input)) = tokio::task::spawn_blocking(move || closed(&view)).await {
                daemon.send(input).await?;
            }
        }
    }
}

/// `None` if no session depends on a pane. Each server is asked once; one that doesn't answer keeps its sessions.
pub fn closed(view: &View) -> Option<Input> {
    let local = view.sessions.iter().filter(|session| session.host.is_none() && session.pid.is_none());
    let panes: Vec<&Pane> = local.filter_map(|session| session.pane.as_ref()).collect();
    let mut listings = BTreeMap::new();
    let is_closed = |pane: &&&Pane| {
        let open = listings
            .entry((pane.terminal.clone(), pane.server.clone()))
            .or_insert_with(|| terminals::named(&pane.terminal).and_then(|terminal| terminal.open_panes(pane)).ok());
        open.as_ref().is_some_and(|open| !open.contains_key(pane.id.as_str()))
    };
    let closed = panes.iter().filter(is_closed).map(|pane| (*pane).clone()).collect();
    (!panes.is_empty()).then_some(Input::PanesClosed(closed))
}
