//! Finds the session that each input is about, creating and ending sessions as it goes.

use super::{Effect, Monitor, RecentEvent, Telling};
use crate::{
    base::time::Millis,
    model::{
        alert::Cause,
        dialect::{AgentName, Signal},
        event::{Event, Origin},
        input::{Clue, Input, Update},
        names::Worktree,
        pane::Pane,
        process::Process,
        self_report::SelfReport,
        session::{Session, activity::Teammate, replace_if_known},
        state::State,
    },
};
use alloc::{collections::BTreeMap, string::String, vec::Vec};

/// As many as `GET /events` lists.
const MOST_RECENT: usize = 50;

impl Monitor {
    pub(super) fn take(&mut self, at: Millis, input: &Input) {
        let now = self.now;
        if input.session().is_some() {
            self.active_at = now;
        }
        match input {
            Input::Event(event, origin) => self.take_event(event, origin, at),
            Input::SelfReport(process, report) => match &report.hosted {
                Some(hosted) => self.take_hosted(*process, report, hosted),
                None => self.take_self_report(*process, report),
            },
            Input::Closed(id) => self.close_hosted(id),
            Input::SelfReportGone(process) => self.lose_report(*process),
            Input::SelfReportOutdated(process) => self.outdate_report(*process),
            Input::Exit(process) => self.take_exit(*process),
            Input::Suspended(process, suspended) => {
                for id in self.ids_of(|session| session.process == Some(*process)) {
                    self.change(&id, now, |session| (session.suspended, session.updated_at) = (*suspended, now));
                }
            }
            Input::Renumbered(changes) => self.renumber(changes),
            Input::Vitals(line) => {
                line.account.iter().for_each(|account| self.enrol(account, &AgentName::default()));
                self.take_report(line, at);
                if line.is_from(self.process_of(&line.session)) {
                    self.change(&line.session, now, |session| {
                        replace_if_known(&mut session.model_name, &line.model);
                        (session.context_percent, session.cache_expires_at) =
                            (line.context_percent, line.cache_expires_at);
                    });
                }
            }
            Input::Usage { account, news } => self.take_usage(account, news),
            Input::Clue { session, clue } => self.change(session, now, |session| {
                session.updated_at = if let Clue::WrittenAt(at) = clue { now.min(*at) } else { now };
                session.activity.on_clue(clue, now);
            }),
            Input::Located { root, worktree } => self.take_location(root, worktree.as_ref()),
            Input::PanesClosed(panes) => self.take_closed_panes(panes),
            Input::Remote { host, news } => self.take_remote(host, news),
            Input::Trouble { source, problem: Some(problem) } => {
                drop(self.problems.insert(source.clone(), problem.clone()))
            }
            Input::Trouble { source, problem: None } => drop(self.problems.remove(source)),
            Input::Seen(key) if !self.sessions.contains_key(key) => self.mark_seen(key),
            Input::Seen(id) => self.change(id, now, |session| session.see(now)),
            Input::InFront(id, is_in_front) => self.change(id, now, |session| session.show(*is_in_front, now)),
            Input::Snooze(key, span) if !self.sessions.contains_key(key) => self.snooze_remote(key, *span),
            Input::Snooze(id, span) => self.change(id, now, |session| session.tracker.snooze(*span, now)),
            Input::Update(update) => self.take_update(update),
            Input::Delete(id) => {
                self.end(id, now, Telling::Silently);
                // A session that is in fact alive comes back with its next event.
                self.ended.retain(|ended| ended.session != *id);
            }
            Input::Account(account) => self.take_visitor(account, &AgentName::default()),
            Input::AccountOf(agent, account) => self.take_visitor(account, agent),
            Input::Retired { account, is_watched } => self.retire(account, *is_watched),
            Input::Renamed { from, to } => self.rename(from, to),
            Input::ClockSetBack | Input::Slept(_) | Input::Tick => {}
        }
    }

    fn take_event(&mut self, event: &Event, origin: &Origin, at: Millis) {
        let (id, now, dialect) = (event.session.as_str(), self.now, self.settings.dialects.of(&origin.agent));
        let (signal, cause) =
            ((dialect.signal)(event), || Cause { event: event.name.clone(), tool: event.tool.clone() });
        origin.account.iter().for_each(|account| self.enrol(account, &origin.agent));
        if let Some(lead) = self.lead_of(event, origin) {
            // Its first event can overtake the one in which its lead names it.
            self.end(id, at, Telling::Silently);
            let Some(signal) = signal else { return };
            return self.change(&lead, at, |lead| {
                lead.activity.on_teammate(event, origin, signal, (dialect.tool)(&event.tool), now);
                lead.updated_at = now;
            });
        }
        let opens = matches!(signal, Some(Signal::Started | Signal::Alive));
        let starts = opens || matches!(signal, Some(Signal::Prompted { .. }));
        let reads = signal.is_some_and(Signal::shows_life);
        if reads && signal != Some(Signal::Ended) && (starts || !self.has_just_ended(id, origin.process)) {
            self.create(id, now);
        }
        let Some(session) = self.sessions.get_mut(id) else { return };
        let added = session.history.add(event, origin.route, now);
        let (before, owner, former) = (session.tracker.state, session.process, session.former_process);
        if let Some(listed) = &added {
            self.roster.changed(id);
            self.recent.truncate(MOST_RECENT - 1);
            self.recent.push_front(RecentEvent {
                session: id.into(),
                event: listed.clone(),
                fields: event.fields.clone(),
            });
        }
        // An event's idea of its process can be a wrapper; a self-report's can't.
        let report_of = |process: Option<Process>| process.and_then(|process| self.report(process));
        let newcomer = origin.process.filter(|_| origin.process != owner);
        let newcomer_report = report_of(newcomer).filter(|report| report.session == id).cloned();
        // Only its self-report says where a hosted session is, and when it is over.
        let hosted_in = self.hosted.get(id).map(|(_, report)| report.pane.clone());
        let moves = newcomer
            .filter(|_| hosted_in.is_none() && (report_of(owner).is_none() || newcomer_report.is_some() || opens));
        if signal == Some(Signal::Ended) {
            // The same session may be open in a second client, which carries on.
            let second_client = newcomer.is_some() && newcomer == former && report_of(owner).is_some();
            match owner.filter(|_| newcomer.is_none()) {
                _ if hosted_in.is_some() => {}
                Some(owner) => self.leave(id, owner, at, Telling::Aloud),
                None if second_client => {}
                None => self.end(id, at, Telling::Aloud),
            }
            return;
        }
        let limit = self.limit_reached(&origin.agent, origin.account.as_deref());
        self.change(id, at, |session| {
            if let Some(process) = moves.filter(|_| reads) {
                session.move_to(process);
                session.activity.on_report(newcomer_report.and_then(|report| report.status), now);
            }
            session.learn_from_event(event, origin);
            hosted_in.into_iter().for_each(|pane| session.pane = pane);
            // A client that only shows other sessions passes on their news under its own id.
            if let Some(signal) =
                signal.filter(|signal| added.is_some() && !(session.spare && *signal == Signal::SomeoneWaits))
            {
                session.activity.on_event(event, signal, (dialect.tool)(&event.tool), now);
                session.activity.meet_limit(limit);
                if reads {
                    session.updated_at = now;
                    session.tracker.cause = cause();
                }
            }
        });
        if let Some(session) =
            self.sessions.get(id).filter(|session| added.is_some() && session.tracker.state.is_some())
        {
            let mut due = session.tracker.heard(&self.settings.triggers, &cause(), before, at);
            // The client has yet to confirm that it rests, but a user's hook on this event expects to be told so.
            if signal.is_some_and(Signal::completes_turn) && session.activity.subagents() == 0 {
                due.iter_mut()
                    .filter(|due| due.state == Some(State::Running))
                    .for_each(|due| due.state = Some(State::WaitingInput));
            }
            self.alert(id, due);
        }
    }

    /// The session whose teammate in a pane sent this event, if one did. Such a teammate makes no self-report.
    fn lead_of(&self, event: &Event, origin: &Origin) -> Option<String> {
        if (event.role.is_empty() && event.subagent.is_none())
            || origin.process.is_some_and(|own| self.report(own).is_some())
        {
            return None;
        }
        let pane = origin.pane.as_ref().map(|pane| &pane.id);
        let awaits = |lead: &Session| {
            !event.role.is_empty()
                && lead.activity.awaited_teammate(pane).is_some()
                && (pane.is_some() || lead.root == origin.root)
        };
        let others = || self.sessions.iter().filter(|(id, _)| **id != event.session);
        let lead = others().find(|(_, lead)| lead.activity.teammate(&event.session).is_some());
        lead.or_else(|| others().find(|(_, lead)| awaits(lead))).map(|(id, _)| id.clone())
    }

    fn take_location(&mut self, root: &str, worktree: Option<&Worktree>) {
        match worktree {
            Some(worktree) => self.worktrees.insert(root.into(), worktree.clone()),
            None => self.worktrees.remove(root),
        };
        self.roster.all_changed();
        self.ids_of(|session| session.root.as_deref() == Some(root)).iter().for_each(|id| self.number(id));
    }

    /// Whether this is a straggler from a session that has ended, rather than the session resumed.
    pub(super) fn has_just_ended(&self, id: &str, process: Option<Process>) -> bool {
        self.ended.iter().any(|ended| {
            ended.session == id && (process.is_none() || ended.process.is_none() || ended.process == process)
        })
    }

    fn take_self_report(&mut self, process: Process, report: &SelfReport) {
        let now = self.now;
        let before = self.reports.insert(process.pid, (process, report.clone())).filter(|(old, _)| *old == process);
        let before = before.map(|(_, report)| report);
        // The client's own time is the better one, unless it has not moved along with the status.
        let written_at = match &before {
            Some(before) if before.has_status_of(report) => None,
            Some(before) if report.status_at <= before.status_at => Some(now),
            _ => Some(
                report
                    .status_at
                    .or(report.started_at.filter(|_| report.status.is_none()))
                    .map_or(now, |at| at.min(now)),
            ),
        };
        if before.as_ref().is_some_and(|before| before.session == report.session && before.cwd != report.cwd) {
            self.sessions.entry(report.session.clone()).and_modify(|session| session.moved = true);
        }
        if let Some(left) = before.filter(|before| before.session != report.session) {
            self.leave(&left.session, process, now, Telling::Aloud);
            // That session may come back, but the client's next one still inherits its number.
            let just_left = self.ended.iter_mut().filter(|ended| ended.session == left.session && ended.at >= now);
            just_left.for_each(|ended| ended.session.clear());
        }
        let known = self.sessions.get(&report.session);
        if known.is_none() && self.has_just_ended(&report.session, Some(process)) {
            return;
        }
        match written_at {
            Some(at) => self.attach(process, report, at),
            None if known.is_none() => self.attach(process, report, report.status_at.map_or(now, |at| at.min(now))),
            None if known.is_some_and(|session| session.process == Some(process)) => {
                self.change(&report.session, now, |session| session.learn_from_report(report));
            }
            None => {}
        }
    }

    /// Makes `process` the owner of the session in its self-report.
    fn attach(&mut self, process: Process, report: &SelfReport, written_at: Millis) {
        self.create(&report.session, written_at);
        self.change(&report.session, written_at, |session| {
            session.move_to(process);
            session.learn_from_report(report);
            session.take_status(report, written_at);
        });
    }

    /// `process` no longer has this session open. The session ends, unless another client has it too.
    fn leave(&mut self, id: &str, process: Process, at: Millis, telling: Telling) {
        if self.sessions.get(id).is_none_or(|session| session.process != Some(process)) {
            return;
        }
        match self.reports.values().find(|(other, report)| report.session == id && *other != process).cloned() {
            Some((other, report)) => self.attach(other, &report, self.now),
            None => self.end(id, at, telling),
        }
    }

    fn lose_report(&mut self, process: Process) {
        let Some(id) = self.report(process).map(|report| report.session.clone()) else { return };
        self.reports.remove(&process.pid);
        let now = self.now;
        match self.sessions.get(&id).filter(|session| session.process == Some(process)) {
            Some(session) if session.activity.has_events() => {
                self.change(&id, now, |session| session.activity.on_report(None, now))
            }
            Some(_) => {
                // The self-report was all that was known, and if it comes back, so does the session.
                self.leave(&id, process, now, Telling::Aloud);
                self.ended.retain(|ended| ended.session != id);
            }
            None => {}
        }
    }

    fn outdate_report(&mut self, process: Process) {
        if let Some(id) = self.report(process).map(|report| report.session.clone())
            && self.process_of(&id) == Some(process)
        {
            self.change(&id, self.now, |session| session.activity.outdate_report());
        }
    }

    fn take_exit(&mut self, process: Process) {
        self.hosted.retain(|_, (host, _)| *host != process);
        if self.report(process).is_some() {
            self.reports.remove(&process.pid);
        }
        for id in self.ids_of(|session| session.process == Some(process)) {
            // A client that is out of our sight is known to have ended only when it tidies up after itself.
            self.leave(
                &id,
                process,
                self.now,
                if process.local_pid().is_some() { Telling::AsDeath } else { Telling::Aloud },
            );
        }
        let (now, is_it) = (self.now, |teammate: &Teammate| teammate.process == Some(process));
        for id in self.ids_of(|lead| lead.activity.teammates.iter().any(is_it)) {
            self.change(&id, now, |lead| lead.activity.dismiss(is_it, now));
        }
    }

    fn renumber(&mut self, changes: &[(Process, Process)]) {
        let new = |old: Process| changes.iter().find(|(from, _)| *from == old).map_or(old, |(_, to)| *to);
        self.hosted.values_mut().for_each(|(host, _)| *host = new(*host));
        let reports = core::mem::take(&mut self.reports).into_values();
        self.reports = reports.map(|(process, report)| (new(process).pid, (new(process), report))).collect();
        for id in self.ids_of(|session| session.process.is_some()) {
            self.change(&id, self.now, |session| session.process = session.process.map(new));
        }
    }

    /// A session with no known process ends when its pane closes,
    /// or when a later session is in that pane.
    fn take_closed_panes(&mut self, closed: &[Pane]) {
        let mut latest = BTreeMap::new();
        for session in self.sessions.values() {
            if let Some(pane) = &session.pane {
                let at = latest.entry(pane.clone()).or_insert(session.updated_at);
                *at = session.updated_at.max(*at);
            }
        }
        let stale =
            |session: &Session, pane: &Pane| closed.contains(pane) || latest.get(pane) > Some(&session.updated_at);
        for id in self.ids_of(|session| {
            session.process.is_none() && session.pane.as_ref().is_some_and(|pane| stale(session, pane))
        }) {
            self.end(&id, self.now, Telling::Aloud);
        }
    }

    fn take_update(&mut self, update: &Update) {
        let now = self.now;
        self.create(&update.session, now);
        let first = self.effects.len();
        self.change(&update.session, now, |session| {
            session.activity.declare(update.state, now);
            session.cwd.clone_from(&update.cwd);
            session.root = Some(update.cwd.clone());
            replace_if_known(&mut session.name, &update.name);
            replace_if_known(&mut session.pane, &update.pane);
            session.updated_at = now;
        });
        self.change(&update.session, now, |session| session.tracker.silence());
        self.effects.extract_if(first.., |effect| matches!(effect, Effect::Alert(_))).for_each(drop);
    }

    pub(super) fn ids_of(&self, wanted: impl Fn(&Session) -> bool) -> Vec<String> {
        self.sessions.iter().filter(|(_, session)| wanted(session)).map(|(id, _)| id.clone()).collect()
    }
}
