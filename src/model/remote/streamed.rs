//! One session as a remote describes it. This is the stream's public shape, kept apart from the view's.
//!
//! It has no pid, socket or config directory, so that nothing in it can be taken for a local one.

use crate::{
    base::{text::Text, time::Millis},
    model::{
        dialect::{AgentName, Dialect},
        pane::Pane,
        secrets::DISPLAY_CHARACTERS,
        state::State,
        view::{EventView, SessionView, numbered},
    },
};
use alloc::{format, string::String, sync::Arc, vec::Vec};
use core::time::Duration;
use serde::{Deserialize, Serialize};

/// A UUID has 36.
const ID_CHARACTERS: usize = 128;

/// Another machine's paths are only ever shown.
const PATH_CHARACTERS: usize = 1024;

/// These three are what a local session keeps.
const NAME_CHARACTERS: usize = 80;
const MOST_EVENTS: usize = 8;
const MOST_FIELDS: usize = 32;

/// Past these, a number would only break a layout.
const MOST_SUBAGENTS: usize = 999;
const MOST_WORK_MS: u64 = 365 * 24 * 3600 * 1000;
const LONGEST_PAUSE: Duration = Duration::from_hours(365 * 24);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StreamedSession {
    pub id: Text,
    pub state: State,
    #[serde(flatten)]
    pub about: About,
}

/// Any of this may be missing, and a later release may add to it. Times are by the sender's clock.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct About {
    pub agent: AgentName,
    pub name: Option<Text>,
    pub project: Text,
    pub root: Text,
    pub cwd: Text,
    pub needs_you: bool,
    pub unseen: bool,
    pub detail: Text,
    pub subagents: usize,
    pub shell_running: bool,
    pub background_shell: bool,
    pub state_since: Millis,
    pub created_at: Millis,
    pub updated_at: Millis,
    pub worked_ms: u64,
    pub working_since: Option<Millis>,
    pub resets_at: Option<Millis>,
    pub model: Option<Text>,
    pub context_percent: Option<f64>,
    /// The terminal, and the pane's id in it.
    pub pane: Option<(Text, Text)>,
    /// Newest first.
    pub events: Vec<Arc<EventView>>,
    pub fields: Arc<[(Text, Text)]>,
    pub number: Option<u32>,
    pub task: Option<Text>,
    pub job: bool,
    pub branch: Option<Text>,
    pub snoozed_until: Option<Millis>,
    pub suspended: bool,
    pub wakes_at: Option<Millis>,
    pub quiet_since: Option<Millis>,
    pub cache_expires_at: Option<Millis>,
    pub turns_ended: u64,
    pub cut_short: bool,
    pub asks_for: Text,
}

impl StreamedSession {
    pub fn of(session: &SessionView) -> Self {
        let about = About {
            agent: session.agent.clone(),
            name: session.name.clone(),
            project: session.project.clone(),
            root: Text::new(&session.root),
            cwd: Text::new(&session.cwd),
            needs_you: session.needs_you,
            unseen: session.unseen,
            detail: session.detail.clone(),
            subagents: session.subagents,
            shell_running: session.shell_running,
            background_shell: session.background_shell,
            state_since: session.state_since,
            created_at: session.created_at,
            updated_at: session.updated_at,
            worked_ms: session.worked_ms,
            working_since: session.working_since,
            resets_at: session.resets_at,
            model: session.model.clone(),
            context_percent: session.context_percent,
            pane: session.pane.as_ref().map(|pane| (pane.terminal.clone(), pane.id.clone())),
            events: session.events.clone(),
            fields: session.fields.clone(),
            number: session.number,
            task: session.task.clone(),
            job: session.job,
            branch: session.branch.clone(),
            snoozed_until: session.snoozed_until,
            suspended: session.suspended,
            wakes_at: session.wakes_at,
            quiet_since: session.quiet_since,
            cache_expires_at: session.cache_expires_at,
            turns_ended: session.turns_ended,
            cut_short: session.cut_short,
            asks_for: session.asks_for.clone(),
        };
        Self { id: Text::new(&session.id), state: session.state, about }.bounded()
    }

    /// With every text, list and number within its limit. Both ends of a stream apply this.
    #[must_use]
    pub fn bounded(self) -> Self {
        let about = self.about;
        let name = |text: &Text| cut(text, NAME_CHARACTERS);
        let shown = |text: &Text| cut(text, DISPLAY_CHARACTERS);
        let event = |event: &Arc<EventView>| {
            Arc::new(EventView { name: name(&event.name), summary: shown(&event.summary), ..**event })
        };
        let about = About {
            agent: name(&about.agent),
            name: about.name.as_ref().map(shown),
            project: shown(&about.project),
            root: cut(&about.root, PATH_CHARACTERS),
            cwd: cut(&about.cwd, PATH_CHARACTERS),
            needs_you: about.needs_you && self.state.needs_you(),
            unseen: about.unseen && matches!(self.state, State::WaitingInput | State::Error),
            task: about.task.as_ref().map(shown),
            branch: about.branch.as_ref().map(name),
            detail: shown(&about.detail),
            asks_for: name(&about.asks_for),
            subagents: about.subagents.min(MOST_SUBAGENTS),
            worked_ms: about.worked_ms.min(MOST_WORK_MS),
            model: about.model.as_ref().map(shown),
            context_percent: about.context_percent.map(|percent| percent.clamp(0.0, 100.0)),
            pane: about.pane.filter(|(terminal, id)| is_plain_word(terminal) && is_plain_word(id)),
            events: about.events.iter().take(MOST_EVENTS).map(event).collect(),
            fields: about.fields.iter().take(MOST_FIELDS).map(|(key, value)| (name(key), shown(value))).collect(),
            ..about
        };
        Self { id: bounded_id(&self.id), state: self.state, about }
    }

    /// How it is shown here. `local` turns the sender's instants into ours.
    pub fn view(&self, host: Option<&Text>, dialect: &Dialect, local: impl Fn(Millis) -> Millis) -> SessionView {
        let about = &self.about;
        let project = if about.project.is_empty() { cut(&self.id, NAME_CHARACTERS) } else { about.project.clone() };
        let event = |event: &Arc<EventView>| match local(event.at) {
            at if at == event.at => event.clone(),
            at => Arc::new(EventView { at, ..EventView::clone(event) }),
        };
        // An instant that lies ahead keeps its distance from one that doesn't.
        let ahead = |at: Millis| local(about.updated_at) + at.since(about.updated_at).min(LONGEST_PAUSE);
        SessionView {
            key: key(host, &self.id),
            id: self.id.as_str().into(),
            agent: if about.agent.is_empty() { dialect.name.into() } else { about.agent.clone() },
            host: host.cloned(),
            lost: false,
            label: numbered(about.name.as_ref().unwrap_or(&project), about.number),
            number: about.number,
            task: about.task.clone(),
            job: about.job,
            branch: about.branch.clone(),
            name: about.name.clone(),
            project,
            root: about.root.as_str().into(),
            cwd: about.cwd.as_str().into(),
            account: None,
            state: self.state,
            needs_you: about.needs_you,
            unseen: about.unseen,
            detail: about.detail.clone(),
            full_detail: about.detail.as_str().into(),
            last_prompt: Default::default(),
            visited_at: None,
            watched: false,
            snoozed_until: about.snoozed_until.map(ahead),
            suspended: about.suspended,
            resets_at: about.resets_at.map(ahead),
            wakes_at: about.wakes_at.map(ahead),
            quiet_since: about.quiet_since.map(&local),
            cache_expires_at: about.cache_expires_at.map(ahead),
            turns_ended: about.turns_ended,
            cut_short: about.cut_short,
            asks_for: about.asks_for.clone(),
            subagents: about.subagents,
            shell_running: about.shell_running,
            background_shell: about.background_shell,
            state_since: local(about.state_since),
            created_at: local(about.created_at),
            updated_at: local(about.updated_at),
            worked_ms: about.worked_ms,
            working_since: about.working_since.map(&local),
            model: about.model.clone(),
            context_percent: about.context_percent,
            pid: None,
            shown_by: None,
            unplaced: None,
            pane: about.pane.clone().map(|(terminal, id)| Pane { terminal, id, server: None }),
            events: about.events.iter().map(event).collect(),
            fields: dialect.telling_first(&about.fields),
        }
    }
}

/// A host's name has no colon, so no two machines can make the same key.
pub fn key(host: Option<&Text>, id: &str) -> String {
    host.map_or_else(|| id.into(), |host| format!("{host}:{id}"))
}

pub fn bounded_id(id: &Text) -> Text {
    cut(id, ID_CHARACTERS)
}

/// A copy, so that the room which a long text took is given back.
fn cut(text: &Text, limit: usize) -> Text {
    if text.len() <= limit { text.clone() } else { Text::new(&text.clone().cut(limit)) }
}

/// A `focus_command` hands the pane to other programs, to which it must not read as an option or as code.
fn is_plain_word(text: &str) -> bool {
    text.len() <= NAME_CHARACTERS
        && !text.starts_with('-')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"%_.:-".contains(&byte))
}
