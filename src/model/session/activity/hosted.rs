//! What a hosted session's self-report says beyond its status. It comes from the agent's own record of each turn, so it
//! need not hold still to be believed.

use super::{Activity, Ending, Halt, Proof};
use crate::{
    base::{text::Text, time::Millis},
    model::{
        self_report::{Hosted, Outcome, Status},
        state::State,
    },
};
use alloc::vec::Vec;

impl Activity {
    /// Takes a status that has changed, at `at`.
    pub fn on_hosted_status(&mut self, status: Option<Status>, hosted: &Hosted, at: Millis) {
        // A turn is news if it was seen at work, or if it came and went between two readings with no event.
        let was_at_work = self.halt.is_none() && self.state().is_in_turn();
        let was_missed =
            self.report.as_ref().is_some_and(|last| self.ending.is_none_or(|(_, ended_at)| ended_at <= last.at));
        let had_turn = self.status().is_some_and(|last| !last.is_resting());
        self.on_report(status, at);
        match hosted.outcome {
            Some(outcome) => {
                self.end_with(outcome, hosted, at);
                self.completed = outcome == Outcome::Done && (was_at_work || was_missed);
            }
            // The turn has been lost, as in a crash.
            None if had_turn && status.is_some_and(Status::is_resting) => self.end_with(Outcome::Stopped, hosted, at),
            None if status.is_none_or(Status::is_resting) => {}
            None if self.ending.is_some_and(|(_, ended_at)| ended_at > at) => {}
            None => self.work(),
        }
    }

    /// Takes the rest of the self-report, whether or not its status has changed.
    pub fn on_hosted(&mut self, hosted: &Hosted) {
        let Some(report) = &mut self.report else { return };
        (report.blind, report.sure) = (hosted.blind, !hosted.blind);
        let at = report.at;
        if hosted.outcome.is_none() && !hosted.text.is_empty() {
            self.say(hosted.text.clone());
        }
        for dialog in self.dialogs.iter_mut().filter(|dialog| dialog.proof == Proof::ReportOnly) {
            dialog.call.text = hosted.text.clone();
        }
        for gone in self.subagents.extract_if(.., |known| !hosted.subagents.contains(&known.id)).collect::<Vec<_>>() {
            self.close_thread(Some(&gone.id), at);
        }
        self.ended.retain(|id| !hosted.subagents.contains(id));
        hosted.subagents.iter().for_each(|id| self.add_subagent(id.clone(), true));
    }

    /// An event may have brought the whole of the same text.
    fn say(&mut self, text: Text) {
        if self.text != text {
            (self.text, self.whole) = (text, Default::default());
        }
    }

    fn end_with(&mut self, outcome: Outcome, hosted: &Hosted, at: Millis) {
        let told = (self.text.clone(), self.whole.clone());
        self.rest();
        (self.text, self.whole) = told;
        let ending = if matches!(outcome, Outcome::Done | Outcome::Quiet | Outcome::Plan) {
            Ending::Stopped
        } else {
            Ending::Cut
        };
        let halt = |state| Some(Halt::new(state, hosted.text.clone()));
        self.halt = match outcome {
            Outcome::Done | Outcome::Quiet | Outcome::Stopped => None,
            Outcome::Plan => halt(State::WaitingApproval),
            Outcome::Failed => halt(State::Error),
            Outcome::PlanLimit => halt(State::Paused).map(|halt| Halt { rate_limited: true, ..halt }),
        };
        self.say(if self.halt.is_some() { Text::default() } else { hosted.text.clone() });
        (self.ending, self.completed) = (Some((ending, at)), false);
    }
}
