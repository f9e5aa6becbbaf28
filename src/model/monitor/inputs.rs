//! Finds the session that each input is about, creating and ending sessions as it goes.

use super::{Effect, Monitor, RecentEvent, Telling};
use crate::model::{
    alert::Cause,
    dialect::{AgentName, Signal},
    hook::{Hook, Origin},
    input::{Input, Update},
    names::Worktree,
    pane::Pane,
    process::Process,
    session::{Session, replace_if_known},
    session_file::SessionFile,
    state::State,
    time::Millis,
};
use alloc::{collections::BTreeMap, string::String, vec::Vec};

/// More config directories than anyone has accounts.
const MOST_ACCOUNTS: usize = 32;

/// As many as `GET /events` lists.
const MOST_RECENT: usize = 50;

impl Monitor {
    pub(super) fn take(&mut self, at: Millis, input: &Input) {
        let now = self.now;
        if input.session().is_some() {
            self.active_at = now;
        }
        match input {
            Input::Hook(hook, origin) => self.take_hook(hook, origin, at),
            Input::File(process, file) => self.take_file(*process, file),
            Input::FileGone(process) => self.lose_file(*process),
            Input::FileOutdated(process) => self.outdate_file(*process),
            Input::Exit(process) => self.take_exit(*process),
            Input::Renumbered(changes) => self.renumber(changes),
            Input::StatusLine(line) => {
                self.take_report(line, at);
                if line.is_from(self.process_of(&line.session)) {
                    self.change(&line.session, now, |session| {
                        replace_if_known(&mut session.model_name, &line.model);
                        session.context_percent = line.context_percent;
                    });
                }
            }
            Input::Usage { account, news } => self.take_usage(account, news),
            Input::Sign { session, sign } => self.change(session, now, |session| {
                session.updated_at = now;
                session.activity.on_sign(sign, now);
            }),
            Input::Located { root, worktree } => self.take_location(root, worktree.as_ref()),
            Input::PanesClosed(panes) => self.take_closed_panes(panes),
            Input::Remote { host, news } => self.take_remote(host, news),
            Input::Trouble { source, problem: Some(problem) } => {
                drop(self.problems.insert(source.clone(), problem.clone()))
            }
            Input::Trouble { source, problem: None } => drop(self.problems.remove(source)),
            Input::Seen(key) if !self.sessions.contains_key(key) => self.mark_seen(key),
            Input::Seen(id) => self.change(id, now, Session::see),
            Input::Update(update) => self.take_update(update),
            Input::Delete(id) => {
                self.end(id, now, Telling::Silently);
                // A session that is in fact alive comes back with its next event.
                self.ended.retain(|ended| ended.session != *id);
            }
            Input::Account(account) => self.hear_of(account, &AgentName::default()),
            Input::ClockSetBack | Input::Slept(_) | Input::Tick => {}
        }
    }

    fn take_hook(&mut self, hook: &Hook, origin: &Origin, at: Millis) {
        let (id, now, dialect) = (hook.session.as_str(), self.now, self.settings.dialects.of(&origin.agent));
        let (signal, cause) = ((dialect.signal)(hook), || Cause { event: hook.name.clone(), tool: hook.tool.clone() });
        origin.account.iter().for_each(|account| self.hear_of(account, &origin.agent));
        let opens = matches!(signal, Some(Signal::Started | Signal::Alive));
        let starts = opens || matches!(signal, Some(Signal::Prompted { .. }));
        let reads = signal.is_some_and(Signal::shows_life);
        if reads && signal != Some(Signal::Ended) && (starts || !self.has_just_ended(id, origin.process)) {
            self.create(id, now);
        }
        let Some(session) = self.sessions.get_mut(id) else { return };
        let added = session.history.add(hook, origin.route, now);
        let (before, owner, former) = (session.standing.state, session.process, session.former_process);
        if let Some(event) = &added {
            self.roster.changed(id);
            self.recent.truncate(MOST_RECENT - 1);
            self.recent.push_front(RecentEvent {
                session: id.into(),
                event: event.clone(),
                fields: hook.fields.clone(),
            });
        }
        // A hook's idea of its process can be a wrapper; a session file's can't.
        let file_of = |process: Option<Process>| process.and_then(|process| self.file(process));
        let newcomer = origin.process.filter(|_| origin.process != owner);
        let newcomer_file = file_of(newcomer).filter(|file| file.session == id).cloned();
        let moves = newcomer.filter(|_| file_of(owner).is_none() || newcomer_file.is_some() || opens);
        if signal == Some(Signal::Ended) {
            // The same session may be open in a second client, which carries on.
            let second_client = newcomer.is_some() && newcomer == former && file_of(owner).is_some();
            match owner.filter(|_| newcomer.is_none()) {
                Some(owner) => self.leave(id, owner, at),
                None if second_client => {}
                None => self.end(id, at, Telling::Aloud),
            }
            return;
        }
        let limit = self.limit_reached(origin.account.as_deref());
        self.change(id, at, |session| {
            if let Some(process) = moves.filter(|_| reads) {
                session.move_to(process);
                session.activity.on_file(newcomer_file.and_then(|file| file.status), now);
            }
            session.learn_from_hook(hook, origin);
            if let Some(signal) = signal.filter(|_| added.is_some()) {
                session.activity.on_hook(hook, signal, (dialect.tool)(&hook.tool), now);
                session.activity.meet_limit(limit);
                if reads {
                    session.updated_at = now;
                    session.standing.cause = cause();
                }
            }
        });
        if let Some(session) =
            self.sessions.get(id).filter(|session| added.is_some() && session.standing.state.is_some())
        {
            let mut due = session.standing.heard(&self.settings.triggers, &cause(), before, at);
            // The client has yet to confirm that it rests, but a user's hook on this event expects to be told so.
            if signal == Some(Signal::TurnDone) && session.activity.subagents() == 0 {
                due.iter_mut()
                    .filter(|due| due.state == Some(State::Running))
                    .for_each(|due| due.state = Some(State::WaitingInput));
            }
            self.alert(id, due);
        }
    }

    fn take_location(&mut self, root: &str, worktree: Option<&Worktree>) {
        match worktree {
            Some(worktree) => self.worktrees.insert(root.into(), worktree.clone()),
            None => self.worktrees.remove(root),
        };
        self.roster.all_changed();
    }

    fn hear_of(&mut self, account: &String, agent: &AgentName) {
        if !self.accounts.contains(account) {
            self.accounts.truncate(MOST_ACCOUNTS - 1);
            self.accounts.insert(0, account.clone());
            self.account_agents.retain(|known, _| self.accounts.contains(known));
            self.account_agents.extend((!agent.is_empty()).then(|| (account.clone(), agent.clone())));
        }
    }

    /// Whether this is a straggler from a session that has ended, rather than the session resumed.
    fn has_just_ended(&self, id: &str, process: Option<Process>) -> bool {
        self.ended.iter().any(|ended| {
            ended.session == id && (process.is_none() || ended.process.is_none() || ended.process == process)
        })
    }

    fn take_file(&mut self, process: Process, file: &SessionFile) {
        let now = self.now;
        let before = self.files.insert(process.pid, (process, file.clone())).filter(|(old, _)| *old == process);
        let before = before.map(|(_, file)| file);
        // The client's own time is the better one, unless it has not moved along with the status.
        let written_at = match &before {
            Some(before) if before.has_status_of(file) => None,
            Some(before) if file.status_at <= before.status_at => Some(now),
            _ => {
                Some(file.status_at.or(file.started_at.filter(|_| file.status.is_none())).map_or(now, |at| at.min(now)))
            }
        };
        if let Some(left) = before.filter(|before| before.session != file.session) {
            self.leave(&left.session, process, now);
            self.ended.retain(|ended| ended.session != left.session || ended.at < now);
        }
        let known = self.sessions.get(&file.session);
        if known.is_none() && self.has_just_ended(&file.session, Some(process)) {
            return;
        }
        match written_at {
            Some(at) => self.attach(process, file, at),
            None if known.is_none() => self.attach(process, file, file.status_at.map_or(now, |at| at.min(now))),
            None if known.is_some_and(|session| session.process == Some(process)) => {
                self.change(&file.session, now, |session| session.learn_from_file(file));
            }
            None => {}
        }
    }

    /// Makes `process` the owner of the session in its file.
    fn attach(&mut self, process: Process, file: &SessionFile, written_at: Millis) {
        self.create(&file.session, written_at);
        self.change(&file.session, written_at, |session| {
            session.move_to(process);
            session.learn_from_file(file);
            session.take_status(file, written_at);
        });
    }

    /// `process` no longer has this session open. The session ends, unless another client has it too.
    fn leave(&mut self, id: &str, process: Process, at: Millis) {
        if self.sessions.get(id).is_none_or(|session| session.process != Some(process)) {
            return;
        }
        match self.files.values().find(|(other, file)| file.session == id && *other != process).cloned() {
            Some((other, file)) => self.attach(other, &file, self.now),
            None => self.end(id, at, Telling::Aloud),
        }
    }

    fn lose_file(&mut self, process: Process) {
        let Some(id) = self.file(process).map(|file| file.session.clone()) else { return };
        self.files.remove(&process.pid);
        let now = self.now;
        match self.sessions.get(&id).filter(|session| session.process == Some(process)) {
            Some(session) if session.activity.is_hooked() => {
                self.change(&id, now, |session| session.activity.on_file(None, now))
            }
            Some(_) => {
                // The file was all that was known, and if it comes back, so does the session.
                self.leave(&id, process, now);
                self.ended.retain(|ended| ended.session != id);
            }
            None => {}
        }
    }

    fn outdate_file(&mut self, process: Process) {
        if let Some(id) = self.file(process).map(|file| file.session.clone())
            && self.process_of(&id) == Some(process)
        {
            self.change(&id, self.now, |session| session.activity.outdate_file());
        }
    }

    fn take_exit(&mut self, process: Process) {
        if self.file(process).is_some() {
            self.files.remove(&process.pid);
        }
        for id in self.ids_of(|session| session.process == Some(process)) {
            self.leave(&id, process, self.now);
        }
    }

    fn renumber(&mut self, changes: &[(Process, Process)]) {
        let new = |old: Process| changes.iter().find(|(from, _)| *from == old).map_or(old, |(_, to)| *to);
        let files = core::mem::take(&mut self.files).into_values();
        self.files = files.map(|(process, file)| (new(process).pid, (new(process), file))).collect();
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
        self.change(&update.session, now, |session| session.standing.silence());
        self.effects.extract_if(first.., |effect| matches!(effect, Effect::Alert(_))).for_each(drop);
    }

    pub(super) fn ids_of(&self, wanted: impl Fn(&Session) -> bool) -> Vec<String> {
        self.sessions.iter().filter(|(_, session)| wanted(session)).map(|(id, _)| id.clone()).collect()
    }
}
