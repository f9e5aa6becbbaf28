//! A session in the public JSON. Scripts depend on this shape, so it is kept apart from the model's own.

use crate::{
    base::time::Millis,
    host::terminals,
    model::{state::State, view::SessionView},
};
use serde::Serialize;

/// Scripts may depend on the order of the first nine keys. Times are Unix seconds.
#[derive(Serialize)]
pub struct Session<'a> {
    session_id: &'a str,
    cwd: &'a str,
    state: State,
    session_name: Option<&'a str>,
    created_at: i64,
    updated_at: i64,
    state_changed_at: i64,
    pane_id: Option<&'a str>,
    pane_terminal: Option<&'a str>,
    pane_socket: Option<&'a str>,
    label: &'a str,
    host: Option<&'a str>,
    lost: bool,
    state_label: &'a str,
    needs_you: bool,
    unseen: bool,
    detail: Option<&'a str>,
    project: &'a str,
    root: &'a str,
    resets_at: Option<i64>,
    subagents: usize,
    shell_running: bool,
    background_shell: bool,
    work_seconds: u64,
    model: Option<&'a str>,
    context_percent: Option<f64>,
    pid: Option<u32>,
    account: Option<&'a str>,
    agent: &'a str,
    title: Option<&'a str>,
    job: bool,
    wakes_at: Option<i64>,
    quiet_seconds: Option<u64>,
    snoozed_until: Option<i64>,
}

impl<'a> Session<'a> {
    pub fn new(session: &'a SessionView, now: Millis) -> Self {
        let pane = session.pane.as_ref();
        Self {
            session_id: &session.id,
            cwd: &session.cwd,
            state: session.state,
            session_name: session.name.as_deref(),
            created_at: session.created_at.seconds(),
            updated_at: session.updated_at.seconds(),
            state_changed_at: session.state_since.seconds(),
            pane_id: pane.map(|pane| pane.id.as_str()),
            pane_terminal: pane.map(|pane| pane.terminal.as_str()),
            pane_socket: pane.and_then(terminals::socket),
            label: &session.label,
            host: session.host.as_deref(),
            lost: session.lost,
            state_label: session.state_label(),
            needs_you: session.needs_you,
            unseen: session.unseen,
            detail: Some(session.detail.as_str()).filter(|detail| !detail.is_empty()),
            project: &session.project,
            root: &session.root,
            resets_at: session.resets_at.map(Millis::seconds),
            subagents: session.subagents,
            shell_running: session.shell_running,
            background_shell: session.background_shell,
            work_seconds: session.work_time(now).as_secs(),
            model: session.model.as_deref(),
            context_percent: session.context_percent,
            pid: session.pid,
            account: session.account.as_deref(),
            agent: &session.agent,
            title: session.task.as_deref(),
            job: session.job,
            wakes_at: session.wakes_at.map(Millis::seconds),
            quiet_seconds: session.quiet_since.map(|since| now.since(since).as_secs()),
            snoozed_until: session.snoozed_until.map(Millis::seconds),
        }
    }
}
