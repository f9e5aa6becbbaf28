//! What processes and the transcript say about a session whose self-report can't.

use super::{Activity, Dialog, Proof};
use crate::{
    base::time::Millis,
    model::{dialect::Tool, input::Clue, state::State},
};

impl Activity {
    /// When the permission dialog opened whose approval would start a process.
    pub fn shell_dialog_since(&self) -> Option<Millis> {
        let dialog = self.dialog_on_screen().filter(|dialog| dialog.state == State::WaitingPermission)?;
        (dialog.call.is_shell() || dialog.call.tool.is_empty()).then_some(dialog.opened_at)
    }

    /// Whether nothing would tell of this dialog's approval, though its call may then run for long.
    pub(super) fn hides_approval(&self, dialog: &Dialog) -> bool {
        let is_elsewhere = dialog.call.subagent.as_ref().is_some_and(|id| self.teammate(id).is_some());
        let is_masked = dialog.other_shells > self.other_held_shells();
        dialog.call.kind == Tool::External || (dialog.call.is_shell() && (is_elsewhere || is_masked))
    }

    /// The shell calls of the queued dialogs but one. They have started no process.
    fn other_held_shells(&self) -> usize {
        self.dialogs.iter().filter(|dialog| dialog.call.is_shell()).count().saturating_sub(1)
    }

    /// Whether `clue` would change anything, so that the journal need not hold those that don't.
    pub fn heeds(&self, clue: &Clue) -> bool {
        match clue {
            Clue::ToolProcesses(_) | Clue::CallStarted(_) => self.approved_by(clue).is_some(),
            Clue::Interrupted(at) => self.lacks_telling_report() && *at > self.claimed_at && self.ending.is_none(),
            Clue::Written | Clue::WrittenAt(_) => false,
        }
    }

    pub fn on_clue(&mut self, clue: &Clue, now: Millis) {
        if let Some(index) = self.approved_by(clue) {
            self.dialogs.remove(index);
            self.answered_at = now;
            for dialog in &mut self.dialogs {
                // The next dialog is on screen only from now, so only later processes can be its own.
                (dialog.opened_at, dialog.other_shells) = (now, dialog.other_shells.saturating_sub(1));
            }
        } else if self.heeds(clue) {
            self.interrupted(now);
        }
    }

    fn approved_by(&self, clue: &Clue) -> Option<usize> {
        self.dialogs.iter().position(|dialog| {
            let proven = match clue {
                Clue::CallStarted(id) => dialog.call.id.as_ref() == Some(id),
                Clue::ToolProcesses(count) => {
                    self.shell_dialog_since() == Some(dialog.opened_at)
                        && *count + self.other_held_shells() > dialog.other_shells
                        && *count > 0
                }
                _ => false,
            };
            proven && dialog.state == State::WaitingPermission && dialog.proof != Proof::ReportOnly
        })
    }
}
