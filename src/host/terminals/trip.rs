//! Goes to a process from the inside out: the multiplexer's pane, the terminal's tab, and then the window.

use super::{Occupant, Shown, Terminal, named, occupant::Answers, windows::Candidates};
use crate::{
    host::os::{desktop_env::DesktopEnv, tty},
    model::view::SessionView,
};
use anyhow::{Context, anyhow};

/// Multiplexers that show each other could make a loop.
pub(super) const MOST_LAYERS: usize = 5;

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
    /// Its window was found and is still not in front, so the jump has failed whatever was selected inside it.
    pub is_behind: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Errand {
    Go,
    SelectPanes,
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
pub fn select_pane(session: &SessionView) -> Trip {
    to_session(session, Errand::SelectPanes)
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

impl Trip {
    fn from(mut occupant: Occupant, errand: Errand) -> Self {
        let mut trip = Self::default();
        for _ in 0..MOST_LAYERS {
            let holder = occupant.holder().map(|holder| holder.terminal);
            let Some(terminal) = holder.filter(|it| errand != Errand::SelectPanes || it.is_seen_from_afar(&occupant))
            else {
                break;
            };
            match trip.enter(terminal, &occupant, errand) {
                Some(Shown::ByClients(clients)) if !clients.is_empty() => occupant = occupant.client(clients[0]),
                Some(Shown::ByClients(_)) => return trip,
                // A pane that nobody shows is in no window, though its server may have been started in one.
                None if terminal.as_multiplexer().is_some_and(|it| it.has_clients()) => {
                    trip.obstacle.take_if(|_| !trip.reached.is_empty());
                    return trip;
                }
                shown => {
                    trip.in_own_window = matches!(shown, Some(Shown::InOwnWindow));
                    break;
                }
            }
        }
        trip.viewer = occupant.pid();
        if errand != Errand::SelectPanes {
            trip.ids.extend(occupant.pid().and_then(tty::name).map(|name| ("MONITOR_TTY", name)));
            match trip.raise(&occupant, errand) {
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
    fn raise(&mut self, occupant: &Occupant, errand: Errand) -> anyhow::Result<()> {
        let Some(candidates) = Candidates::of(occupant)? else { return Ok(()) };
        // There was no tab to select.
        self.obstacle.take_if(|_| candidates.has_no_tabs());
        if self.in_own_window && candidates.certain().is_none() {
            return Ok(());
        }
        if errand == Errand::Go {
            let raised = candidates.find().and_then(|window| {
                self.ids.extend(window.x11_id.map(|id| ("WINDOWID", id.to_string())));
                self.ids.push(("MONITOR_WINDOW_ID", window.id.clone()));
                candidates.raise(&window)
            });
            self.is_behind = raised.is_err() && !self.in_own_window && !candidates.may_have_focus();
            raised?;
        }
        self.reached.push("its window".into());
        Ok(())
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
