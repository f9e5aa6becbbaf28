//! What a board should show: the `View` in the protocol's words, cut down to what that board can hold.

use crate::{
    base::{text::Text, time::Millis},
    device::protocol::{self, Activity, Clocks, Event, Feature, Session, Version},
    model::view::{EventView, SessionView, View},
};
use std::{
    cmp::Reverse,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

/// Twice a session's usual id, which leaves room for a host's name.
const LONGEST_ID: usize = 72;

/// A board that claims to hold more sessions than this is sent no more.
const MOST_TILES: usize = 64;

/// An activity whose clocks are fixed points, so that two compare equal until the board needs telling again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    pub activity: Activity,
    /// `None` for the original firmware, which keeps its own.
    timing: Option<Timing>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Timing {
    state_since: Millis,
    worked_ms: u64,
    working_since: Option<Millis>,
}

impl Light {
    pub fn of(session: &SessionView, version: &Version) -> Self {
        let mut activity = Activity {
            state: Some(session.state.on_board()),
            subagents: Some(count(session.subagents)),
            tool: Some(session.shell_running),
            ..Activity::default()
        };
        if !version.has(Feature::Overall) {
            // That firmware can't mark a session as out of reach, and its last state may be untrue by now.
            activity.state = activity.state.filter(|_| !session.lost).or(Some(protocol::State::Off));
            return Self { activity, timing: None };
        }
        let SessionView { needs_you, unseen, lost, state_since, worked_ms, working_since, .. } = *session;
        Self {
            activity: Activity { needs_you: Some(needs_you), unseen, lost, ..activity },
            timing: Some(Timing { state_since, worked_ms, working_since }),
        }
    }

    /// The most urgent session's, with the subagents of all and the tools of those in the same state.
    pub fn overall(view: &View, version: &Version) -> Self {
        let off = Activity { state: Some(protocol::State::Off), ..Activity::default() };
        let first = view.lit();
        let mut light = first.map_or(Self { activity: off, timing: None }, |first| Self::of(first, version));
        let runs_tool =
            |session: &SessionView| session.shell_running && Some(session.state.on_board()) == light.activity.state;
        light.activity.tool = Some(reachable(view).any(runs_tool));
        light.activity.subagents = Some(count(reachable(view).map(|session| session.subagents).sum()));
        light
    }

    /// Whether the two differ in what is seen from across the room.
    pub fn looks_unlike(&self, other: &Self) -> bool {
        let looks = |Self { activity, timing }: &Self| {
            (activity.state, activity.needs_you, activity.lost, timing.map(|timing| timing.state_since))
        };
        looks(self) != looks(other)
    }

    /// With its clocks read.
    pub fn at(&self, now: Millis) -> Activity {
        let seconds = |since: Millis, more_ms: u64| {
            count((now.since(since).as_millis() as u64).saturating_add(more_ms) as usize / 1000)
        };
        let clocks = self.timing.map(|timing| Clocks {
            seconds_in_state: seconds(timing.state_since, 0),
            seconds_of_work: seconds(timing.working_since.unwrap_or(now), timing.worked_ms),
        });
        Activity { clocks, ..self.activity }
    }
}

/// One for each session within reach, most urgent first.
pub fn states(view: &View) -> impl Iterator<Item = protocol::State> {
    reachable(view).map(|session| session.state.on_board())
}

/// The sessions that get a tile, most urgent first. One that `has_tile` keeps it until a session that matters more is
/// left without.
pub fn chosen<'a>(view: &'a View, version: &Version, has_tile: impl Fn(&str) -> bool) -> Vec<&'a SessionView> {
    let importance = |session: &SessionView| session.attention().coarse();
    let capacity = version.capacity().min(MOST_TILES);
    // The view is in order of urgency, so nothing that matters less than the last of these can be chosen.
    let least = view.iter().take(capacity).map(importance).min();
    let contenders = view.iter().take_while(|session| least.is_some_and(|least| importance(session) >= least));
    let mut chosen: Vec<_> = contenders.enumerate().collect();
    if chosen.len() > capacity {
        chosen.sort_by_cached_key(|(_, session)| Reverse((importance(session), has_tile(&session.key))));
        chosen.truncate(capacity);
        chosen.sort_unstable_by_key(|(place, _)| *place);
    }
    chosen.into_iter().map(|(_, session)| session).collect()
}

/// What a board calls a session: its key, unless a line could not carry that unchanged.
pub fn tile_id(key: &str) -> Text {
    if (1..=LONGEST_ID).contains(&key.len()) && key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return key.into();
    }
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(key)).into()
}

/// A session's tile, but for its [`Light`].
pub fn caption(session: &SessionView, version: &Version) -> Session {
    let caption = Session {
        id: tile_id(&session.key),
        project: session.project.clone(),
        root: Text::new(&session.root),
        ..Session::default()
    };
    if version.has(Feature::Overall) {
        let (label, detail, host) = (session.label.clone(), session.detail.clone(), session.host.clone());
        let dialog = if session.state.on_board() == protocol::State::WaitingUser { session.state_label() } else { "" };
        Session { label, detail, host: host.unwrap_or_default(), dialog: dialog.into(), ..caption }
    } else {
        Session { label: session.title(), ..caption }
    }
}

/// The view has the payload of only the newest event, which is also all that an inspector shows.
pub fn event(session: &SessionView, event: &EventView) -> Event {
    let known = [("summary", &*event.summary), ("project", &session.project), ("project_root", &session.root)];
    let known = known.into_iter().filter(|(_, value)| !value.is_empty()).map(|(key, value)| (key.into(), value.into()));
    let is_newest = session.events.first().is_some_and(|newest| newest.number == event.number);
    let payload = session.fields.iter().filter(|_| is_newest).cloned();
    Event { name: event.name.clone(), session_id: tile_id(&session.key), fields: known.chain(payload).collect() }
}

fn reachable(view: &View) -> impl Iterator<Item = &SessionView> {
    view.iter().filter(|session| !session.lost)
}

pub fn count(number: usize) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}
