//! Turns all that can be seen of one Codex directory into a self-report for each of its threads.

use super::{
    DIALECT,
    command::Role,
    pairing::{self, Place, Terminal},
    rollout::{Rollout, Turn},
    title::Activity,
};
use crate::{
    base::{text::Text, time::Millis},
    model::{
        dialect::Tool,
        input::Input,
        monitor::Known,
        process::Process,
        secrets::display,
        self_report::{Hosted, SelfReport, Status},
        session::activity::Proof,
        vitals::Vitals,
    },
};
use alloc::{boxed::Box, string::String, vec::Vec};
use core::time::Duration;

const UNSURE: &str = "is in one of several Codex terminals that andon can't tell apart; tmux would tell";
const DETACHED: &str = "goes on in Codex's server with no terminal; `codex resume` opens it";
const STRANGE: &str = "State unknown, as Codex's format has changed; run `andon doctor`";
const UNHOOKED: &str = "Dialogs can't be seen; restart Codex to load andon's hooks";

/// A turn's first hook comes within this of its beginning.
const HOOK_LAG: Duration = Duration::from_secs(1);

/// A thread whose lock some process holds.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub id: String,
    pub holder: Process,
    pub role: Role,
    /// The holder's own directory.
    pub directory: Option<String>,
    pub loaded_at: Millis,
    pub name: Option<String>,
    pub rollout: Rollout,
}

impl Loaded {
    /// The latest turn, unless it was before the thread was loaded. After a crash that one never ends.
    pub fn turn(&self) -> Option<&Turn> {
        self.rollout.turn.as_ref().filter(|turn| turn.began_at >= self.loaded_at)
    }

    pub fn open_turn(&self) -> Option<&Turn> {
        self.turn().filter(|turn| turn.outcome.is_none())
    }

    /// For a thread that has gone: how its turn ended, if that was after its last report. A job exits at once.
    pub fn last_word(&self, known: Known) -> Option<Input> {
        let (_, last) = known.hosted().find(|(_, report)| report.session == self.id)?;
        let turn = self.turn().filter(|turn| turn.outcome.is_some() && last.status != Some(Status::Idle))?;
        let hosted = Hosted { outcome: turn.outcome, text: turn.text.clone(), ..Hosted::default() };
        let (status, status_at, hosted) = (Some(Status::Idle), Some(turn.changed_at), Some(Box::new(hosted)));
        Some(Input::SelfReport(self.holder, SelfReport { status, status_at, hosted, ..last.clone() }))
    }

    fn parent(&self) -> Option<&String> {
        self.rollout.meta.as_ref()?.parent.as_ref()
    }

    fn cwd(&self) -> Option<&str> {
        self.rollout.meta.as_ref()?.cwd.as_deref()
    }
}

pub struct Survey<'a> {
    pub account: &'a str,
    pub threads: &'a [&'a Loaded],
    pub terminals: &'a [Terminal],
    /// What to say of a thread whose dialogs only hooks could show, if those are not set up.
    pub without_hooks: Option<&'static str>,
    pub known: Known<'a>,
    pub now: Millis,
}

/// A thread that is a session, and then its subagents.
struct Family<'a> {
    head: &'a Loaded,
    members: Vec<&'a Loaded>,
    last_report: Option<&'a SelfReport>,
}

impl<'a> Survey<'a> {
    /// The inputs that bring the monitor up to date, and whether any thread that matters has no certain terminal.
    pub fn inputs(&self) -> (Vec<Input>, bool) {
        let is_loaded = |id: &String| self.threads.iter().any(|thread| thread.id == *id);
        let ours = self.known.hosted().filter(|(_, report)| report.account == self.account);
        let closed = ours.filter(|(_, report)| !is_loaded(&report.session));
        let mut inputs: Vec<_> = closed.map(|(_, report)| Input::Closed(report.session.clone())).collect();

        let heads = self.threads.iter().filter(|thread| thread.parent().is_none());
        let (paired, alone): (Vec<_>, Vec<_>) = heads
            .map(|head| self.family(head))
            .partition(|family| matches!(family.head.role, Role::Terminal | Role::SharedServer));
        let places = pairing::pair(&paired.iter().map(Family::to_pair).collect::<Vec<_>>(), self.terminals, self.now);
        let placed = paired.iter().zip(places.into_iter().map(Some)).chain(alone.iter().map(|family| (family, None)));
        let mut reports: Vec<_> = placed.map(|(family, place)| (family.head, self.report(family, place))).collect();
        // A thread that proves to be part of another may have been reported already, or be named by its own hooks.
        let is_named = |thread: &Loaded| self.known.session(&thread.id).is_some();
        let parts = self.threads.iter().filter(|thread| thread.parent().is_some() && is_named(thread));
        reports.extend(parts.map(|part| (*part, SelfReport { spare: true, ..self.bare_report(part) })));

        let is_unplaced = |report: &SelfReport| report.hosted.as_ref().is_some_and(|hosted| hosted.unplaced.is_some());
        let any_unplaced = reports.iter().any(|(_, report)| !report.spare && is_unplaced(report));
        // The thread that a terminal has left goes before the next one comes, so that the two are not numbered.
        reports.sort_by_key(|(_, report)| !report.spare);
        for (thread, report) in reports {
            let (model, context_percent) = (thread.rollout.model.clone(), thread.rollout.context_percent);
            inputs.push(Input::SelfReport(thread.holder, report));
            inputs.push(Input::Vitals(Vitals {
                session: thread.id.clone(),
                model,
                context_percent,
                ..Vitals::default()
            }));
        }
        (inputs, any_unplaced)
    }

    fn family(&self, head: &'a Loaded) -> Family<'a> {
        let mut members = Vec::from([head]);
        while let Some(child) = self.threads.iter().find(|thread| {
            let is_member = |id: &String| members.iter().any(|member| member.id == *id);
            !is_member(&thread.id) && thread.parent().is_some_and(is_member)
        }) {
            members.push(child);
        }
        let last_report = self.known.hosted().map(|(_, report)| report).find(|report| report.session == head.id);
        Family { head, members, last_report }
    }

    fn bare_report(&self, thread: &Loaded) -> SelfReport {
        SelfReport {
            agent: DIALECT.name.into(),
            pid: thread.holder.pid,
            session: thread.id.clone(),
            account: self.account.into(),
            started_at: Some(thread.loaded_at),
            hosted: Some(Box::default()),
            ..SelfReport::default()
        }
    }

    /// `place` is `None` for a thread that no terminal could show.
    fn report(&self, family: &Family, place: Option<Place>) -> SelfReport {
        let (head, meta) = (family.head, family.head.rollout.meta.clone().unwrap_or_default());
        let (is_blank, is_busy) = (head.cwd().is_none() && !head.rollout.is_strange, family.is_busy());
        let terminal = if let Some(Place::Shown(index)) = place { Some(&self.terminals[index]) } else { None };
        let (owner, folder, is_listed, unplaced) = match place {
            Some(Place::Shown(_)) => {
                (terminal.map(|it| it.process), terminal.and_then(|it| it.folder.clone()), true, None)
            }
            Some(Place::Left(owner)) => (owner, None, is_busy, Some(DETACHED).filter(|_| head.role != Role::Terminal)),
            Some(Place::Unsure { stand_in }) => {
                let folder = stand_in.and_then(|index| self.terminals[index].folder.clone());
                (None, folder, stand_in.is_some() || !is_blank, Some(UNSURE))
            }
            // `codex exec --ephemeral` keeps no rollout.
            None => (None, head.directory.clone(), !is_blank || self.known.has_events(&head.id), None),
        };
        let activity = terminal.and_then(|terminal| terminal.title.as_ref()).map(|title| title.activity);
        let never_asks = head.rollout.never_asks || head.role == Role::Job;
        let (status, text) = self.status(family, activity);
        let rests = status == Status::Idle;
        let is_helper = head.role == Role::PrivateServer && meta.is_foreign;
        let subagents = family.members.iter().skip(1).filter(|member| member.open_turn().is_some());
        let mut report = SelfReport {
            cwd: head.cwd().map(String::from).or(folder),
            title: head.name.as_deref().map(display),
            scripted: head.role == Role::Job || is_helper || (meta.is_job && place.is_none()),
            pane: terminal.and_then(|terminal| terminal.pane.clone()),
            spare: !is_listed,
            blind_spot: self.lack_of_hooks(head).filter(|_| activity.is_none() && !never_asks).map(Text::from),
            ..self.bare_report(head)
        };
        let mut hosted = Hosted {
            terminal: owner,
            on_show: terminal.is_some(),
            unplaced: unplaced.map(Text::from),
            // A title that rests during a turn may have been told not to show activity.
            blind: !rests && !never_asks && activity.is_none_or(|activity| activity == Activity::Resting),
            ..Hosted::default()
        };
        if head.rollout.is_strange {
            report.blind_spot = Some(STRANGE.into());
        } else if place.is_some() || !is_blank {
            (report.status, report.status_at) = (Some(status), Some(family.dated(status, self.now)));
            hosted.outcome = head.turn().and_then(|turn| turn.outcome).filter(|_| rests);
            (hosted.text, hosted.subagents) = (text, subagents.map(|member| member.id.clone()).collect());
        }
        SelfReport { hosted: Some(Box::new(hosted)), ..report }
    }

    /// What to say if no hook will tell of the thread's dialogs. A client that was open before set-up may run none.
    fn lack_of_hooks(&self, thread: &Loaded) -> Option<&'static str> {
        let is_overdue = thread.open_turn().is_some_and(|turn| turn.moved_at.since(turn.began_at) >= HOOK_LAG);
        self.without_hooks.or((is_overdue && !self.known.has_events(&thread.id)).then_some(UNHOOKED))
    }

    /// The status, and the words that go with it. `activity` is what the thread's title shows.
    fn status(&self, family: &Family, activity: Option<Activity>) -> (Status, Text) {
        let open = || family.members.iter().filter_map(|member| member.open_turn());
        let own_text = || family.head.turn().map(|turn| turn.text.clone()).unwrap_or_default();
        let mut calling = open().filter(|turn| !turn.calls.is_empty());
        let command = calling.next().filter(|_| calling.next().is_none()).and_then(Turn::command).cloned();
        // A request outlasts its terminal, and nobody can answer it until there is another.
        let is_still_asking = family.last_report.is_some_and(|last| {
            last.status == Some(Status::Permission) && open().all(|turn| Some(turn.moved_at) <= last.status_at)
        });
        if !family.is_busy() {
            (Status::Idle, own_text())
        } else if let Some(question) = open().find_map(|turn| turn.question.as_ref()) {
            (Status::Question, question.text.clone())
        } else if activity == Some(Activity::Waiting) && self.awaits_form(&family.head.id) {
            (Status::Question, Text::default())
        } else if activity.map_or(is_still_asking, |activity| activity == Activity::Waiting) {
            (Status::Permission, command.unwrap_or_default())
        } else {
            let prompt = || family.head.open_turn().map(|turn| turn.text.clone());
            (Status::Busy, command.or_else(prompt).unwrap_or_default())
        }
    }

    /// An MCP server's form fires no hook, whereas a permission request does.
    fn awaits_form(&self, id: &str) -> bool {
        self.known.session(id).map(|session| &session.activity).is_some_and(|activity| {
            activity.calls.iter().any(|call| call.kind == Tool::External)
                && activity.dialogs.iter().all(|dialog| dialog.proof == Proof::ReportOnly)
        })
    }
}

impl<'a> Family<'a> {
    fn is_busy(&self) -> bool {
        self.members.iter().any(|member| member.open_turn().is_some())
    }

    fn changed_at(&self) -> Millis {
        let changes = self.members.iter().filter_map(|member| member.turn()).map(|turn| turn.changed_at);
        changes.fold(self.head.loaded_at, Millis::max)
    }

    /// Since when it has had `status`. A change that only the title shows dates from when it is seen.
    fn dated(&self, status: Status, now: Millis) -> Millis {
        let last = self.last_report.and_then(|last| last.status.zip(last.status_at));
        match last {
            Some((was, at)) if was == status && status != Status::Idle => {
                at.max(self.head.turn().map_or(at, |turn| turn.began_at))
            }
            // A subagent that is unloaded takes its times with it.
            Some((was, at)) if was == status => at.max(self.changed_at()),
            Some((was, _)) if status != Status::Idle && (was.is_dialog() || status.is_dialog()) => now,
            _ => self.changed_at(),
        }
    }

    fn to_pair(&self) -> pairing::Thread<'a> {
        let head = self.head;
        // A title can have the name of a side chat, but not that of a subagent.
        let titled = self.members.iter().filter(|it| it.rollout.meta.as_ref().is_none_or(|meta| meta.is_own_session));
        let name = |thread: &&'a Loaded| thread.name.as_deref().or(thread.rollout.first_prompt.as_deref());
        let same_load = self.last_report.filter(|last| last.started_at == Some(head.loaded_at));
        pairing::Thread {
            run_by: (head.role == Role::Terminal).then_some(head.holder),
            owner: same_load.and_then(|last| last.hosted.as_ref()?.terminal),
            folder: head.cwd(),
            names: titled.filter_map(name).collect(),
            loaded_at: head.loaded_at,
            used_at: head.turn().map_or(head.loaded_at, |turn| turn.began_at),
            changed_at: self.changed_at(),
            in_turn: head.open_turn().is_some(),
            is_busy: self.is_busy(),
        }
    }
}
