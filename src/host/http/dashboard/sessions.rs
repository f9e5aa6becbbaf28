//! Sessions as the page draws them, with every word, icon and grouping already chosen.

use crate::{
    device::{
        draw::colour::CARD,
        icon::{Icon, Shade},
        text::Text,
    },
    host::outputs::boards::picture,
    model::{
        state::State,
        time::Millis,
        usage::moment,
        view::{EventView, SessionView, View},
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
    section: Section,
    pub icon: Look,
    /// Such as `resets 14:00`.
    resets: Option<String>,
    /// Why it deserves a sound or a notification, if it has only just come to this.
    call: Option<Call>,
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
    fields: Vec<&'a (Text, Text)>,
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Call {
    NeedsYou,
    Finished,
}

/// Each is one run of the view's order.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Section {
    NeedsYou,
    InProgress,
    Done,
    Lost,
}

impl Section {
    fn of(session: &SessionView) -> Self {
        match session.state {
            _ if session.lost => Self::Lost,
            _ if session.needs_you => Self::NeedsYou,
            State::Error | State::WaitingInput => Self::Done,
            _ => Self::InProgress,
        }
    }
}

impl<'a> Tile<'a> {
    pub fn of(session: &'a SessionView, long_turn: Duration, now: Millis, zone: &TimeZone) -> Self {
        let section = Section::of(session);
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
            state_label: session.state.label(),
            section,
            icon: Look::of(session),
            resets: session.resets_at.map(|at| format!("resets {}", moment(at, now, zone))),
            call: match section {
                Section::NeedsYou => Some(Call::NeedsYou),
                Section::Done if session.unseen && session.work_time(now) >= long_turn => Some(Call::Finished),
                _ => None,
            },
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
            fields: session.inspected_fields(),
        }
    }
}

/// What picks one of the boards' icons. It is written as a name, such as `running+subagents`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Look {
    state: State,
    subagents: bool,
    tool: bool,
    unseen: bool,
    faded: bool,
    lost: bool,
}

impl Look {
    fn of(session: &SessionView) -> Self {
        let (state, lost) = (session.state, session.lost);
        Self {
            state,
            subagents: state == State::Running && session.subagents > 0,
            tool: state == State::Running && session.shell_running && !lost,
            unseen: state == State::WaitingInput && session.unseen && !lost,
            faded: state == State::Error && !session.needs_you,
            lost,
        }
    }

    pub fn svg(self) -> String {
        let Self { state, subagents, tool, unseen, .. } = self;
        let shade = match (self.lost, self.faded) {
            (true, _) => Shade::Grey,
            (_, true) => Shade::Faded,
            _ => Shade::Full,
        };
        Icon { subagents, tool, unseen, shade, backdrop: CARD, ..Icon::new(picture::word(state)) }.svg()
    }
}

impl fmt::Display for Look {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let marks = [self.subagents, self.tool, self.unseen, self.faded, self.lost];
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
    /// Such as `api needs you` or `3 sessions running`.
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
            Some((_, [only])) if Section::of(only) == Section::NeedsYou => format!("{} needs you", only.title()),
            Some((words @ "failed", [only])) => format!("{} {words}", only.title()),
            Some((words, [only])) => format!("{} is {words}", only.title()),
            Some((words, several)) => format!("{} sessions {words}", several.len()),
        };
        Self {
            most_urgent: view.most_urgent().map(|session| session.key.clone()),
            icon: view.most_urgent().map(|session| Look { tool: false, ..Look::of(session) }),
            headline,
            rest: groups.map(|(words, group)| format!("{} {words}", group.len())).collect(),
            next: view.next().map(|session| session.key.clone()),
        }
    }
}
