//! What a board should show: the `View` in the protocol's words, cut down to what that board can hold.

use crate::{
    base::{text::Text, time::Millis},
    device::{
        icon,
        protocol::{self, Activity, Clocks, Event, Feature, Head, LINE_BREAK, Part, Session, Span, Version},
    },
    model::{
        remark::{FULL_CONTEXT, Remark},
        state::State,
        view::{Attention, EventView, SessionView, View},
    },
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
    remark: Option<Remark>,
}

/// A session that has a tile.
#[derive(Clone, Copy)]
pub struct Chosen<'a> {
    pub session: &'a SessionView,
    /// In the queue, from 1.
    place: Option<u32>,
    /// The view holds more than one agent.
    names_agent: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Timing {
    state_since: Millis,
    worked_ms: u64,
    working_since: Option<Millis>,
}

impl Light {
    pub fn of(Chosen { session, place, .. }: Chosen, version: &Version) -> Self {
        let light = Self::plain(session, version);
        if !version.has(Feature::Queue) {
            return light;
        }
        let (state, snoozed) = (Some(session.state.on_board()), session.attention() == Attention::Snoozed);
        let activity =
            Activity { state, snoozed, place, unseen: session.unseen, watched: session.watched, ..light.activity };
        Self { activity, remark: session.remark(), ..light }
    }

    /// As a board shows it that knows nothing of the queue.
    fn plain(session: &SessionView, version: &Version) -> Self {
        let mut activity = Activity {
            state: Some(plain_state(session)),
            subagents: Some(count(session.subagents)),
            tool: Some(session.shell_running),
            ..Activity::default()
        };
        if !version.has(Feature::Overall) {
            // That firmware can't mark a session as out of reach, and its last state may be untrue by now.
            activity.state = activity.state.filter(|_| !session.lost).or(Some(protocol::State::Off));
            return Self { activity, timing: None, remark: None };
        }
        let SessionView { needs_you, lost, state_since, worked_ms, working_since, .. } = *session;
        // Such a board makes whatever is unseen green.
        let unseen = session.unseen && session.state == State::WaitingInput && session.snoozed_until.is_none();
        Self {
            activity: Activity { needs_you: Some(needs_you), unseen, lost, ..activity },
            timing: Some(Timing { state_since, worked_ms, working_since }),
            remark: None,
        }
    }

    /// The view's light, with the subagents of all sessions and the tools of those in the same state.
    pub fn overall(view: &View, version: &Version) -> Self {
        let unlit = || {
            let state = Some(view.overall_state().map_or(protocol::State::Off, State::on_board));
            Self { activity: Activity { state, ..Activity::default() }, timing: None, remark: None }
        };
        let mut light = view.lit().map_or_else(unlit, |lit| Self::plain(lit, version));
        let runs_tool =
            |session: &SessionView| session.shell_running && Some(session.state.on_board()) == light.activity.state;
        light.activity.tool = Some(reachable(view).any(runs_tool));
        light.activity.subagents = Some(count(reachable(view).map(|session| session.subagents).sum()));
        light
    }

    /// Whether the two differ in what is seen from across the room.
    pub fn looks_unlike(&self, other: &Self) -> bool {
        let looks = |Self { activity, timing, .. }: &Self| {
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

    /// With its clock read.
    pub fn remark_at(&self, now: Millis) -> Option<protocol::Remark> {
        let remark = self.remark?;
        let seconds = |from: Millis, to: Millis| count(to.since(from).as_secs() as usize);
        let span = match remark.until {
            Some(_) => Span::Left(seconds(now, remark.at)),
            None => Span::Since(seconds(remark.at, now)),
        };
        Some(protocol::Remark { words: remark.words.into(), span, delay: seconds(now, remark.from) })
    }
}

/// The head of the queue, for a board that has no tiles to show it with.
pub fn head(view: &View, version: &Version) -> Option<Head> {
    let is_wanted = version.has(Feature::Queue) && !version.has(Feature::Sessions);
    let head = is_wanted.then(|| view.queue().next())??;
    // The lamp shows what is going on while nothing needs you, so the name says what it stands for.
    let mark = match head.state {
        state if view.overall_state() == Some(state) => "",
        State::Error => "× ",
        _ => "✓ ",
    };
    let name = |session: &SessionView| format!("{mark}{}", session.title());
    Some(Head { name: icon::name::fit(&name(head), view.iter().map(name)), state: head.state.on_board() })
}

/// One for each session within reach, most urgent first.
pub fn states(view: &View) -> impl Iterator<Item = protocol::State> {
    reachable(view).map(plain_state)
}

/// Where a snooze can't be shown, the session must still not look as if it called.
fn plain_state(session: &SessionView) -> protocol::State {
    if session.attention() == Attention::Snoozed { protocol::State::Idle } else { session.state.on_board() }
}

/// The sessions that get a tile: the queue, and then the most urgent of the others. One of those that `has_tile` keeps
/// it until a session that matters more is left without. Jobs get tiles only while there is nothing else to show.
pub fn chosen<'a>(view: &'a View, version: &Version, has_tile: impl Fn(&str) -> bool) -> Vec<Chosen<'a>> {
    let capacity = version.capacity().min(MOST_TILES);
    let queue: Vec<_> = view.queue().take(capacity).collect();
    let room = capacity - queue.len();
    let only_jobs = view.iter().all(|session| session.job);
    let is_queued = |session: &SessionView| queue.iter().any(|queued| std::ptr::eq(*queued, session));
    let others = view.iter().filter(|session| (only_jobs || !session.job) && !is_queued(session));
    let importance = |session: &SessionView| session.attention().coarse();
    // The view is in order of urgency, so nothing that matters less than the last of these can be chosen.
    let least = others.clone().take(room).map(importance).min();
    let contenders = others.take_while(|session| least.is_some_and(|least| importance(session) >= least));
    let mut others: Vec<_> = contenders.enumerate().collect();
    if others.len() > room {
        others.sort_by_cached_key(|(_, session)| Reverse((importance(session), has_tile(&session.key))));
        others.truncate(room);
        others.sort_unstable_by_key(|(index, _)| *index);
    }
    let names_agent = view.has_several_agents();
    let queue = queue.iter().zip(1..).map(|(session, place)| Chosen { session, place: Some(place), names_agent });
    queue.chain(others.into_iter().map(|(_, session)| Chosen { session, place: None, names_agent })).collect()
}

/// How many jobs have no tile.
pub fn jobs_left_out(view: &View, chosen: &[Chosen]) -> u32 {
    count(view.iter().filter(|session| session.job).count() - chosen.iter().filter(|one| one.session.job).count())
}

/// What a board calls a session: its key, unless a line could not carry that unchanged.
pub fn tile_id(key: &str) -> Text {
    if (1..=LONGEST_ID).contains(&key.len()) && key.bytes().all(|byte| byte.is_ascii_graphic()) {
        return key.into();
    }
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(key)).into()
}

/// A session's tile, but for its [`Light`].
pub fn caption(Chosen { session, names_agent, .. }: Chosen, version: &Version) -> Session {
    let caption = Session {
        id: tile_id(&session.key),
        project: session.project.clone(),
        root: Text::new(&session.root),
        ..Session::default()
    };
    if !version.has(Feature::Overall) {
        return Session { label: session.title(), ..caption };
    }
    let dialog = match session.state.on_board() {
        _ if session.suspended => "suspended",
        protocol::State::WaitingUser => session.state_label(),
        _ => "",
    };
    let (label, host) = (session.label.clone(), session.host.clone().unwrap_or_default());
    let caption = Session { label, host, dialog: dialog.into(), ..caption };
    if !version.has(Feature::Queue) {
        // That firmware's font has no return sign.
        return Session { detail: session.detail.replace(LINE_BREAK, "¶").into(), ..caption };
    }
    let tag = [names_agent.then_some(&*session.agent), session.job.then_some(Attention::Job.words(1))];
    Session {
        detail: session.detail.clone(),
        task: session.task.clone().unwrap_or_default(),
        number: session.number,
        tag: tag.into_iter().flatten().collect::<Vec<_>>().join(" ").into(),
        context: session
            .context_percent
            .filter(|percent| *percent > FULL_CONTEXT)
            .map(|percent| percent.round() as u32),
        ..caption
    }
}

/// One of the long texts of a session's page.
pub fn story(session: &SessionView, part: Part) -> &str {
    match part {
        Part::Prompt => &session.last_prompt,
        Part::Detail => &session.full_detail,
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
