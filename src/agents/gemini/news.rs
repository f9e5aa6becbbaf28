//! Compares a session with its chat file, its title and its processes, and makes the events that it lacks.
//!
//! Hooks leave out Esc, errors, approvals and the end of a compaction; with no hooks everything comes from here. Nothing
//! is remembered between two looks, so a restart tells nothing twice. Only the events made here name their turn, which
//! is how a turn that hooks began is told from one that they didn't.

use super::{
    DIALECT,
    chat::{Call, Chat, End, Turn},
    dialect::QUOTA,
};
use crate::{
    base::{text::Text, time::Millis},
    model::{
        dialect::Tool,
        event::Event,
        session::{
            Session,
            activity::{Activity, Ending},
        },
    },
};
use alloc::{vec, vec::Vec};
use core::time::Duration;

/// How long the title may take to follow the screen. It is usually under 0.3 s.
const TITLE_LAG: Duration = Duration::from_millis(700);

/// A title that has said "Ready" for this long, with nothing else happening, is of a turn that ended without a word.
const SILENT_END: Duration = Duration::from_secs(2);

/// A reply's calls are written at once after it, so one that is still alone after this long has none.
const REPLY_SETTLES: Duration = Duration::from_millis(100);

/// How long a hook may come after the line that it goes with.
const HOOK_LAG: Duration = Duration::from_secs(2);

/// While a dialog may open or close, a session is looked at less often the longer it has been quiet, within these bounds.
const SHORTEST_INTERVAL: Duration = Duration::from_millis(200);
const LONGEST_INTERVAL: Duration = Duration::from_secs(2);

/// Tools that don't ask first, unless the user's own policy says so.
#[rustfmt::skip]
const READERS: [&str; 8] = [
    "read_file", "read_many_files", "list_directory", "glob", "grep_search", "google_web_search", "write_todos",
    "update_topic",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ready,
    Working,
    /// A dialog is open, or a running command has printed nothing for half a minute.
    Waiting,
}

impl Status {
    pub fn of_title(title: &str) -> Option<Self> {
        match title.split_once("  ")?.0 {
            "◇" => Some(Self::Ready),
            "✦" | "⏲" => Some(Self::Working),
            "✋" => Some(Self::Waiting),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Title {
    pub status: Status,
    /// When it was first and last seen to say so.
    pub since: Millis,
    pub read_at: Millis,
}

/// What can be seen of one session.
#[derive(Default)]
pub struct Seen<'a> {
    pub chat: Option<&'a Chat>,
    /// When its client started. A turn from before then is another client's.
    pub started_at: Millis,
    /// When the chat had last moved as the session was found. No result up to then is news.
    pub found_at: Millis,
    pub title: Option<Title>,
    /// When the newest of the client's running shell commands started.
    pub shell_at: Option<Millis>,
    pub has_exited: bool,
}

impl Seen<'_> {
    pub fn turn(&self) -> Option<&Turn> {
        let chat = self.chat.filter(|chat| !chat.has_changed_shape())?;
        chat.turn.as_ref().filter(|turn| turn.moved_at >= self.started_at)
    }

    /// The events that `session` lacks, without its id.
    pub fn news(&self, session: &Session, now: Millis) -> Vec<Event> {
        let activity = &session.activity;
        let mut events = match self.turn() {
            Some(turn @ Turn { end: Some(end), .. }) => self.of_ended(turn, end, session, now),
            Some(turn) => of_running(turn, activity),
            None => Vec::new(),
        };
        if events.is_empty() {
            events.extend(self.of_compaction(activity).or_else(|| self.of_screen(activity)));
        } else if activity.dialogs.is_empty() {
            // A session that is found at a dialog must show it at once.
            events.extend(self.unannounced_dialog(activity, false));
        }
        let model = self.chat.and_then(|chat| chat.model.clone()).filter(|model| session.model.as_ref() != Some(model));
        events.extend(model.map(|model| Event { model: Some(model), ..event("ChatModel") }));
        events
    }

    /// When to look again if no file changes and no hook comes. `None` between turns.
    pub fn next_look(&self, session: &Session, now: Millis) -> Option<Duration> {
        let (activity, turn) = (&session.activity, self.turn());
        let settles = |turn: &Turn| matches!(turn.end, Some(End::Replied(_))) && now < turn.moved_at + REPLY_SETTLES;
        let has_unhooked_calls = activity.turn.is_some() && !activity.calls.is_empty();
        if turn.is_some_and(settles) {
            Some(REPLY_SETTLES)
        } else if session.suspended
            || !(activity.working || turn.is_some_and(|turn| !of_running(turn, activity).is_empty()))
        {
            None
        } else if has_unhooked_calls || !activity.dialogs.is_empty() {
            Some((now.since(session.updated_at) / 32).clamp(SHORTEST_INTERVAL, LONGEST_INTERVAL))
        } else {
            Some(LONGEST_INTERVAL)
        }
    }

    fn of_ended(&self, turn: &Turn, end: &End, session: &Session, now: Millis) -> Vec<Event> {
        let (activity, at) = (&session.activity, turn.moved_at);
        let is_hooked = activity.working && activity.turn.is_none();
        // A prompt's hook comes before its line, by as long as a compaction takes. Any other hook may be a straggler.
        let last = session.history.events.iter().find(|event| event.name.as_str() != "ChatModel");
        let lag =
            if last.is_some_and(|event| event.name.as_str() == "BeforeAgent") { Duration::ZERO } else { HOOK_LAG };
        let is_latest = at + lag >= activity.claimed_at || (activity.working && !is_hooked);
        // The times alone would not do, as the clock may have been set back since the turn began.
        let is_another = activity.turn.as_ref() != Some(&turn.id);
        let is_untold = activity.ending.is_none_or(|(_, told_at)| is_another && told_at < turn.began_at);
        let told = |name: &str, text: &Text| Event { text: text.clone(), ..of_turn(name, turn) };
        match end {
            _ if !is_latest => Vec::new(),
            End::Cancelled if activity.working => vec![event("ChatCancelled")],
            // The hook that follows an error can overtake it, and says no more than that the turn is over.
            End::Failed(text) | End::OutOfQuota(text)
                if is_untold || activity.ending.is_some_and(|(how, _)| how == Ending::Stopped) =>
            {
                let kind = if matches!(end, End::OutOfQuota(_)) { QUOTA } else { "" }.into();
                vec![Event { kind, ..told("ChatError", text) }]
            }
            End::Replied(_) if now < at + REPLY_SETTLES && !self.has_exited => Vec::new(),
            End::Replied(_) if is_hooked && (now < at + HOOK_LAG || self.says(Status::Working, at)) => Vec::new(),
            End::Replied(text) if activity.working => vec![told("ChatReply", text)],
            // A whole turn has passed between two looks.
            End::Replied(text) if is_untold && at > self.found_at => {
                vec![told("ChatPrompt", &turn.prompt), told("ChatReply", text)]
            }
            End::Cancelled if is_untold && activity.halt.is_some() => {
                vec![told("ChatPrompt", &turn.prompt), event("ChatCancelled")]
            }
            _ => Vec::new(),
        }
    }

    /// `/compress` ends with a note, whatever comes of it.
    fn of_compaction(&self, activity: &Activity) -> Option<Event> {
        (self.chat?.noted_at + TITLE_LAG >= activity.compacting_since?).then(|| event("ChatNote"))
    }

    fn of_screen(&self, activity: &Activity) -> Option<Event> {
        let moved_at = activity.claimed_at.max(self.turn().map(|turn| turn.moved_at).unwrap_or_default());
        let rests = |title: Title| self.says(Status::Ready, title.since.max(moved_at) + SILENT_END);
        match activity.dialogs.iter().map(|dialog| dialog.opened_at).max() {
            _ if !activity.working || activity.compacting_since.is_some() => None,
            _ if self.title.is_some_and(rests) => Some(event("TitleReady")),
            None => self.unannounced_dialog(activity, activity.turn.is_none()),
            Some(opened_at) if self.says(Status::Working, opened_at + TITLE_LAG) => Some(event("TitleWorking")),
            // Nothing runs until every dialog of a reply has been answered, though another subagent's command may.
            Some(opened_at) => {
                let has_run = self.shell_at? > opened_at && !self.says(Status::Waiting, Millis::default());
                has_run.then(|| event("ShellStarted"))
            }
        }
    }

    /// The title asks for action for a silent command too, so it means a dialog only while none of the calls runs.
    fn unannounced_dialog(&self, activity: &Activity, is_hooked: bool) -> Option<Event> {
        let turn = self.turn().filter(|turn| self.shell_at < Some(turn.moved_at))?;
        let is_unlikely =
            |call: &&Call| (READERS.contains(&call.tool.as_str()), (DIALECT.tool)(&call.tool) == Tool::Delegation);
        let mut asked = of_call("TitleWaiting", turn.calls.iter().min_by_key(is_unlikely)?, turn);
        if is_hooked {
            (asked.turn, asked.call) = (None, None);
        }
        self.says(Status::Waiting, turn.moved_at.max(activity.answered_at + TITLE_LAG)).then_some(asked)
    }

    /// Whether the title has been read since `since`, and said this.
    fn says(&self, status: Status, since: Millis) -> bool {
        self.title.is_some_and(|title| title.status == status && title.read_at >= since)
    }
}

fn of_running(turn: &Turn, activity: &Activity) -> Vec<Event> {
    let begins = match (activity.working, &activity.turn) {
        _ if turn.end.is_some() => return Vec::new(),
        (true, None) => return Vec::new(),
        (true, Some(id)) => *id != turn.id,
        (false, _)
            if turn.moved_at > activity.claimed_at.max(activity.ending.map(|(_, at)| at).unwrap_or_default()) =>
        {
            true
        }
        (false, _) => return Vec::new(),
    };
    let told = if begins { &[][..] } else { &activity.calls };
    let is_open = |id: &_| turn.calls.iter().any(|call| call.id == *id);
    let ended = told.iter().filter(|call| !call.id.as_ref().is_some_and(is_open));
    let is_told =
        |call: &Call| told.iter().any(|told| told.id.as_ref() == Some(&call.id)) || activity.ended.contains(&call.id);
    let prompt = begins.then(|| Event { text: turn.prompt.clone(), ..of_turn("ChatPrompt", turn) });
    (prompt.into_iter())
        .chain(ended.map(|call| Event {
            call: call.id.clone(),
            tool: call.tool.clone(),
            ..of_turn("ChatResult", turn)
        }))
        .chain(turn.calls.iter().filter(|call| !is_told(call)).map(|call| of_call("ChatCall", call, turn)))
        .collect()
}

fn event(name: &str) -> Event {
    Event { name: name.into(), ..Event::default() }
}

fn of_turn(name: &str, turn: &Turn) -> Event {
    Event { turn: Some(turn.id.clone()), ..event(name) }
}

fn of_call(name: &str, call: &Call, turn: &Turn) -> Event {
    Event { call: Some(call.id.clone()), tool: call.tool.clone(), text: call.text.clone(), ..of_turn(name, turn) }
}
