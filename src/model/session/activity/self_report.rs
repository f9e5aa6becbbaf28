//! What the self-report says about a session, and when it overrules the events.
//!
//! | It says | And | Then |
//! |---|---|---|
//! | Busy or idle | it has for 0.25 s | the turn has begun or ended |
//! | Busy | a dialog was on screen | the dialog was answered |
//! | Busy | 0.6 s after a permission request | another hook settled or holds the request, and no dialog is shown |
//! | Busy | after the turn's last event | work goes on: a blocked stop, a queued prompt or a background subagent |
//! | Waiting, for a menu | | the same as idle: during a turn it stays busy |
//! | Waiting | no event explains it | a permission or a question is shown, with no detail |
//! | Idle | it is over 0.25 s older than the event that began the work | it has fallen behind, and events decide |

use super::{Activity, Call, Ending, Proof, schedule::WAKE_TOLERANCE};
use crate::{
    base::time::Millis,
    model::{
        self_report::{LAG, Status},
        state::State,
    },
};
use core::time::Duration;

/// The self-report reads `idle` for up to 150 ms between two turns, and `busy` as briefly for a local command.
const FLICKER: Duration = Duration::from_millis(250);

/// How long to wait for the self-report when an event came just after it went idle: either a new turn is
/// about to show, or the event was overtaken by the user's Esc.
const OVERTAKE_TIMEOUT: Duration = Duration::from_millis(1500);

/// The client resumes 60 to 90 s after a limit resets, unless the user has cancelled that.
const RESUME_TIMEOUT: Duration = Duration::from_mins(5);

#[derive(Clone, Debug)]
pub struct Reading {
    pub status: Status,
    /// When the client wrote this status.
    pub at: Millis,
    /// When the self-report last went from rest to work.
    pub began_at: Option<Millis>,
    /// When the self-report last stopped showing a dialog.
    pub dialog_closed_at: Option<Millis>,
    /// The self-report has not held still, so this corrects nothing.
    pub outdated: bool,
    /// It says `busy` during a permission dialog too.
    pub blind: bool,
    /// A dialog that an event asks for is shown only once the self-report has it.
    pub sure: bool,
}

impl Reading {
    pub(super) fn instants(&mut self) -> impl Iterator<Item = &mut Millis> {
        [&mut self.at].into_iter().chain(&mut self.began_at).chain(&mut self.dialog_closed_at)
    }
}

/// A change that comes due unless new evidence comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Correction {
    /// The self-report is at rest, so whatever the events left open is over.
    Rest,
    /// The self-report is at work, though no event said so.
    Work,
    /// The self-report stayed busy, so a requested dialog is not on screen.
    DoubtDialog,
    /// The self-report shows a dialog that no event accounts for.
    ShowDialog,
    /// No turn followed the last background subagent.
    EndHandover,
    /// The end of a compaction was missed, or work has followed it.
    EndCompaction,
    /// The limit has reset, and the client has not resumed.
    EndPause,
    /// The round that was scheduled has not begun.
    CancelWakeup,
}

/// The status that the self-report has while this dialog is on screen.
pub(super) fn status_of(dialog: State) -> Status {
    if dialog == State::WaitingQuestion { Status::Question } else { Status::Permission }
}

impl Activity {
    pub fn status(&self) -> Option<Status> {
        self.report.as_ref().map(|report| report.status)
    }

    /// Takes the self-report's status, written at `at`. `None` means that there is no usable report.
    pub fn on_report(&mut self, status: Option<Status>, at: Millis) {
        let before = self.report.take();
        let Some(status) = status else {
            self.dialogs.retain(|dialog| dialog.proof != Proof::ReportOnly);
            // The turn's end left the last word to the self-report, which will now never speak.
            self.working &= self.ending.is_none();
            return;
        };
        let at_work = |status: Status| status == Status::Busy || status.is_dialog();
        let was = before.as_ref().map(|report| report.status);
        // A menu of the user's leaves a turn `busy`. One that takes over from a call is the client's own question.
        let holds_up_call =
            self.working && self.ending.is_none() && self.calls.iter().any(|call| call.subagent.is_none());
        let status =
            if status == Status::Menu && holds_up_call && was.is_some_and(at_work) { Status::Question } else { status };
        let mut report = before.unwrap_or(Reading {
            status,
            at,
            began_at: None,
            dialog_closed_at: None,
            outdated: false,
            blind: false,
            sure: false,
        });
        // A lead's is busy again whenever a menu closes.
        if at_work(status) && !was.is_some_and(at_work) && !(self.has_team && was == Some(Status::Menu)) {
            report.began_at = Some(at);
        }
        if was.is_some_and(Status::is_dialog) && was != Some(status) {
            report.dialog_closed_at = Some(at);
            self.leave_dialog(status, at);
        } else if status == Status::Busy && (report.outdated || was.is_some_and(Status::is_resting)) {
            // A dialog can have closed unseen, or before a rest that was too short to be certain.
            self.leave_dialog(status, at);
        }
        (report.status, report.at, report.outdated) = (status, at, false);
        self.report = Some(report);
        if status.is_dialog() && was != Some(status) && at >= self.answered_at {
            self.correct(Correction::ShowDialog, at);
        }
    }

    /// Leaves it to the events until the self-report is next read.
    pub fn outdate_report(&mut self) {
        self.report.iter_mut().for_each(|report| report.outdated = true);
    }

    fn leave_dialog(&mut self, status: Status, at: Millis) {
        let on_screen = |proof| matches!(proof, Proof::Shown | Proof::ReportOnly);
        match status {
            // Kept until the rest is certain, so that Esc does not pass through `running`.
            Status::Idle | Status::Shell | Status::Menu => {}
            Status::Permission | Status::Question => self.dialogs.retain(|dialog| !on_screen(dialog.proof)),
            // A request made just now may have overtaken the self-report's word on the dialog before it.
            Status::Busy => {
                self.dialogs.retain(|dialog| !on_screen(dialog.proof) && dialog.opened_at + FLICKER > at);
            }
        }
    }

    /// Notes that the self-report vouches for the dialog in front.
    fn mark_dialog_on_screen(&mut self) -> bool {
        let status = self.status();
        // Only the newest of the doubted can have appeared: older ones were settled without a dialog.
        let like = |state| Some(status_of(state)) == status;
        let front = self.dialogs.iter().position(|dialog| like(dialog.state) && dialog.proof != Proof::Doubted);
        let Some(index) = front.or_else(|| self.dialogs.iter().rposition(|dialog| like(dialog.state))) else {
            return false;
        };
        if self.dialogs[index].proof != Proof::ReportOnly {
            self.dialogs[index].proof = Proof::Shown;
        }
        true
    }

    /// Whether a reminder about a dialog may have been overtaken by the answer.
    pub(super) fn saw_dialog_close_lately(&self, now: Millis) -> bool {
        self.report.as_ref().and_then(|report| report.dialog_closed_at).is_some_and(|at| at + OVERTAKE_TIMEOUT > now)
    }

    /// Whether a self-report that is keeping up says that nothing is going on, and so that no dialog is open.
    pub(super) fn is_surely_at_rest(&self) -> bool {
        let rests =
            |report: &Reading| matches!(report.status, Status::Idle | Status::Shell) && report.at >= self.claimed_at;
        self.report.as_ref().is_some_and(|report| rests(report) && !report.outdated)
    }

    /// Whether the self-report is keeping up, so that it will say when the turn is over.
    pub(super) fn report_will_end_turn(&self) -> bool {
        self.report.as_ref().is_some_and(|report| match report.status {
            Status::Busy | Status::Permission | Status::Question => !self.has_team,
            Status::Idle | Status::Shell | Status::Menu => report.at >= self.claimed_at,
        })
    }

    /// Whether events alone can miss something here: there is no report, or it can't tell two dialogs apart.
    pub fn needs_clues(&self) -> bool {
        let active = self.state().is_working() || !self.dialogs.is_empty();
        let is_blind = self.report.as_ref().is_some_and(|report| report.blind);
        active && (is_blind || self.lacks_telling_report() || self.visible_dialogs().count() > 1)
    }

    pub fn deadline(&self, compact_timeout: Duration) -> Option<Millis> {
        self.next_correction(compact_timeout).map(|(due, _)| due)
    }

    /// Makes every correction that is due by `now`.
    pub fn advance(&mut self, now: Millis, compact_timeout: Duration) {
        while let Some((due, correction)) = self.next_correction(compact_timeout).filter(|(due, _)| *due <= now) {
            self.correct(correction, due);
        }
    }

    fn next_correction(&self, compact_timeout: Duration) -> Option<(Millis, Correction)> {
        let current = self.report.as_ref().filter(|report| !report.outdated);
        let by_report = current.map_or([None, None], |report| match report.status {
            Status::Idle | Status::Shell | Status::Menu => {
                [self.rest_due(report).map(|due| (due, Correction::Rest)), None]
            }
            Status::Busy => {
                let requested = self.dialogs.iter().find(|dialog| dialog.proof == Proof::Requested && !report.blind);
                let lag = if report.sure { Duration::ZERO } else { LAG };
                [
                    self.work_due(report).map(|due| (due, Correction::Work)),
                    requested.map(|dialog| (dialog.opened_at.max(report.at) + lag, Correction::DoubtDialog)),
                ]
            }
            Status::Permission | Status::Question => {
                let shown = self
                    .dialog_on_screen()
                    .is_some_and(|dialog| dialog.proof != Proof::Requested && status_of(dialog.state) == report.status);
                let ended_at = self.ending.map(|(_, at)| at).unwrap_or_default();
                [(!shown).then(|| (self.answered_at.max(ended_at) + LAG, Correction::ShowDialog)), None]
            }
        });
        let unwatched = self.compacting_since.filter(|_| self.status() != Some(Status::Busy) || self.has_team);
        let paused = self.halt.as_ref().filter(|halt| halt.state == State::Paused);
        let handover = if self.has_team { OVERTAKE_TIMEOUT } else { LAG };
        let timeouts = [
            self.compacting_since.and(self.compacted_at).map(|at| (at + LAG, Correction::EndCompaction)),
            paused.and_then(|halt| halt.resets_at).map(|at| (at + RESUME_TIMEOUT, Correction::EndPause)),
            self.schedule.wakes_at.map(|at| (at + WAKE_TOLERANCE, Correction::CancelWakeup)),
            self.handover_since.map(|since| (since + handover, Correction::EndHandover)),
            unwatched.map(|since| (since.max(self.claimed_at) + compact_timeout, Correction::EndCompaction)),
        ];
        by_report.into_iter().chain(timeouts).flatten().min()
    }

    fn rest_due(&self, report: &Reading) -> Option<Millis> {
        let open = self.working
            || self.compacting_since.is_some()
            || self.handover_since.is_some()
            || self.has_workflow
            || !(self.dialogs.is_empty() && self.calls.is_empty() && self.subagents.is_empty())
            || (report.status == Status::Idle && !self.shells.is_empty());
        if !open {
            None
        } else if report.at >= self.claimed_at {
            // A lead rests for a moment between a teammate's end and the turn in which it reads the report.
            Some(report.at + if self.has_team && self.handover_since.is_some() { OVERTAKE_TIMEOUT } else { FLICKER })
        } else {
            // A self-report that is older still has fallen behind, and the events are left to decide.
            (report.at + FLICKER >= self.claimed_at).then(|| self.claimed_at + OVERTAKE_TIMEOUT)
        }
    }

    fn work_due(&self, report: &Reading) -> Option<Millis> {
        if (self.working && self.ending.is_none()) || self.compacting_since.is_some() {
            return None;
        }
        let ended_at = self.ending.map(|(_, at)| at);
        match report.began_at {
            Some(began_at) if ended_at.is_none_or(|ended_at| began_at > ended_at) => Some(began_at + FLICKER),
            // The self-report stayed busy through the end of the turn: with a queued prompt, say.
            _ => (!self.working && self.halt.is_none() && !self.has_team).then(|| ended_at.unwrap_or_default() + LAG),
        }
    }

    fn correct(&mut self, correction: Correction, now: Millis) {
        match correction {
            Correction::Rest => self.rest(),
            Correction::Work => self.work(),
            Correction::DoubtDialog => {
                if let Some(dialog) = self.dialogs.iter_mut().find(|dialog| dialog.proof == Proof::Requested) {
                    dialog.proof = Proof::Doubted;
                }
            }
            Correction::ShowDialog => {
                if !self.mark_dialog_on_screen() {
                    let question = self.status() == Some(Status::Question);
                    let state = if question { State::WaitingQuestion } else { State::WaitingPermission };
                    self.open_dialog(state, Call::default(), Proof::ReportOnly, now);
                }
                // Whatever the answer is, work follows it.
                // A teammate's is not the lead's own, and nothing would say when that was over.
                self.working |= self.halt.is_none() && !self.has_team;
            }
            Correction::CancelWakeup => self.schedule.wakes_at = None,
            Correction::EndHandover => self.handover_since = None,
            Correction::EndCompaction => self.compacting_since = None,
            Correction::EndPause => {
                (self.halt, self.completed) = (None, true);
                (self.text, self.whole) = ("The plan limit has reset".into(), Default::default());
            }
        }
    }

    pub(super) fn rest(&mut self) {
        // With events, a turn that ends unannounced was interrupted. Without them there is no telling.
        if self.ending.is_none() && self.working {
            self.completed = !self.has_events && self.dialogs.is_empty();
            self.ending = self.report.as_ref().map(|report| (Ending::Cut, report.at));
            (self.text, self.whole) = Default::default();
        }
        (self.working, self.queued, self.has_workflow) = (false, false, false);
        (self.compacting_since, self.handover_since) = (None, None);
        self.dialogs.clear();
        self.calls.clear();
        self.subagents.clear();
        if self.status() == Some(Status::Idle) {
            self.shells.clear();
        }
    }

    /// Begins a turn that no event announced. It has an id of its own, which we have yet to hear.
    pub(super) fn work(&mut self) {
        self.working = true;
        (self.ending, self.halt, self.turn) = (None, None, None);
        self.completed = false;
    }
}
