//! Sessions as the page draws them, with every word, icon and grouping already chosen.

use crate::{
    base::{text::Text, time::Millis},
    device::{draw::colour::CARD, icon::Icon},
    host::os::clock,
    model::{
        state::State,
        usage::moment,
        view::{Attention, EventView, SessionView, View},
    },
};
use jiff::tz::TimeZone;
use serde::{Serialize, Serializer};
use std::{fmt, sync::Arc, time::Duration};

/// Only the key is whole, and that is never shown: a path or an id could otherwise reverse the text around it.
#[derive(Serialize)]
pub struct Tile<'a> {
    key: &'a str,
    id: Text,
    host: Option<&'a Text>,
    lost: bool,
    label: &'a Text,
    title: Text,
    root: Text,
    cwd: Text,
    account: Option<Text>,
    state: State,
    state_label: &'static str,
    /// The part of the page that holds it. Each is one run of the view's order.
    section: &'static str,
    pub icon: Look,
    /// Such as `resets 14:00`.
    resets: Option<String>,
    /// The title of the notification that it deserves, if it has only just come to this.
    call: Option<Text>,
    unseen: bool,
    detail: &'a Text,
    subagents: usize,
    background_shell: bool,
    state_since: Millis,
    created_at: Millis,
    worked_ms: u64,
    /// `None` once its machine is lost, since no work is known to be going on.
    working_since: Option<Millis>,
    model: Option<&'a Text>,
    context_percent: Option<f64>,
    pid: Option<u32>,
    /// Such as `tmux %3`.
    pane: Option<String>,
    events: &'a [Arc<EventView>],
    fields: &'a [(Text, Text)],
}

impl<'a> Tile<'a> {
    pub fn of(session: &'a SessionView, long_turn: Duration, now: Millis, zone: &TimeZone) -> Self {
        let has_long_result = session.attention() == Attention::Done && session.work_time(now) >= long_turn;
        let section = match session.attention() {
            Attention::NeedsYou => "needs_you",
            Attention::Paused | Attention::Compacting | Attention::Working => "in_progress",
            Attention::Failed | Attention::Done | Attention::Idle | Attention::Snoozed | Attention::Job => "done",
            Attention::Lost => "lost",
        };
        Self {
            key: &session.key,
            id: Text::new(&session.id),
            host: session.host.as_ref(),
            lost: session.lost,
            label: &session.label,
            title: session.title(),
            root: Text::new(&session.root),
            cwd: Text::new(&session.cwd),
            account: session.account.as_deref().map(Text::new),
            state: session.state,
            state_label: session.state_label(),
            section,
            icon: Look::of(session),
            resets: session.resets_at.map(|at| format!("resets {}", moment(at, now, zone))),
            call: (session.attention() == Attention::NeedsYou || has_long_result).then(|| session.news()),
            unseen: session.unseen,
            detail: &session.detail,
            subagents: session.subagents,
            background_shell: session.background_shell,
            state_since: session.state_since,
            created_at: session.created_at,
            worked_ms: session.worked_ms,
            working_since: session.working_since.filter(|_| !session.lost),
            model: session.model.as_ref(),
            context_percent: session.context_percent,
            pid: session.pid,
            pane: session.pane.as_ref().map(|pane| format!("{} {}", pane.terminal, pane.id)),
            events: &session.events,
            fields: &session.fields,
        }
    }
}

/// What picks one of the boards' icons. It is written as a name, such as `running+subagents`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Look {
    state: State,
    subagents: bool,
    tool: bool,
    attention: Attention,
}

impl Look {
    fn of(session: &SessionView) -> Self {
        let subagents = session.state == State::Running && session.subagents > 0;
        let (state, attention) = (session.state, session.attention());
        Self { state, subagents, tool: attention == Attention::Working && session.shell_running, attention }
    }

    pub fn svg(self) -> String {
        let Self { state, subagents, tool, attention } = self;
        Icon { subagents, tool, attention, backdrop: CARD, ..Icon::new(state.on_board()) }.svg()
    }
}

impl fmt::Display for Look {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is = |attention| self.attention == attention;
        let marks = [self.subagents, self.tool, is(Attention::Done), is(Attention::Failed), is(Attention::Lost)];
        let marks = marks.into_iter().zip(["subagents", "tool", "unseen", "faded", "lost"]);
        formatter.write_str(self.state.name())?;
        marks.filter(|mark| mark.0).try_for_each(|(_, name)| write!(formatter, "+{name}"))
    }
}

impl Serialize for Look {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

/// All sessions at a glance: the headline, the tab and the icon-only page.
#[derive(PartialEq, Serialize)]
pub struct Summary {
    /// The key of the session that sets the overall state, and its icon.
    most_urgent: Option<String>,
    pub icon: Option<Look>,
    /// Such as `api needs you` or `3 sessions working`.
    headline: String,
    /// The other sessions, such as `2 done`.
    rest: Vec<String>,
    /// The key of the session that `andon next` would go to.
    next: Option<String>,
}

impl Summary {
    pub fn of(view: &View) -> Self {
        let mut groups = view.groups();
        let headline = match groups.next() {
            None => "No sessions".into(),
            Some((attention @ (Attention::NeedsYou | Attention::Failed), [only])) => {
                format!("{} {}", only.title(), attention.words(1))
            }
            Some((attention, [only])) => format!("{} is {}", only.title(), attention.words(1)),
            Some((attention, several)) => format!("{} sessions {}", several.len(), attention.words(several.len())),
        };
        Self {
            most_urgent: view.head().map(|session| session.key.clone()),
            icon: view.lit().map(|session| Look { tool: false, ..Look::of(session) }),
            headline,
            rest: groups
                .map(|(attention, group)| format!("{} {}", group.len(), attention.words(group.len())))
                .collect(),
            next: view.next(clock::now(), None).map(|session| session.key.clone()),
        }
    }
}
