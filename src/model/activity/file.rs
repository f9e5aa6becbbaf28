//! What the session file says about a session, and when it overrules the hooks.

use super::{Activity, Call, Ending, Proof};
use crate::model::{
    session_file::{LAG, Status},
    state::State,
    time::Millis,
};
use core::time::Duration;

/// The file reads `idle` for up to 150 ms between two turns, and `busy` as briefly for a local command.
const FLICKER: Duration = Duration::from_millis(250);

/// How long to wait for the file when a hook came just after it went idle: either a new turn is
/// about to show, or the hook was overtaken by the user's Esc.
const OVERTAKE_TIMEOUT: Duration = Duration::from_millis(1500);

/// The client resumes 60 to 90 s after a limit resets, unless the user has cancelled that.
const RESUME_TIMEOUT: Duration = Duration::from_mins(5);

#[derive(Clone, Debug)]
pub struct Reading {
    pub status: Status,
    /// When the client wrote this status.
    pub at: Millis,
    /// When the file last went from rest to work.
    pub began_at: Option<Millis>,
    /// When the file last stopped showing a dialog.
    pub dialog_closed_at: Option<Millis>,
    /// The file has not held still, so this corrects nothing.
    pub outdated: bool,
}

impl Reading {
    pub(super) fn instants(&mut self) -> impl Iterator<Item = &mut Millis> {
        [&mut self.at].into_iter().chain(&mut self.began_at).chain(&mut self.dialog_closed_at)
    }
}

/// A change that comes due unless new evidence comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Correction {
    /// The file is at rest, so whatever the hooks left open is over.
    Rest,
    /// The file is at work, though no hook said so.
    Work,
    /// The file stayed busy, so a requested dialog is not on screen.
    DoubtDialog,
    /// The file shows a dialog that no hook accounts for.
    ShowDialog,
    /// No turn followed the last background subagent.
    EndHandover,
    /// The end of a compaction was missed, or work has followed it.
    EndCompaction,
    /// The limit has reset, and the client has not resumed.
    EndPause,
}

/// The status that the file has while this dialog is on screen.
pub(super) fn status_of(dialog: State) -> Status {
    if dialog == State::WaitingQuestion { Status::Question } else { Status::Permission }
}

impl Activity {
    pub(super) fn status(&self) -> Option<Status> {
        self.file.as_ref().map(|file| file.status)
    }

    /// Takes the file's status, written at `at`. `None` means that there is no usable file.
    pub fn on_file(&mut self, status: Option<Status>, at: Millis) {
        let before = self.file.take();
        let Some(status) = status else {
            self.dialogs.retain(|dialog| dialog.proof != Proof::FileOnly);
            // The turn's end left the last word to the file, which will now never speak.
            self.working &= self.ending.is_none();
            return;
        };
        let at_work = |status: Status| status == Status::Busy || status.is_dialog();
        let was = before.as_ref().map(|file| file.status);
        let mut file =
            before.unwrap_or(Reading { status, at, began_at: None, dialog_closed_at: None, outdated: false });
        if at_work(status) && !was.is_some_and(at_work) {
            file.began_at = Some(at);
        }
        if was.is_some_and(Status::is_dialog) && was != Some(status) {
            file.dialog_closed_at = Some(at);
            self.leave_dialog(status, at);
        } else if status == Status::Busy && (file.outdated || was.is_some_and(Status::is_resting)) {
            // A dialog can have closed unseen, or before a rest that was too short to be certain.
            self.leave_dialog(status, at);
        }
        (file.status, file.at, file.outdated) = (status, at, false);
        self.file = Some(file);
        if status.is_dialog() && was != Some(status) && at >= self.answered_at {
            self.correct(Correction::ShowDialog, at);
        }
    }

    /// Leaves it to the hooks until the file is next read.
    pub fn outdate_file(&mut self) {
        self.file.iter_mut().for_each(|file| file.outdated = true);
    }

    fn leave_dialog(&mut self, status: Status, at: Millis) {
        let on_screen = |proof| matches!(proof, Proof::Shown | Proof::FileOnly);
        match status {
            // Kept until the rest is certain, so that Esc does not pass through `running`.
            Status::Idle | Status::Shell | Status::Menu => {}
            Status::Permission | Status::Question => self.dialogs.retain(|dialog| !on_screen(dialog.proof)),
            // A request made just now may have overtaken the file's word on the dialog before it.
            Status::Busy => {
                self.dialogs.retain(|dialog| !on_screen(dialog.proof) && dialog.opened_at + FLICKER > at);
            }
        }
    }

    /// Notes that the file vouches for the dialog in front.
    fn mark_dialog_on_screen(&mut self) -> bool {
        let status = self.status();
        // Only the newest of the doubted can have appeared: older ones were settled without a dialog.
        let like = |state| Some(status_of(state)) == status;
        let front = self.dialogs.iter().position(|dialog| like(dialog.state) && dialog.proof != Proof::Doubted);
        let Some(index) = front.or_else(|| self.dialogs.iter().rposition(|dialog| like(dialog.state))) else {
            return false;
        };
        if self.dialogs[index].proof != Proof::FileOnly {
            self.dialogs[index].proof = Proof::Shown;
        }
        true
    }

    /// Whether a reminder about a dialog may have been overtaken by the answer.
    pub(super) fn saw_dialog_close_lately(&self, now: Millis) -> bool {
        self.file.as_ref().and_then(|file| file.dialog_closed_at).is_some_and(|at| at + OVERTAKE_TIMEOUT > now)
    }

    /// Whether the file is keeping up, so that it will say when the turn is over.
    pub(super) fn file_will_end_turn(&self) -> bool {
        self.file.as_ref().is_some_and(|file| match file.status {
            Status::Busy | Status::Permission | Status::Question => true,
            Status::Idle | Status::Shell | Status::Menu => file.at >= self.claimed_at,
        })
    }

    /// Whether hooks alone can miss something here: there is no file, or it can't tell two dialogs apart.
    pub fn needs_signs(&self) -> bool {
        let active = self.state().is_working() || !self.dialogs.is_empty();
        active && (self.file.is_none() || self.visible_dialogs().count() > 1)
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
        let current = self.file.as_ref().filter(|file| !file.outdated);
        let by_file = current.map_or([None, None], |file| match file.status {
            Status::Idle | Status::Shell | Status::Menu => {
                [self.rest_due(file).map(|due| (due, Correction::Rest)), None]
            }
            Status::Busy => {
                let requested = self.dialogs.iter().find(|dialog| dialog.proof == Proof::Requested);
                [
                    self.work_due(file).map(|due| (due, Correction::Work)),
                    requested.map(|dialog| (dialog.opened_at.max(file.at) + LAG, Correction::DoubtDialog)),
                ]
            }
            Status::Permission | Status::Question => {
                let shown = self
                    .dialog_on_screen()
                    .is_some_and(|dialog| dialog.proof != Proof::Requested && status_of(dialog.state) == file.status);
                let ended_at = self.ending.map(|(_, at)| at).unwrap_or_default();
                [(!shown).then(|| (self.answered_at.max(ended_at) + LAG, Correction::ShowDialog)), None]
            }
        });
        let unwatched = self.compacting_since.filter(|_| self.status() != Some(Status::Busy));
        let paused = self.halt.as_ref().filter(|halt| halt.state == State::Paused);
        let timeouts = [
            self.compacting_since.and(self.compacted_at).map(|at| (at + LAG, Correction::EndCompaction)),
            paused.and_then(|halt| halt.resets_at).map(|at| (at + RESUME_TIMEOUT, Correction::EndPause)),
            self.handover_since.map(|since| (since + LAG, Correction::EndHandover)),
            unwatched.map(|since| (since.max(self.claimed_at) + compact_timeout, Correction::EndCompaction)),
        ];
        by_file.into_iter().chain(timeouts).flatten().min()
    }

    fn rest_due(&self, file: &Reading) -> Option<Millis> {
        let open = self.working
            || self.compacting_since.is_some()
            || self.handover_since.is_some()
            || !(self.dialogs.is_empty() && self.calls.is_empty() && self.subagents.is_empty())
            || (file.status == Status::Idle && !self.shells.is_empty());
        if !open {
            None
        } else if file.at >= self.claimed_at {
            Some(file.at + FLICKER)
        } else {
            // A file that is older still has fallen behind, and the hooks are left to decide.
            (file.at + FLICKER >= self.claimed_at).then(|| self.claimed_at + OVERTAKE_TIMEOUT)
        }
    }

    fn work_due(&self, file: &Reading) -> Option<Millis> {
        if (self.working && self.ending.is_none()) || self.compacting_since.is_some() {
            return None;
        }
        let ended_at = self.ending.map(|(_, at)| at);
        match file.began_at {
            Some(began_at) if ended_at.is_none_or(|ended_at| began_at > ended_at) => Some(began_at + FLICKER),
            // The file stayed busy through the end of the turn: with a queued prompt, say.
            _ => (!self.working && self.halt.is_none()).then(|| ended_at.unwrap_or_default() + LAG),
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
                    self.open_dialog(state, Call::default(), Proof::FileOnly, now);
                }
                // Whatever the answer is, work follows it.
                self.working |= self.halt.is_none();
            }
            Correction::EndHandover => self.handover_since = None,
            Correction::EndCompaction => self.compacting_since = None,
            Correction::EndPause => {
                (self.halt, self.completed, self.text) = (None, true, "The plan limit has reset".into())
            }
        }
    }

    fn rest(&mut self) {
        // With hooks, a turn that ends unannounced was interrupted. Without them there is no telling.
        if self.ending.is_none() && self.working {
            self.completed = !self.hooked && self.dialogs.is_empty();
            self.ending = self.file.as_ref().map(|file| (Ending::Cut, file.at));
            self.text = Default::default();
        }
        (self.working, self.queued) = (false, false);
        (self.compacting_since, self.handover_since) = (None, None);
        self.dialogs.clear();
        self.calls.clear();
        self.subagents.clear();
        if self.status() == Some(Status::Idle) {
            self.shells.clear();
        }
    }

    /// Begins a turn that no hook announced. It has an id of its own, which we have yet to hear.
    fn work(&mut self) {
        self.working = true;
        (self.ending, self.halt, self.turn) = (None, None, None);
        self.completed = false;
    }
}
