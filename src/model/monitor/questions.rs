//! What the host asks of the monitor in order to know what to watch, and what is news.

use super::Monitor;
use crate::{
    base::{text::Text, time::Millis},
    model::{
        dialect::Signal,
        event::Fields,
        hiding::Hider,
        input::{Clue, Input},
        pane::Pane,
        process::Process,
        self_report::{Hosted, SelfReport},
        session::Session,
        state::State,
        view::EventView,
    },
};
use alloc::{string::String, sync::Arc, vec::Vec};
use core::time::Duration;

/// A growing transcript is journalled this often, which is plenty for a timeout of minutes.
const LIFE_SIGN_INTERVAL: Duration = Duration::from_mins(1);

/// A transcript is looked at from this long before its session would be called quiet.
const QUIET_NOTICE: Duration = Duration::from_secs(30);

pub struct Pulse {
    pub session: String,
    /// Its client, and whether that is known to be stopped.
    pub process: Option<Process>,
    pub suspended: bool,
    pub updated_at: Millis,
    /// Set while it matters when this was last written.
    pub transcript: Option<String>,
}

/// A session of which it matters whether its pane is in front of the user.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sought {
    pub id: String,
    pub pane: Option<Pane>,
    /// When it began to wait.
    pub since: Millis,
    /// It goes on mattering. A dialog that is found to be out of sight needs no second look.
    pub recurs: bool,
}

/// One of the latest events of any session.
#[derive(Clone, Debug, PartialEq)]
pub struct RecentEvent {
    pub session: String,
    pub event: Arc<EventView>,
    pub fields: Fields,
}

impl Monitor {
    /// The time of the latest input.
    pub fn now(&self) -> Millis {
        self.now
    }

    /// Whether `input` could change anything. Sources that look again and again need not keep track.
    pub fn is_news(&self, input: &Input) -> bool {
        match input {
            Input::SelfReport(process, _) => {
                let kept = Hider::input(self.settings.hider, input);
                let Input::SelfReport(_, report) = &*kept else { return true };
                let hosted = self.hosted.get(&report.session).filter(|(host, _)| host == process);
                hosted.map(|(_, known)| known).or(self.report(*process)) != Some(report)
            }
            Input::Closed(session) => self.hosted.contains_key(session),
            Input::SelfReportGone(process) => self.report(*process).is_some(),
            Input::Exit(process) => self.processes().any(|known| known == *process),
            Input::Account(account) | Input::AccountOf(_, account) => !self.visitors.contains(account),
            Input::Located { root, worktree } => self.worktrees.get(root) != worktree.as_ref(),
            Input::InFront(id, is_in_front) => self.sessions.get(id).is_some_and(|session| {
                let is_watched = session.tracker.watched_until.is_some();
                let matters = session.shows_unseen() || session.tracker.can_be_watched(self.now);
                if *is_in_front { matters && !is_watched } else { is_watched }
            }),
            Input::Usage { account, news } => self.usage.is_news(account, news) || self.is_retired(account),
            Input::Vitals(line)
                if line.account.is_some() && self.usage.is_new_report(&line.reporter(), &line.usage) =>
            {
                true
            }
            Input::Vitals(line) => self.sessions.get(&line.session).is_some_and(|session| {
                let differs = (session.context_percent, session.cache_expires_at)
                    != (line.context_percent, line.cache_expires_at)
                    || (line.model.is_some() && session.model_name != line.model);
                differs && line.is_from(session.process)
            }),
            Input::Clue { session, clue } => self.sessions.get(session).is_some_and(|session| match clue {
                Clue::Written => session.process.is_none() && self.now.since(session.updated_at) >= LIFE_SIGN_INTERVAL,
                Clue::WrittenAt(at) => *at > session.updated_at,
                _ => session.activity.heeds(clue),
            }),
            _ => true,
        }
    }

    /// If `input` shows that a self-report has not held still since it was read, the input that says so.
    pub fn outdated_by(&self, input: &Input) -> Option<Input> {
        match input {
            Input::SelfReport(process, report) if self.report(*process)?.has_status_of(report) => None,
            Input::SelfReport(process, _) | Input::SelfReportGone(process) | Input::Exit(process) => {
                Some(Input::SelfReportOutdated(*process))
            }
            _ => None,
        }
    }

    /// Whether a sleep of the machine would hold back an alert, or show as work, until it is noticed.
    pub fn minds_sleep(&self) -> bool {
        let minds = |Session { tracker, .. }: &Session| {
            tracker.state.is_some_and(State::is_working) || tracker.deadline(&self.settings.triggers).is_some()
        };
        self.remotes_deadline().is_some() || self.sessions.values().any(minds)
    }

    /// What `input` means, if it is an event.
    pub fn signal_of(&self, input: &Input) -> Option<Signal> {
        let Input::Event(event, origin) = input else { return None };
        (self.settings.dialects.of(&origin.agent).signal)(event)
    }

    pub fn report(&self, process: Process) -> Option<&SelfReport> {
        self.reports.get(&process.pid).filter(|(owner, _)| *owner == process).map(|(_, report)| report)
    }

    /// Every process whose exit matters, some more than once.
    pub fn processes(&self) -> impl Iterator<Item = Process> {
        let of_hosted =
            self.hosted.iter().flat_map(|(id, (host, _))| [Some(*host), self.hosted(id).and_then(Hosted::shown_by)]);
        let of_sessions = self.sessions.values().flat_map(|session| {
            session.activity.teammates.iter().map(|teammate| teammate.process).chain([session.process]).flatten()
        });
        self.reports.values().map(|(process, _)| *process).chain(of_sessions).chain(of_hosted.flatten())
    }

    /// What no event or file tells of, and so has to be looked at now and then.
    pub fn pulses(&self, now: Millis) -> impl Iterator<Item = Pulse> {
        self.sessions.iter().filter(|(_, session)| session.tracker.state.is_some()).map(move |(id, session)| {
            let nearly_quiet = session.quiet_at().is_some_and(|at| at <= now + QUIET_NOTICE);
            Pulse {
                session: id.clone(),
                process: session.process,
                suspended: session.suspended,
                updated_at: session.updated_at,
                transcript: session.transcript.clone().filter(|_| nearly_quiet),
            }
        })
    }

    /// What is unseen, or about to be announced.
    pub fn sought(&self) -> Vec<Sought> {
        let placed = self.sessions.iter().filter(|(_, session)| session.process.is_some() || session.pane.is_some());
        let sought = placed.filter_map(|(id, session @ Session { tracker, .. })| {
            let recurs = session.shows_unseen() || tracker.watched_until.is_some();
            (recurs || tracker.can_be_watched(self.now)).then(|| Sought {
                id: id.clone(),
                pane: session.pane.clone(),
                since: tracker.since,
                recurs,
            })
        });
        sought.collect()
    }

    /// Whether any session is known to be alive only by its pane.
    pub fn depends_on_panes(&self) -> bool {
        self.sessions.values().any(|session| session.process.is_none() && session.pane.is_some())
    }

    /// The ids of all sessions, shown or not.
    pub fn session_ids(&self) -> impl Iterator<Item = &str> {
        self.sessions.keys().map(String::as_str)
    }

    /// How many events the session has had.
    pub fn event_count(&self, id: &str) -> Option<u64> {
        Some(self.sessions.get(id)?.history.events.first().map_or(0, |newest| newest.number))
    }

    pub fn process_of(&self, id: &str) -> Option<Process> {
        match self.sessions.get(id) {
            Some(session) => session.process,
            None => self.sessions.values().find_map(|lead| lead.activity.teammate(id))?.process,
        }
    }

    pub fn root_of(&self, id: &str) -> Option<&str> {
        self.sessions.get(id)?.root.as_deref()
    }

    pub fn pane_of(&self, id: &str) -> Option<&Pane> {
        self.sessions.get(id)?.pane.as_ref()
    }

    pub fn state_of(&self, id: &str) -> Option<State> {
        self.sessions.get(id).map_or_else(|| self.remotes.state_of(id), |session| session.tracker.state)
    }

    /// As in the view, which costs far more to make.
    pub fn is_unseen(&self, id: &str) -> bool {
        self.sessions.get(id).is_some_and(|session| session.shows_unseen())
    }

    /// The fact that decides a session's state.
    pub fn reason_for(&self, id: &str) -> Option<String> {
        let session = self.sessions.get(id)?;
        if session.suspended {
            return Some("its process is stopped; `fg` in its terminal lets it go on".into());
        }
        Some(session.activity.decide().1.replace("{source}", self.settings.dialects.of(&session.agent).report_source))
    }

    pub fn project_name(&self, root: &str) -> Text {
        self.settings.nicknames.project(root, self.worktrees.get(root))
    }

    /// A session with no known project goes by the start of its id.
    pub(super) fn project_of(&self, id: &str, session: &Session) -> Text {
        let project = self.project_name(session.root.as_deref().unwrap_or_default());
        if project.is_empty() { Text::new(&id[..id.floor_char_boundary(8)]) } else { project }
    }

    /// Newest first, each with the name of its session's project.
    pub fn recent_events(&self) -> Vec<(RecentEvent, Text)> {
        let name = |root| self.project_name(root);
        let named =
            |recent: &RecentEvent| (recent.clone(), self.root_of(&recent.session).map(name).unwrap_or_default());
        self.recent.iter().map(named).collect()
    }
}
