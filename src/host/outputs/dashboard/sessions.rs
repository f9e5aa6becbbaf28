//! Sessions as the page draws them, with every word, icon and grouping already chosen.

use crate::{
    base::{
        text::{Passage, Text},
        time::Millis,
    },
    device::{
        draw::colour::{CARD, GREEN, GREY},
        icon::Icon,
    },
    host::outputs::filter,
    model::{
        remark::{FULL_CONTEXT, Remark},
        state::State,
        usage::Phrase,
        view::{Attention, EventView, SessionView, View},
    },
};
use serde::{Serialize, Serializer};
use std::{fmt, sync::Arc, time::Duration};

/// Only the key is whole, and that is never shown: a path or an id could otherwise reverse the text around it.
#[derive(Serialize)]
pub struct Tile<'a> {
    key: &'a str,
    id: Text,
    host: Option<&'a Text>,
    lost: bool,
    /// The label, without its number.
    name: &'a Text,
    number: Option<u32>,
    title: Text,
    task: Option<&'a Text>,
    /// What the filter looks through.
    searched: String,
    agent: &'a Text,
    job: bool,
    branch: Option<&'a Text>,
    root: Text,
    cwd: Text,
    account: Option<Text>,
    state: State,
    state_label: &'static str,
    /// The part of the page that holds it.
    section: &'static str,
    pub icon: Look,
    /// Such as `resets 14:00`.
    resets: Option<Phrase>,
    /// The title of the notification that it deserves, if it has only just come to this.
    pub call: Option<Text>,
    remark: Option<Remark>,
    unseen: bool,
    /// What can be done with it besides going to it, as the names of routes.
    actions: &'static [&'static str],
    detail: &'a Text,
    full_detail: &'a Passage,
    last_prompt: &'a Passage,
    subagents: usize,
    background_shell: bool,
    state_since: Millis,
    created_at: Millis,
    worked_ms: u64,
    /// `None` once its machine is lost, since no work is known to be going on.
    working_since: Option<Millis>,
    model: Option<&'a Text>,
    context_percent: Option<f64>,
    context_is_full: bool,
    pid: Option<u32>,
    /// Such as `tmux %3`.
    pane: Option<String>,
    events: &'a [Arc<EventView>],
    fields: &'a [(Text, Text)],
}

impl<'a> Tile<'a> {
    pub fn of(session: &'a SessionView, long_turn: Duration, now: Millis) -> Self {
        let has_long_result = session.attention() == Attention::Done && session.work_time(now) >= long_turn;
        let section = match session.attention() {
            Attention::NeedsYou => "needs_you",
            Attention::Paused | Attention::Compacting | Attention::Working => "in_progress",
            Attention::Failed | Attention::Done => "done",
            Attention::Idle => "idle",
            Attention::Snoozed => "snoozed",
            Attention::Job => "jobs",
            Attention::Lost => "lost",
        };
        let actions: &[_] = match session.attention() {
            Attention::Lost => &[],
            _ if session.snoozed_until.is_some() => &["wake"],
            _ if session.unseen => &["seen", "snooze"],
            Attention::NeedsYou => &["snooze"],
            _ => &[],
        };
        let calls = match session.attention() {
            Attention::Paused => !session.suspended,
            Attention::NeedsYou => !session.watched,
            _ => has_long_result,
        };
        let call = calls.then(|| session.news());
        Self {
            key: &session.key,
            id: Text::new(&session.id),
            host: session.host.as_ref(),
            lost: session.lost,
            name: session.plain_label(),
            number: session.number,
            title: session.title(),
            task: session.task.as_ref(),
            searched: filter::searched(session),
            agent: &session.agent,
            job: session.job,
            branch: session.branch.as_ref(),
            root: Text::new(&session.root),
            cwd: Text::new(&session.cwd),
            account: session.account.as_deref().map(Text::new),
            state: session.state,
            state_label: if session.suspended { "suspended" } else { session.state_label() },
            section,
            icon: Look::of(session),
            resets: session.resets_at.map(|at| Phrase::new("resets {}", Some(at))),
            call,
            remark: session.remark(),
            unseen: session.unseen,
            actions,
            detail: &session.detail,
            full_detail: &session.full_detail,
            last_prompt: &session.last_prompt,
            subagents: session.subagents,
            background_shell: session.background_shell,
            state_since: session.state_since,
            created_at: session.created_at,
            worked_ms: session.worked_ms,
            working_since: session.working_since.filter(|_| !session.lost),
            model: session.model.as_ref(),
            context_percent: session.context_percent,
            context_is_full: session.context_percent.is_some_and(|percent| percent > FULL_CONTEXT),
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
    /// At rest with no result to show, so that a tick would claim too much.
    idle: bool,
    attention: Attention,
}

impl Look {
    fn of(session: &SessionView) -> Self {
        let subagents = session.state == State::Running && session.subagents > 0;
        let attention = match session.attention() {
            // These are faded too, since they don't need you.
            Attention::Snoozed => Attention::Failed,
            Attention::Job if session.state.needs_you() => Attention::Failed,
            attention => attention,
        };
        let (state, idle) = (session.state, session.state == State::WaitingInput && !session.unseen);
        Self { state, subagents, tool: attention == Attention::Working && session.shell_running, idle, attention }
    }

    pub fn svg(self) -> String {
        let Self { state, subagents, tool, idle, attention } = self;
        if idle {
            let colour = if attention == Attention::Lost { GREY.towards(CARD, 50) } else { GREEN };
            let ring = format!(r#"<circle r="38" fill="none" stroke="{colour}" stroke-width="13"/>"#);
            return format!(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="-64 -64 128 128">{ring}</svg>"#);
        }
        Icon { subagents, tool, attention, backdrop: CARD, ..Icon::new(state.on_board()) }.svg()
    }
}

impl fmt::Display for Look {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is = |attention| self.attention == attention;
        let marks =
            [self.subagents, self.tool, self.idle, is(Attention::Done), is(Attention::Failed), is(Attention::Lost)];
        let marks = marks.into_iter().zip(["subagents", "tool", "idle", "unseen", "faded", "lost"]);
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
    /// The key of the session that the headline is about.
    head: Option<String>,
    /// The key of the session that the light shows.
    lit: Option<String>,
    overall: Option<State>,
    pub icon: Option<Look>,
    /// Such as `api needs you` or `3 sessions working`.
    headline: String,
    /// The other sessions, such as `2 done`.
    rest: Vec<String>,
    /// The key of the session that `andon next` would go to.
    next: Option<String>,
    /// Whether the sessions are of more than one agent, so that each must say whose it is.
    several_agents: bool,
}

impl Summary {
    pub fn of(view: &View, now: Millis) -> Self {
        let mut groups: Vec<_> = view.groups().collect();
        let holding_head = view.head().and_then(|head| groups.iter().position(|group| group.0 == head.attention()));
        let count = |(attention, group): (Attention, &[_])| format!("{} {}", group.len(), attention.words(group.len()));
        let headline = match (!groups.is_empty()).then(|| groups.remove(holding_head.unwrap_or(0))) {
            None => "No sessions".into(),
            Some(jobs @ (Attention::Job, _)) => count(jobs),
            Some((attention @ (Attention::NeedsYou | Attention::Failed), [only])) => {
                format!("{} {}", only.title(), attention.words(1))
            }
            Some((attention, [only])) => format!("{} is {}", only.title(), attention.words(1)),
            Some((attention, [first, others @ ..])) if view.queue().next().is_some() => {
                format!("{} and {} more {}", first.title(), others.len(), attention.words(others.len() + 1))
            }
            Some((attention, several)) => format!("{} sessions {}", several.len(), attention.words(several.len())),
        };
        let key = |session: &SessionView| session.key.clone();
        Self {
            head: view.head().map(key),
            lit: view.lit().map(key),
            overall: view.overall_state(),
            icon: view.lit().or(view.head()).map(|session| Look { tool: false, ..Look::of(session) }),
            headline,
            rest: groups.into_iter().map(count).collect(),
            next: view.next(now, None).map(key),
            several_agents: view.has_several_agents(),
        }
    }
}
