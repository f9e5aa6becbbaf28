//! Goes to a session: the one action behind `andon next`, the views and the boards' buttons.

use super::user_command;
use crate::{
    base::text::Text,
    host::{
        self, clock,
        config::Config,
        ipc::{client, handle::Handle, request, wire::Arrival},
        log,
        os::desktop_env::DesktopEnv,
        paths::Paths,
        terminals::{self, Trip},
    },
    model::{
        alert::Cause,
        input::Input,
        view::{SessionView, View},
    },
};
use anyhow::{Context, anyhow, ensure};
use std::time::{Duration, Instant};

/// Raising a window is quick; this leaves room for an `ssh`.
const FOCUS_COMMAND_TIMEOUT: Duration = Duration::from_secs(10);

/// Longer than the daemon waits for another machine.
const REMOTE_TIMEOUT: Duration = Duration::from_secs(6);

/// After this long, `next` tries no further session in place of one that it could not reach.
const PASSING_OVER_TIMEOUT: Duration = Duration::from_secs(1);

/// From a command or the terminal view. Returns what else the user should be told.
pub fn from_command(paths: &Paths, config: &Config, session: &SessionView) -> anyhow::Result<Option<String>> {
    let remark = show(paths, session, config.focus_command.as_deref())?;
    mark_seen(paths, &session.key).map(|()| remark)
}

/// `andon next`, from a command or the terminal view. Returns what else the user should be told.
pub fn to_next(paths: &Paths, config: &Config, view: &View) -> anyhow::Result<Option<String>> {
    if view.queue().next().is_none() {
        return Ok(Some("Nothing needs you".into()));
    }
    let here = users_session(view);
    let (reached, remark) = show_next(paths, view.clone(), here, config.focus_command.as_deref())?;
    // The session that they leave was in front of them.
    here.filter(|here| *here != reached).into_iter().chain([&*reached]).try_for_each(|key| mark_seen(paths, key))?;
    Ok(remark)
}

/// From the dashboard or a board. With no key, goes where `andon next` would.
pub async fn from_daemon(daemon: &Handle, key: Option<&str>) -> anyhow::Result<()> {
    let (view, key) = (daemon.view().await?, key.map(String::from));
    let (paths, focus_command) = (daemon.paths.clone(), daemon.config.borrow().focus_command.clone());
    let go = move || match key {
        Some(key) => {
            let session = view.session(&key).context("there is no such session any more")?;
            show(&paths, session, focus_command.as_deref()).map(|remark| (key, remark))
        }
        None => show_next(&paths, view, None, focus_command.as_deref()),
    };
    let (reached, remark) = tokio::task::spawn_blocking(go).await??;
    remark.into_iter().for_each(|remark| log::line(format_args!("{remark}")));
    Ok(daemon.send(Input::Seen(reached)).await?)
}

fn mark_seen(paths: &Paths, key: &str) -> anyhow::Result<()> {
    match client::tell(paths, Input::Seen(key.into())) {
        Ok(()) | Err(client::Failure::Uninstalled) => Ok(()),
        Err(failure) => Err(failure.into()),
    }
}

/// The key of the queued session whose pane the user is in.
fn users_session(view: &View) -> Option<&str> {
    let local = view.queue().filter(|session| session.host.is_none());
    let mut in_panes = local.filter_map(|session| Some((session.key.as_str(), session.pane.as_ref()?))).peekable();
    let own = in_panes.peek().and_then(|_| terminals::users_pane())?;
    in_panes.find(|(_, pane)| terminals::is_same(pane, &own)).map(|(key, _)| key)
}

/// Shows the next session in the queue. One that can't be reached stays unseen, and would hold up the rest for ever, so
/// it is passed over; but a `focus_command` that fails is a fault to mend. Returns the key of the session that was
/// reached, and why the first choice was not, or not quite.
fn show_next(
    paths: &Paths,
    mut view: View,
    here: Option<&str>,
    focus_command: Option<&str>,
) -> anyhow::Result<(String, Option<String>)> {
    let (began, mut failure) = (Instant::now(), None::<anyhow::Error>);
    while let Some(session) = view.next(clock::now(), here) {
        let key = session.key.clone();
        if failure.is_some()
            && (focus_command.is_some() || here == Some(&key) || began.elapsed() > PASSING_OVER_TIMEOUT)
        {
            break;
        }
        match show(paths, session, focus_command) {
            Ok(remark) => return Ok((key, failure.map(|why| format!("{why:#}")).or(remark))),
            Err(why) => failure = failure.or(Some(why)),
        }
        view.sessions.retain(|session| session.key != key);
    }
    Err(failure.context("nothing needs you")?)
}

/// Brings the session to the front, and then lets `focus_command` do the rest, or all of it. Returns what the user
/// should be told of a jump that fell short.
fn show(paths: &Paths, session: &SessionView, focus_command: Option<&str>) -> anyhow::Result<Option<String>> {
    let trip = match &session.host {
        Some(host) => {
            to_remote(paths, host, session).unwrap_or_else(|why| Trip { obstacle: Some(why), ..Trip::default() })
        }
        None => terminals::go_to(session),
    };
    let Some(command) = focus_command else { return trip.outcome(session) };
    let mut command = user_command::about(command, session, [None, Some(session.state)], &Cause::default());
    // Any of our own are those of the terminal that the jump started from.
    for name in terminals::id_names() {
        command.env_remove(name);
    }
    command.envs(["MONITOR_TERMINAL", "MONITOR_TTY", "MONITOR_WINDOW_ID"].map(|name| (name, ""))).envs(trip.ids);
    trip.desktop.unwrap_or_else(DesktopEnv::current).apply(&mut command);
    host::runtime()?.block_on(user_command::run(command, FOCUS_COMMAND_TIMEOUT)).context("focus_command failed")?;
    Ok(None)
}

/// Has the other machine select the pane, and then goes to the user's login that shows it.
fn to_remote(paths: &Paths, host: &Text, session: &SessionView) -> anyhow::Result<Trip> {
    ensure!(!session.lost, "{host} is out of reach");
    let request = request::GoFar { host: host.clone(), id: Text::new(&session.id) };
    let Arrival { selected, raised, holder } = client::ask_running(paths, &request, REMOTE_TIMEOUT)?;
    let mut trip = holder.map(terminals::go_to_process).unwrap_or_default();
    if trip.reached.is_empty() && !raised {
        trip.obstacle
            .get_or_insert_with(|| anyhow!("no window here is known to show it; set focus_command to raise one"));
    }
    trip.reached.splice(..0, selected.then(|| format!("its pane on {host}")));
    Ok(trip)
}
