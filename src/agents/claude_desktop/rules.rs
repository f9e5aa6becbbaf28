//! Makes one session of the notifications. Time is an argument.

use crate::{
    base::{text::Text, time::Millis},
    model::{
        input::Input,
        remote::{
            Batch, News,
            streamed::{About, StreamedSession},
        },
        secrets::display,
        state::State,
        view::EventView,
    },
};
use alloc::{format, string::String, sync::Arc, vec::Vec};
use core::time::Duration;

pub const SESSION: &str = "claude-desktop";
const NAME: &str = "Claude Desktop";
const EVENT: &str = "DesktopNotification";

/// At the first look, older notifications count as already seen.
const RECENT: Duration = Duration::from_mins(5);

/// With its window in front for this long, the user is looking at it and not passing through.
const GLANCE: Duration = Duration::from_secs(3);

/// As many as an inspector lists.
const KEPT_EVENTS: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub struct Rules {
    /// A notification with one of these in it, in any case, needs you.
    pub phrases: Vec<String>,
    /// How long it does.
    pub wait: Duration,
    /// How long the session stays once nothing needs you.
    pub linger: Duration,
}

impl Default for Rules {
    fn default() -> Self {
        let phrases =
            ["approv", "permission", "need your", "needs your", "waiting for you", "input needed", "requires your"];
        Self {
            phrases: phrases.map(String::from).into(),
            wait: Duration::from_mins(30),
            linger: Duration::from_mins(10),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Look {
    /// All that the system still lists, oldest first. `None` if the list could not be read just now.
    pub toasts: Option<Vec<Toast>>,
    /// Why not, unless it will pass by itself.
    pub problem: Option<Text>,
    /// Claude Desktop's window is the one in front.
    pub in_front: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Toast {
    pub id: i64,
    pub arrived: Millis,
    pub title: Text,
    pub body: Text,
}

#[derive(Clone, Debug, Default)]
pub struct Desktop {
    /// The time of the latest look.
    now: Millis,
    /// What the latest look listed. `None` before the first.
    listed: Option<Vec<Toast>>,
    /// Those that need you, each with when it came by our clock.
    pending: Vec<(Millis, Toast)>,
    in_front_since: Option<Millis>,
    session: Option<StreamedSession>,
}

impl Desktop {
    /// Returns what the monitor is to be told, if the session has changed.
    pub fn take(&mut self, look: &Look, now: Millis, rules: &Rules) -> Option<Input> {
        let before = self.sessions();
        self.set_back(self.now.since(now));
        self.now = now;
        self.in_front_since = look.in_front.then(|| self.in_front_since.unwrap_or(now));
        if let Some(toasts) = &look.toasts {
            let before = self.listed.replace(toasts.clone());
            self.pending.retain(|(_, toast)| toasts.contains(toast));
            let is_new = |toast: &&Toast| match &before {
                Some(before) => !before.contains(toast) && now.since(toast.arrived) < rules.wait.max(RECENT),
                None => now.since(toast.arrived) <= RECENT,
            };
            toasts.iter().filter(is_new).for_each(|toast| self.add(toast, toast.arrived.min(now), rules));
        }
        self.advance(now, rules);
        let sessions = self.sessions().filter(|sessions| before.as_ref() != Some(sessions))?;
        Some(Input::Remote {
            host: None,
            news: News::Batch(Batch { now, snapshot: true, sessions, ..Batch::default() }),
        })
    }

    /// Brings the session up to `now`.
    fn advance(&mut self, now: Millis, rules: &Rules) {
        let looking = self.in_front_since.is_some_and(|since| since + GLANCE <= now);
        let last_expiry = self.pending.iter().map(|(at, _)| *at + rules.wait).max();
        self.pending.retain(|(at, _)| !looking && now < *at + rules.wait);
        let Some(StreamedSession { state, about, .. }) = &mut self.session else { return };
        match (self.pending.first(), self.pending.last()) {
            (Some((oldest_at, _)), Some((_, newest))) => {
                if *state != State::WaitingPermission {
                    (*state, about.state_since) = (State::WaitingPermission, *oldest_at);
                }
                about.detail = detail(newest);
            }
            _ if *state == State::WaitingPermission => {
                (*state, about.state_since) = (State::WaitingInput, last_expiry.map_or(now, |at| at.min(now)));
            }
            _ => {}
        }
        about.needs_you = state.needs_you();
        about.unseen &= !looking && !about.needs_you;
        if self.leaves_at(rules).is_some_and(|leaves_at| leaves_at <= now) {
            self.session = None;
        }
    }

    /// The session, if there is one. `None` until the notifications have been read once.
    fn sessions(&self) -> Option<Vec<StreamedSession>> {
        self.listed.as_ref().map(|_| self.session.iter().cloned().collect())
    }

    fn set_back(&mut self, by: Duration) {
        let about = self.session.iter_mut().map(|session| &mut session.about);
        let about = about.flat_map(|about| [&mut about.state_since, &mut about.created_at, &mut about.updated_at]);
        let instants = self.pending.iter_mut().map(|(at, _)| at).chain(&mut self.in_front_since).chain(about);
        instants.for_each(|instant| *instant = *instant - by);
    }

    fn leaves_at(&self, rules: &Rules) -> Option<Millis> {
        let idle = self.session.as_ref().filter(|session| session.state == State::WaitingInput)?;
        Some(idle.about.state_since.max(idle.about.updated_at) + rules.linger)
    }

    fn add(&mut self, toast: &Toast, at: Millis, rules: &Rules) {
        let text = format!("{} {}", toast.title, toast.body).to_lowercase();
        let needs_you = rules.phrases.iter().any(|phrase| !phrase.is_empty() && text.contains(&phrase.to_lowercase()));
        if needs_you {
            self.pending.push((at, toast.clone()));
        }
        let StreamedSession { state, about, .. } = self.session.get_or_insert_with(|| StreamedSession {
            id: SESSION.into(),
            state: State::WaitingInput,
            about: About { project: NAME.into(), created_at: at, state_since: at, ..About::default() },
        });
        if *state == State::WaitingInput && !needs_you {
            (about.state_since, about.unseen) = (at, true);
        }
        (about.detail, about.updated_at) = (detail(toast), at);
        let number = about.events.first().map_or(1, |newest| newest.number + 1);
        let event = EventView { number, at, name: EVENT.into(), summary: "Notification/desktop".into() };
        about.events.truncate(KEPT_EVENTS - 1);
        about.events.insert(0, Arc::new(event));
        let state = if needs_you { State::WaitingPermission } else { State::WaitingInput };
        let fields = [
            ("hook_event_name", EVENT),
            ("session_id", SESSION),
            ("title", &toast.title),
            ("body", &toast.body),
            ("state", state.name()),
            ("app", NAME),
        ];
        about.fields = fields.map(|(name, value)| (name.into(), display(value))).into();
    }
}

fn detail(toast: &Toast) -> Text {
    if toast.body.is_empty() { display(&toast.title) } else { display(&format!("{}: {}", toast.title, toast.body)) }
}
