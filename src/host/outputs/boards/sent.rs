//! What a board was last told, and the lines that bring it up to date. At first nothing is known, so all is sent.
//!
//! Nothing is queued for a board that is short of room: what it missed is worked out again from the latest view.

use super::{
    outbox::{Full, Outbox, Priority},
    picture::{self, Chosen, Light},
    status::Told,
};
use crate::{
    base::time::Millis,
    device::protocol::{Command, Feature, Head, MAX_CODES, Pairs, Part, Session, State, Story, Usage, Version},
    model::{
        usage::UsageView,
        view::{EventView, View},
    },
};
use jiff::tz::TimeZone;
use std::{
    collections::BTreeMap,
    sync::Arc,
    time::{Duration, Instant},
};

/// The original firmware counts subagents a line at a time, and shows only whether there are any.
const MOST_SUBAGENTS: u32 = 99;

/// A board dates an event by its arrival, so of the older ones it is sent only each session's last.
const EVENT_LIFE: Duration = Duration::from_secs(5);

/// A board counts down by itself. Plan usage is sent again this often only to correct its clock and the reading's age.
const USAGE_LIFE: Duration = Duration::from_mins(5);

/// The wall clock dates what is shown; the steady one paces the lines.
#[derive(Clone, Copy, Debug)]
pub struct Now {
    pub wall: Millis,
    pub steady: Instant,
}

/// `None` in a field means that the board's value is not known.
#[derive(Default)]
pub struct Sent {
    version: Version,
    mute: Option<bool>,
    overall: Option<(Light, Option<Head>)>,
    state: Option<State>,
    subagents: Option<u32>,
    /// A Tab5 always reports its counter as 0, so after a restart it is first counted down to that.
    stops_owed: u32,
    tool: Option<bool>,
    codes: Option<Vec<State>>,
    /// By the session's key.
    tiles: Option<BTreeMap<String, Tile>>,
    more: u32,
    jobs: u32,
    usage: Option<SentUsage>,
    /// How many `event` lines have been sent.
    events: u64,
}

struct Tile {
    caption: Session,
    light: Light,
    newest_event: Option<Arc<EventView>>,
    /// The text of each of [`Part::ALL`].
    story: [Option<String>; 2],
}

struct SentUsage {
    source: Arc<UsageView>,
    /// The record as of a fixed moment, which changes only when its content does.
    content: Option<Usage>,
    at: Millis,
}

/// As much of what was sent as a board's `STATUS` can confirm. The protocol has no other acknowledgement.
#[derive(Default)]
pub struct Glance {
    state: Option<State>,
    tiles: Vec<State>,
    more: usize,
}

impl Glance {
    /// A key that the board leaves out tells nothing against it.
    pub fn fits(&self, status: &Pairs) -> bool {
        if self.tiles.is_empty() {
            return self.state.zip(status.get("state")).is_none_or(|(told, shown)| told.word() == shown);
        }
        let Some(shown) = status.get("sessions") else { return true };
        let was_told =
            |code: char| shown.matches(code).count() <= self.tiles.iter().filter(|state| state.code() == code).count();
        let unshown: usize = status.number("more").unwrap_or(0);
        shown.chars().all(was_told) && shown.len().saturating_add(unshown) == self.tiles.len() + self.more
    }
}

/// One pass over a board, which stops at the first line that does not fit.
struct Pass<'a> {
    outbox: &'a mut Outbox,
    now: Now,
}

impl Pass<'_> {
    fn send(&mut self, command: &Command, priority: Priority) -> Result<(), Full> {
        self.outbox.offer(command, priority, self.now.steady)
    }
}

impl Sent {
    pub fn version(&self) -> &Version {
        &self.version
    }

    /// Forgets what the board was told.
    pub fn restart(&mut self, version: Version) {
        let stops_owed =
            if version.has(Feature::Sessions) { self.stops_owed.max(self.subagents.unwrap_or(0)) } else { 0 };
        *self = Self { version, stops_owed: stops_owed.min(MOST_SUBAGENTS), events: self.events, ..Self::default() };
    }

    /// Queues what the board lacks, the most telling first.
    pub fn update(&mut self, view: &View, mute: bool, outbox: &mut Outbox, now: Now) -> Result<(), Full> {
        let pass = &mut Pass { outbox, now };
        if self.version.has(Feature::Mute) && self.mute != Some(mute) {
            self.send(Command::Mute(mute), pass)?;
        }
        self.update_overall(view, pass)?;
        if self.version.has(Feature::Sessions) {
            let has_tile = |key: &str| self.tiles.as_ref().is_some_and(|tiles| tiles.contains_key(key));
            let chosen = picture::chosen(view, &self.version, has_tile);
            self.update_tiles(&chosen, Priority::State, pass)?;
            let more = picture::count(view.sessions.len() - chosen.len());
            if self.version.has(Feature::More) && self.more != more {
                self.send(Command::More(more), pass)?;
            }
            let jobs = picture::jobs_left_out(view, &chosen);
            if self.version.has(Feature::Queue) && self.jobs != jobs {
                self.send(Command::Jobs(jobs), pass)?;
            }
            self.update_usage(&view.usage, pass)?;
            self.update_tiles(&chosen, Priority::Detail, pass)?;
            self.update_stories(&chosen, pass)?;
            self.update_events(&chosen, pass)?;
        }
        Ok(())
    }

    /// Follows what a line does to a board, whether it came from here or from the user.
    pub fn note(&mut self, command: &Command) {
        match *command {
            Command::State(state) => {
                if self.state.replace(state).is_some_and(|before| before != state) && state.ends_work() {
                    (self.subagents, self.tool) = (Some(0), Some(false));
                }
            }
            Command::SubagentStart => self.subagents = self.subagents.map(|count| count.saturating_add(1)),
            Command::SubagentStop => self.subagents = self.subagents.map(|count| count.saturating_sub(1)),
            Command::ToolStart | Command::ToolStop => self.tool = Some(*command == Command::ToolStart),
            Command::Overall(activity, _) => {
                (self.state, self.subagents, self.tool) = (activity.state, activity.subagents, activity.tool);
            }
            Command::Sessions(ref codes) => return self.codes = Some(codes.clone()),
            Command::SessionClear => return (self.tiles, self.more, self.jobs) = (Some(BTreeMap::new()), 0, 0),
            Command::Jobs(jobs) => return self.jobs = jobs,
            Command::More(more) => return self.more = more,
            Command::Mute(mute) => return self.mute = Some(mute),
            _ => return,
        }
        self.overall = None;
    }

    /// The counter of the original firmware outlasts a connection, so it is left alone until it has been read.
    pub fn learn_subagents(&mut self, count: u32) {
        self.subagents.get_or_insert(count.min(10 * MOST_SUBAGENTS));
    }

    pub fn glance(&self) -> Glance {
        // Until its tiles have been cleared, a Tab5 may report those of an earlier host.
        let state = self.state.filter(|_| self.tiles.is_some() || !self.version.has(Feature::Sessions));
        let tiles = self.tiles.iter().flat_map(BTreeMap::values).filter_map(|tile| tile.light.activity.state);
        Glance { state, tiles: tiles.collect(), more: self.more as usize }
    }

    pub fn told(&self, pinged_at: Option<Millis>) -> Told {
        Told {
            state: self.state.map(|state| state.word().into()),
            subagents: self.subagents.unwrap_or(0),
            codes: self.codes.as_ref().map(|codes| codes.iter().map(|state| state.code()).collect()),
            tool: self.tool.unwrap_or(false),
            events: self.events,
            pinged_at,
        }
    }

    fn send(&mut self, command: Command, pass: &mut Pass) -> Result<(), Full> {
        pass.send(&command, Priority::State)?;
        self.note(&command);
        Ok(())
    }

    fn update_overall(&mut self, view: &View, pass: &mut Pass) -> Result<(), Full> {
        let light = Light::overall(view, &self.version);
        if self.version.has(Feature::Overall) {
            let overall = (light, picture::head(view, &self.version));
            if self.overall.as_ref() != Some(&overall) {
                self.send(Command::Overall(light.at(pass.now.wall), overall.1.clone()), pass)?;
                self.overall = Some(overall);
            }
        } else {
            if let Some(state) = light.activity.state.filter(|state| self.state != Some(*state)) {
                self.send(Command::State(state), pass)?;
            }
            while self.stops_owed > 0 {
                pass.send(&Command::SubagentStop, Priority::State)?;
                self.stops_owed -= 1;
            }
            let wanted = light.activity.subagents.unwrap_or(0).min(MOST_SUBAGENTS);
            while let Some(count) = self.subagents.filter(|count| *count != wanted) {
                self.send(if count < wanted { Command::SubagentStart } else { Command::SubagentStop }, pass)?;
            }
        }
        let codes = picture::states(view).take(MAX_CODES).collect();
        if self.codes.as_ref() != Some(&codes) {
            self.send(Command::Sessions(codes), pass)?;
        }
        match light.activity.tool.filter(|tool| self.tool != Some(*tool)) {
            Some(tool) => self.send(if tool { Command::ToolStart } else { Command::ToolStop }, pass),
            None => Ok(()),
        }
    }

    /// At [`Priority::State`], sends only the tiles that come, go or change their looks.
    fn update_tiles(&mut self, chosen: &[Chosen], priority: Priority, pass: &mut Pass) -> Result<(), Full> {
        if self.tiles.is_none() {
            self.send(Command::SessionClear, pass)?;
        }
        let tiles = self.tiles.get_or_insert_default();
        // Those that go are ended first, so that a newcomer takes the place that was freed.
        while let Some(key) = tiles.keys().find(|key| chosen.iter().all(|one| one.session.key != **key)).cloned() {
            pass.send(&Command::SessionEnd(picture::tile_id(&key)), priority)?;
            tiles.remove(&key);
        }
        for &one in chosen {
            let (light, tile) = (Light::of(one, &self.version), tiles.get(&one.session.key));
            if matches!(priority, Priority::State) && tile.is_some_and(|tile| !tile.light.looks_unlike(&light)) {
                continue;
            }
            let caption = picture::caption(one, &self.version);
            if tile.is_none_or(|tile| (&tile.caption, tile.light) != (&caption, light)) {
                let (activity, remark) = (light.at(pass.now.wall), light.remark_at(pass.now.wall));
                pass.send(&Command::Session(Box::new(Session { activity, remark, ..caption.clone() })), priority)?;
                let before = tiles.remove(&one.session.key);
                let (newest_event, story) = before.map(|tile| (tile.newest_event, tile.story)).unwrap_or_default();
                tiles.insert(one.session.key.clone(), Tile { caption, light, newest_event, story });
            }
        }
        Ok(())
    }

    /// An empty text is sent too, since a story is what tells the board that this host acts on all its buttons.
    fn update_stories(&mut self, chosen: &[Chosen], pass: &mut Pass) -> Result<(), Full> {
        for Chosen { session, .. } in chosen.iter().filter(|_| self.version.has(Feature::Queue)) {
            let Some(tile) = self.tiles.as_mut().and_then(|tiles| tiles.get_mut(&session.key)) else { continue };
            for (part, sent) in Part::ALL.into_iter().zip(&mut tile.story) {
                let text = picture::story(session, part);
                if sent.as_deref() != Some(text) {
                    pass.send(&Command::Story(Story::new(tile.caption.id.clone(), part, text)), Priority::Detail)?;
                    *sent = Some(text.into());
                }
            }
        }
        Ok(())
    }

    /// Only for sessions with a tile, since an event for any other would make one.
    fn update_events(&mut self, chosen: &[Chosen], pass: &mut Pass) -> Result<(), Full> {
        for Chosen { session, .. } in chosen.iter().filter(|_| self.version.has(Feature::Events)) {
            let Some(tile) = self.tiles.as_mut().and_then(|tiles| tiles.get_mut(&session.key)) else { continue };
            let is_unsent = |event: &Arc<EventView>| tile.newest_event.as_ref() != Some(event);
            let is_fresh = |event: &EventView| pass.now.wall.since(event.at) < EVENT_LIFE;
            let owed = session.events.iter().enumerate();
            let owed = owed.take_while(|(age, event)| is_unsent(event) && (*age == 0 || is_fresh(event))).count();
            for event in session.events[..owed].iter().rev() {
                pass.send(&Command::Event(picture::event(session, event)), Priority::Detail)?;
                tile.newest_event = Some(event.clone());
                self.events += 1;
            }
        }
        Ok(())
    }

    fn update_usage(&mut self, usage: &Arc<UsageView>, pass: &mut Pass) -> Result<(), Full> {
        let now = pass.now.wall;
        let is_recent = |sent: &SentUsage| sent.content.is_none() || (sent.at <= now && now < sent.at + USAGE_LIFE);
        let recent = self.usage.as_mut().filter(|sent| is_recent(sent));
        if !self.version.has(Feature::Usage) || recent.as_ref().is_some_and(|sent| Arc::ptr_eq(&sent.source, usage)) {
            return Ok(());
        }
        let content = usage.record(Millis(0), &TimeZone::UTC);
        if let Some(sent) = recent.filter(|sent| sent.content == content) {
            sent.source = usage.clone();
            return Ok(());
        }
        pass.send(&Command::Usage(usage.record(now, &TimeZone::system()).map(Box::new)), Priority::Detail)?;
        self.usage = Some(SentUsage { source: usage.clone(), content, at: now });
        Ok(())
    }
}
