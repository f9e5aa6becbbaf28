//! Goes to a process from the inside out: the multiplexer's pane, the terminal's tab, and then the window.

use super::{Occupant, Shown, Terminal, User, Which, mark::Mark, named, occupant::Answers, windows::Candidates};
use crate::{
    host::os::{desktop_env::DesktopEnv, tty},
    model::view::SessionView,
};
use anyhow::{Context, anyhow};

/// How far a jump got.
#[derive(Default)]
pub struct Trip {
    /// What was brought to the front, such as `its pane in tmux` and `its window`. With none, the jump has failed.
    pub reached: Vec<String>,
    /// Why it got no further, and what would mend that. `None` if nothing further was found to hold the process.
    pub obstacle: Option<anyhow::Error>,
    /// The ids of the terminals on the way, as variables for `focus_command`.
    pub ids: Vec<(&'static str, String)>,
    /// The desktop of the outermost process: the session's own, or its multiplexer's client.
    pub desktop: Option<DesktopEnv>,
    /// That process.
    pub viewer: Option<u32>,
    /// Its terminal raises its own window.
    pub in_own_window: bool,
    /// Its window, its tab or an outer pane stays out of sight, so the jump has failed whatever was selected inside.
    pub is_behind: bool,
    /// The client that has its pane is not the one that was used last.
    pub has_later_client: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Errand {
    Go,
    SelectPanes(User),
    Look,
}

/// Brings a local session to the front, as far as can be done.
pub fn go_to(session: &SessionView) -> Trip {
    to_session(session, Errand::Go)
}

/// Brings to the front the pane, tab and window that hold a local process, such as an `ssh`.
pub fn go_to_process(pid: u32) -> Trip {
    Trip::from(Occupant::of_process(Some(pid), &Answers::default()), Errand::Go)
}

/// Selects only a local session's pane, for a user who is on another machine. [`Trip::viewer`] is in their login.
/// `in_latest` brings it to the login that was used last, even if another has it.
pub fn select_pane(session: &SessionView, in_latest: bool) -> Trip {
    to_session(session, Errand::SelectPanes(if in_latest { User::AtLatestLogin } else { User::Afar }))
}

/// How far [`go_to`] would get. Nothing is changed.
pub fn reach(session: &SessionView) -> Trip {
    to_session(session, Errand::Look)
}

fn to_session(session: &SessionView, errand: Errand) -> Trip {
    let Some(occupant) = Occupant::of_session(session, &Answers::default()) else { return Trip::default() };
    let mut trip = Trip::from(occupant, errand);
    if trip.reached.is_empty() && trip.obstacle.is_none() {
        trip.obstacle = session.pane.as_ref().and_then(|pane| named(&pane.terminal).err());
    }
    trip
}

/// Whether a jump could bring a multiplexer's client before somebody at this machine's desktop.
pub(super) fn is_at_desk(client: &Occupant) -> bool {
    let terminal = client.holder().map(|holder| holder.terminal);
    match terminal.filter(|it| has_clients(*it)).map(|it| it.look(client).map(|found| found.shown)) {
        Some(Ok(Shown::ByClients(outer))) => outer.into_iter().any(|pid| is_at_desk(&client.client(pid))),
        Some(_) => false,
        None => (terminal.is_some() && !client.is_login()) || matches!(Candidates::of(client), Ok(Some(_))),
    }
}

fn has_clients(terminal: &dyn Terminal) -> bool {
    terminal.as_multiplexer().is_some_and(|it| it.has_clients())
}

impl Trip {
    fn from(mut occupant: Occupant, errand: Errand) -> Self {
        occupant.user = if let Errand::SelectPanes(user) = errand { user } else { User::Here };
        let (mut trip, is_local) = (Self::default(), occupant.user == User::Here);
        // The window that has its tab, once that is selected.
        let mut selected = None;
        while let Some(terminal) =
            occupant.holder().map(|holder| holder.terminal).filter(|it| is_local || it.is_seen_from_afar(&occupant))
        {
            selected = match trip.enter(terminal, &occupant, errand) {
                Some(Shown::ByClients(clients)) => {
                    let Some(&client) = clients.first() else { return trip };
                    trip.has_later_client |= clients.len() > 1;
                    occupant = occupant.client(client);
                    continue;
                }
                // A pane that nobody shows is in no window, though its server may have been started in one.
                None if has_clients(terminal) => return Self { is_behind: true, ..trip },
                None => None,
                Some(Shown::InWindow(which)) => Some(which),
                Some(Shown::InOwnWindow) => {
                    trip.in_own_window = true;
                    Some(Which::Named)
                }
            };
            break;
        }
        trip.viewer = occupant.pid();
        if is_local {
            trip.ids.extend(occupant.pid().and_then(tty::name).map(|name| ("MONITOR_TTY", name)));
            match trip.raise(&occupant, selected.as_ref(), errand) {
                Err(why) if !trip.in_own_window => trip.obstacle = trip.obstacle.or(Some(why)),
                _ => {}
            }
            trip.desktop = Some(occupant.desktop().clone());
        }
        trip
    }

    /// Selects the pane or tab. `None` if that fails.
    fn enter(&mut self, terminal: &dyn Terminal, occupant: &Occupant, errand: Errand) -> Option<Shown> {
        let is_new = |name: &&&str| self.ids.iter().all(|(known, _)| known != *name);
        let ids = terminal.ids().iter().filter(is_new).filter_map(|&name| Some((name, occupant.get(name)?.into())));
        let ids: Vec<_> = ids.chain([("MONITOR_TERMINAL", terminal.title().into())]).collect();
        self.ids.extend(ids);
        let place = format!("its {} in {}", terminal.part(), terminal.title());
        let shown = match errand {
            Errand::Look => terminal.look(occupant).map(|found| found.shown),
            _ => terminal.select(occupant),
        };
        let shown = shown.with_context(|| format!("can't select {place}")).map_err(|why| self.obstacle = Some(why));
        self.reached.extend(shown.is_ok().then_some(place));
        shown.ok()
    }

    /// A window that its terminal has raised is raised again if it is known, as Wayland may only have marked it.
    fn raise(&mut self, occupant: &Occupant, selected: Option<&Which>, errand: Errand) -> anyhow::Result<()> {
        let Some(candidates) = Candidates::told(occupant, selected.unwrap_or(&Which::Named))? else { return Ok(()) };
        if self.in_own_window && candidates.certain().is_none() {
            return Ok(());
        }
        let (has_tabs, has_failed) = (selected.is_none() && candidates.has_tabs(), self.obstacle.is_some());
        // The terminals that andon knows show the front tab's title. In any other, a missing mark proves nothing.
        let may_be_hidden = has_tabs && has_failed;
        // A terminal that has failed to answer may also have moved the tab to another window.
        let needs_mark =
            candidates.certain().is_none() || may_be_hidden || (has_failed && candidates.windows.len() > 1);
        // There was no tab to select.
        self.obstacle.take_if(|_| candidates.has_no_tabs());
        let check_mark = || Mark::check(occupant).with_context(|| candidates.doubt());
        if errand == Errand::Look {
            if candidates.certain().is_none() || may_be_hidden {
                check_mark()?;
            }
        } else {
            let (window, doubt) = match needs_mark.then(|| candidates.marked()) {
                Some(Ok(marked)) => {
                    // Its tab was in front already.
                    self.obstacle = None;
                    (Some(marked), None)
                }
                unmarked => (candidates.certain().cloned(), unmarked.and_then(Result::err)),
            };
            let doubt = doubt.filter(|_| may_be_hidden || window.is_none());
            let raised = window.map_or(Ok(()), |window| {
                self.ids.extend(window.x11_id.map(|id| ("WINDOWID", id.to_string())));
                self.ids.push(("MONITOR_WINDOW_ID", window.id.clone()));
                candidates.raise(&window)
            });
            let is_hidden = may_be_hidden && doubt.is_some();
            let raised = doubt.map_or(raised, Err);
            self.is_behind = is_hidden || (raised.is_err() && !self.in_own_window && !candidates.may_have_focus());
            raised?;
        }
        self.reached.push("its window".into());
        match errand {
            _ if !has_tabs || needs_mark => Ok(()),
            Errand::Look => check_mark(),
            _ => candidates.marked().map(drop),
        }
    }

    /// What the user should be told of a jump that got at least part of the way, or else why it failed.
    pub fn outcome(self, session: &SessionView) -> anyhow::Result<Option<String>> {
        let title = session.title();
        match (self.reached.is_empty() || self.is_behind, self.obstacle) {
            (false, obstacle) => Ok(obstacle.map(|why| format!("{title} may not be in front: {why:#}"))),
            (true, Some(why)) => Err(why.context(format!("{title} stays unseen"))),
            (true, None) => Err(match &session.unplaced {
                Some(why) => anyhow!("{title} {why}. It stays unseen"),
                None => anyhow!("{title} is not in tmux or a window that andon can find, {ADVICE}"),
            }),
        }
    }
}

const ADVICE: &str = "so it stays unseen; set focus_command to go to it";
