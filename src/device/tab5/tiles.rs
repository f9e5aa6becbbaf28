//! The sessions that the Tab5 knows of, and which of them have a place on the screen.

use super::layout;
use crate::{
    base::text::Text,
    device::{
        clock::Clock,
        light::Light,
        protocol::{Attention, Command, Event, Part, Remark, Session, State, Story},
    },
};
use alloc::{collections::VecDeque, vec::Vec};
use core::time::Duration;

/// Beyond this the icons are too small to read across a room.
const SLOTS: usize = 12;
/// Sessions kept in all, so that one without a slot can get one when it needs you. Each holds at most about 25 KB.
pub const CAPACITY: usize = 32;
const RECENT_EVENTS: usize = 8;
/// Characters kept of a text; no line on the screen has room for more.
const MAX_TEXT: usize = 160;
/// A full sync starts with `session_clear`. Tiles that it names again this soon keep their places, clocks and silence.
const RESYNC_GRACE: Duration = Duration::from_millis(500);
/// claude-monitor's daemon sends events for sessions that it never announces, and so never ends.
const UNANNOUNCED_LIFE: Duration = Duration::from_secs(60);

pub struct Tile {
    /// Empty for the placeholder.
    pub id: Text,
    pub label: Text,
    pub detail: Text,
    pub host: Text,
    dialog: Text,
    pub task: Text,
    pub number: Option<u32>,
    pub tag: Text,
    pub context: Option<u32>,
    /// With when it arrived.
    pub remark: Option<(Remark, Duration)>,
    /// `None` if the host sends none. Such a host knows nothing of `SEEN` or `SNOOZE` either.
    pub texts: Option<Texts>,
    pub light: Light,
    pub received: u32,
    pub newest: Option<Event>,
    /// Newest first.
    pub recent: VecDeque<Note>,
    /// `None` while it is one of the "+N".
    pub slot: Option<usize>,
    standing: Standing,
}

/// The long texts of a session's page.
#[derive(Default)]
pub struct Texts {
    pub prompt: Text,
    pub detail: Text,
}

/// What is remembered of an older event.
pub struct Note {
    pub summary: Text,
    pub at: Duration,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Announced,
    Unannounced { until: Duration },
    Cleared { until: Duration },
}

impl Tile {
    fn new(id: Text, label: Text, now: Duration) -> Self {
        Self {
            id,
            label,
            detail: Text::default(),
            host: Text::default(),
            dialog: Text::default(),
            task: Text::default(),
            number: None,
            tag: Text::default(),
            context: None,
            remark: None,
            texts: None,
            light: Light::new(now),
            received: 0,
            newest: None,
            recent: VecDeque::new(),
            slot: None,
            standing: Standing::Announced,
        }
    }

    pub fn state_label(&self) -> &str {
        match self.light.state {
            _ if self.light.lost => Attention::Lost.words(1),
            State::WaitingUser | State::Paused if !self.dialog.is_empty() => &self.dialog,
            state => state.label(self.light.unseen),
        }
    }

    pub fn is_placeholder(&self) -> bool {
        self.id.is_empty()
    }

    const fn is_cleared(&self) -> bool {
        matches!(self.standing, Standing::Cleared { .. })
    }

    /// Whether it may take the slot of `other`.
    fn displaces(&self, other: &Self) -> bool {
        self.light.claim() > other.light.claim()
    }

    /// Orders tiles for a slot, the most deserving highest.
    pub fn rank(&self) -> impl Ord + use<> {
        (self.light.claim(), self.light.urgency())
    }
}

pub struct Tiles {
    /// In order of arrival.
    sessions: Vec<Tile>,
    /// Shows the overall state while there are no sessions.
    placeholder: Tile,
    /// Sessions that the host did not send.
    more: u32,
    /// How many of those are jobs.
    pub jobs: u32,
}

impl Tiles {
    pub fn new(now: Duration) -> Self {
        let placeholder = Tile { slot: Some(0), ..Tile::new(Text::default(), "agent".into(), now) };
        Self { sessions: Vec::new(), placeholder, more: 0, jobs: 0 }
    }

    /// Every session, or else the placeholder.
    pub fn all(&self) -> impl Iterator<Item = &Tile> {
        self.sessions.iter().chain(self.sessions.is_empty().then_some(&self.placeholder))
    }

    pub fn get(&self, id: &Text) -> Option<&Tile> {
        self.all().find(|tile| tile.id == *id)
    }

    pub fn only(&self) -> Option<&Tile> {
        self.all().next().filter(|_| self.sessions.len() < 2)
    }

    /// In the order of their slots.
    pub fn shown(&self) -> Vec<&Tile> {
        (0..SLOTS).filter_map(|slot| self.all().find(|tile| tile.slot == Some(slot))).collect()
    }

    pub fn hidden(&self) -> impl Iterator<Item = &Tile> {
        self.sessions.iter().filter(|tile| tile.slot.is_none())
    }

    /// The N of "+N".
    pub fn unshown(&self) -> u32 {
        self.more.saturating_add(self.hidden().count() as u32)
    }

    /// Returns whether a tile came, went or changed enough to wake the screen.
    pub fn obey(&mut self, command: Command, now: Duration) -> bool {
        match command {
            Command::Session(session) => self.announce(*session, now),
            Command::Event(event) => self.file(event, now),
            Command::SessionEnd(id) => self.remove(|tile| tile.id == id),
            Command::SessionClear => {
                (self.more, self.jobs) = (0, 0);
                for tile in &mut self.sessions {
                    tile.standing = Standing::Cleared { until: now + RESYNC_GRACE };
                    (tile.received, tile.newest, tile.recent, tile.texts) = (0, None, VecDeque::new(), None);
                }
                false
            }
            Command::More(more) => {
                self.more = more;
                false
            }
            Command::Jobs(jobs) => {
                self.jobs = jobs;
                false
            }
            Command::Story(story) => {
                self.keep(story);
                false
            }
            command => self.placeholder.light.obey(command, now) && self.sessions.is_empty(),
        }
    }

    /// Ends the grace of cleared tiles if `command` asks what is showing. Returns whether any went.
    pub fn settle(&mut self, command: &Command) -> bool {
        matches!(command, Command::Status | Command::Screenshot | Command::View(_)) && self.remove(Tile::is_cleared)
    }

    /// Returns whether any tile went.
    pub fn expire(&mut self, clock: &Clock) -> bool {
        self.remove(|tile| match tile.standing {
            Standing::Announced => false,
            Standing::Unannounced { until } | Standing::Cleared { until } => clock.reached(until),
        })
    }

    /// The most urgent of the waits that have just become real.
    pub fn take_alert(&mut self, clock: &Clock) -> Option<State> {
        let overall = self.placeholder.light.take_alert(clock) && self.sessions.is_empty();
        let live = self.sessions.iter_mut().filter(|tile| !tile.is_cleared());
        let states = live.filter_map(|tile| tile.light.take_alert(clock).then_some(tile.light.state));
        states.chain(overall.then_some(self.placeholder.light.state)).max_by_key(|state| state.priority())
    }

    /// Hands out the slots. A tile keeps its own, and so its row, until closing up would allow another grid.
    pub fn arrange(&mut self, with_usage: bool) {
        // The earliest wins a tie for a slot, and the latest is the first to lose one.
        let urgency = |sessions: &[Tile], index: usize| (sessions[index].rank(), usize::MAX - index);
        loop {
            let (sessions, indices) = (&self.sessions, 0..self.sessions.len());
            let waiting = indices.clone().filter(|&index| sessions[index].slot.is_none());
            let Some(next) = waiting.max_by_key(|&index| urgency(sessions, index)) else { break };
            let free = (0..SLOTS).find(|&slot| sessions.iter().all(|tile| tile.slot != Some(slot)));
            let weaker =
                indices.filter(|&index| sessions[index].slot.is_some() && sessions[next].displaces(&sessions[index]));
            let loser = weaker.min_by_key(|&index| urgency(sessions, index));
            let Some(slot) = free.or_else(|| self.sessions[loser?].slot.take()) else { break };
            self.sessions[next].slot = Some(slot);
        }
        let taken: Vec<usize> = self.sessions.iter().filter_map(|tile| tile.slot).collect();
        let (span, extras) =
            (taken.iter().max().map_or(0, |last| last + 1), usize::from(with_usage) + usize::from(self.unshown() > 0));
        if layout::landscape_grid(taken.len() + extras) != layout::landscape_grid(span + extras) {
            for slot in self.sessions.iter_mut().filter_map(|tile| tile.slot.as_mut()) {
                *slot = taken.iter().filter(|&other| other < slot).count();
            }
        }
    }

    fn announce(&mut self, session: Session, now: Duration) -> bool {
        let known = self.position(&session.id);
        let Some(index) = known.or_else(|| {
            let mut tile = Tile::new(session.id.clone(), title(&session.project, &session.id), now);
            tile.light.update(session.activity, now);
            self.admit(tile)
        }) else {
            return false;
        };
        let tile = &mut self.sessions[index];
        if !session.label.is_empty() {
            tile.label = session.label.cut(MAX_TEXT);
        }
        (tile.detail, tile.host) = (session.detail.cut(MAX_TEXT), session.host.cut(MAX_TEXT));
        (tile.dialog, tile.task) = (session.dialog.cut(MAX_TEXT), session.task.cut(MAX_TEXT));
        (tile.number, tile.tag, tile.context) = (session.number, session.tag.cut(MAX_TEXT), session.context);
        tile.remark = session.remark.map(|remark| (Remark { words: remark.words.cut(MAX_TEXT), ..remark }, now));
        tile.standing = Standing::Announced;
        known.is_none() || tile.light.update(session.activity, now)
    }

    fn keep(&mut self, story: Story) {
        let Some(index) = self.position(&story.id) else { return };
        let texts = self.sessions[index].texts.get_or_insert_default();
        match story.part {
            Part::Prompt => texts.prompt = story.text,
            Part::Detail => texts.detail = story.text,
        }
    }

    fn file(&mut self, event: Event, now: Duration) -> bool {
        let unannounced = Standing::Unannounced { until: now + UNANNOUNCED_LIFE };
        let known = self.position(&event.session_id);
        let Some(index) = known.or_else(|| {
            let label = title(event.field("project").unwrap_or(&Text::default()), &event.session_id);
            let tile = Tile { standing: unannounced, ..Tile::new(event.session_id.clone(), label, now) };
            (!event.is_last()).then(|| self.admit(tile))?
        }) else {
            return false;
        };
        let tile = &mut self.sessions[index];
        if matches!(tile.standing, Standing::Unannounced { .. }) {
            tile.standing = unannounced;
        }
        let summary = Text::new(&event.field("summary").unwrap_or(&event.name).clone().cut(MAX_TEXT));
        tile.recent.truncate(RECENT_EVENTS - 1);
        tile.recent.push_front(Note { summary, at: now });
        (tile.received, tile.newest) = (tile.received.saturating_add(1), Some(event));
        known.is_none()
    }

    /// When full, a newcomer replaces a cleared tile or one that it outranks, or else is turned away.
    fn admit(&mut self, tile: Tile) -> Option<usize> {
        if tile.is_placeholder() {
            return None;
        }
        if self.sessions.len() == CAPACITY {
            let weaker = self.sessions.iter().enumerate().filter(|(_, old)| old.is_cleared() || tile.displaces(old));
            let (index, _) = weaker.min_by_key(|(_, old)| (!old.is_cleared(), old.slot.is_some(), old.rank()))?;
            self.sessions.remove(index);
        }
        self.sessions.push(tile);
        Some(self.sessions.len() - 1)
    }

    fn position(&self, id: &Text) -> Option<usize> {
        self.sessions.iter().position(|tile| tile.id == *id)
    }

    fn remove(&mut self, goes: impl Fn(&Tile) -> bool) -> bool {
        let before = self.sessions.len();
        self.sessions.retain(|tile| !goes(tile));
        self.sessions.len() < before
    }
}

/// A title for a session that has no label yet.
fn title(project: &Text, id: &Text) -> Text {
    if project.is_empty() { id.clone().cut(9) } else { project.clone().cut(MAX_TEXT) }
}
