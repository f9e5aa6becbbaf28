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
        pane::Pane,
        view::{SessionView, View},
    },
};
use anyhow::{Context, anyhow, ensure};
use std::{
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

/// Raising a window is quick; this leaves room for an `ssh`.
const FOCUS_COMMAND_TIMEOUT: Duration = Duration::from_secs(10);

/// Longer than the daemon waits for another machine.
const REMOTE_TIMEOUT: Duration = Duration::from_secs(6);

/// After this long, `next` tries no further session in place of one that it could not reach. It leaves time to wait for
/// one terminal or machine that does not answer.
const PASSING_OVER_TIMEOUT: Duration = Duration::from_secs(5);

/// `next` can do without knowing what is in front, so it hardly waits to be told.
const LOOK_TIMEOUT: Duration = Duration::from_millis(500);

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
    let here = users_session(view, terminals::users_pane);
    let (seen, remark) = show_next(paths, view.clone(), here, config.focus_command.as_deref())?;
    seen.iter().try_for_each(|key| mark_seen(paths, key))?;
    Ok(remark)
}

/// From the dashboard or a board. With no key, goes where `andon next` would.
pub async fn from_daemon(daemon: &Handle, key: Option<&str>) -> anyhow::Result<()> {
    let (view, key) = (daemon.view().await?, key.map(String::from));
    let (paths, focus_command) = (daemon.paths.clone(), daemon.config.borrow().focus_command.clone());
    let go = move || match key {
        Some(key) => {
            let session = view.session(&key).context("there is no such session any more")?;
            show(&paths, session, focus_command.as_deref()).map(|remark| (vec![key], remark))
        }
        None => show_next(&paths, view.clone(), users_session(&view, || None), focus_command.as_deref()),
    };
    let (seen, remark) = tokio::task::spawn_blocking(go).await??;
    remark.into_iter().for_each(|remark| log::line(format_args!("{remark}")));
    for key in seen {
        daemon.send(Input::Seen(key)).await?;
    }
    Ok(())
}

fn mark_seen(paths: &Paths, key: &str) -> anyhow::Result<()> {
    match client::tell(paths, Input::Seen(key.into())) {
        Ok(()) | Err(client::Failure::Uninstalled) => Ok(()),
        Err(failure) => Err(failure.into()),
    }
}

/// The key of the queued session that the user is at: by the pane that they asked from, or else by what is in front.
/// That takes time, so it is asked only about the one that they would be taken to.
fn users_session(view: &View, users_pane: impl FnOnce() -> Option<Pane>) -> Option<&str> {
    view.queue().nth(1)?;
    if let Some(own) = users_pane() {
        let is_in_it = |session: &&SessionView| session.pane.as_ref().is_some_and(|it| terminals::is_same(it, &own));
        return view.queue().filter(|session| session.host.is_none()).find(is_in_it).map(|session| &*session.key);
    }
    let first = view.next(clock::now(), None)?;
    let ((answer, answered), session) = (mpsc::channel(), first.clone());
    thread::Builder::new().spawn(move || answer.send(terminals::in_front([&session]))).ok()?;
    answered.recv_timeout(LOOK_TIMEOUT).ok()?.contains(&first.key).then_some(&first.key)
}

/// Shows the next session in the queue. One that can't be reached stays unseen, and would hold up the rest for ever, so
/// it is passed over; but a `focus_command` that fails is a fault to mend. Returns the keys of the sessions that the
/// user has now seen, and why the first choice was not, or not quite.
fn show_next(
    paths: &Paths,
    mut view: View,
    here: Option<&str>,
    focus_command: Option<&str>,
) -> anyhow::Result<(Vec<String>, Option<String>)> {
    let (began, mut failure) = (Instant::now(), None::<anyhow::Error>);
    while let Some(session) = view.next(clock::now(), here) {
        let key = session.key.clone();
        if failure.is_some()
            && (focus_command.is_some() || here == Some(&key) || began.elapsed() > PASSING_OVER_TIMEOUT)
        {
            break;
        }
        let asked_at = Instant::now();
        match show(paths, session, focus_command) {
            Ok(remark) => {
                // The session that they leave was in front of them.
                let seen = here.filter(|here| *here != key).map(String::from).into_iter().chain([key]).collect();
                return Ok((seen, failure.map(|why| format!("{why:#}")).or(remark)));
            }
            Err(why) => failure = failure.or(Some(why)),
        }
        // What has not answered for one session would not for the next.
        let silent = server_of(session).filter(|_| asked_at.elapsed() >= terminals::TIMEOUT);
        view.sessions.retain(|session| session.key != key && (silent.is_none() || server_of(session) != silent));
    }
    Err(failure.context("nothing needs you")?)
}

/// The other machine or the multiplexer that a jump to it asks first.
fn server_of(session: &SessionView) -> Option<(String, Option<String>)> {
    let machine = session.host.as_ref().map(|host| (host.to_string(), None));
    machine.or_else(|| session.pane.as_ref().map(terminals::server_of))
}

/// Brings the session to the front, and then lets `focus_command` do the rest, or all of it. Returns what the user
/// should be told of a jump that fell short.
fn show(paths: &Paths, session: &SessionView, focus_command: Option<&str>) -> anyhow::Result<Option<String>> {
    let trip = match &session.host {
        Some(host) => to_remote(paths, host, session, focus_command.is_some())
            .unwrap_or_else(|why| Trip { obstacle: Some(why), ..Trip::default() }),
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

/// Has the other machine select the pane, and then goes to the user's login that shows it. If that login is out of their
/// sight, as it is another machine's or has died, the pane is brought to the one that was used last instead.
fn to_remote(paths: &Paths, host: &Text, session: &SessionView, has_focus_command: bool) -> anyhow::Result<Trip> {
    ensure!(!session.lost, "{host} is out of reach");
    let go = |in_latest| {
        let request = request::GoFar { host: host.clone(), id: Text::new(&session.id), in_latest };
        let arrival: Arrival = client::ask_running(paths, &request, REMOTE_TIMEOUT)?;
        anyhow::Ok((arrival.holder.map(terminals::go_to_process).unwrap_or_default(), arrival))
    };
    let (mut trip, mut arrival) = go(false)?;
    // A window that andon has no way to raise may well be in sight, and `focus_command` may yet bring forward any.
    let is_hidden = !has_focus_command && (trip.is_behind || (trip.reached.is_empty() && trip.obstacle.is_none()));
    let is_in_no_terminal = trip.viewer.is_none();
    if (is_hidden || is_in_no_terminal) && !arrival.raised && arrival.has_later_login {
        let (later_trip, later) = go(true)?;
        if later.raised || later.holder.is_some() || !trip.is_behind {
            (trip, arrival) = (later_trip, later);
        }
    }
    if trip.reached.is_empty() && !arrival.raised {
        trip.obstacle
            .get_or_insert_with(|| anyhow!("no window here is known to show it; set focus_command to raise one"));
    }
    trip.reached.splice(..0, arrival.selected.then(|| format!("its pane on {host}")));
    Ok(trip)
}
