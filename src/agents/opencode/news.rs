//! Makes the inputs that bring the monitor's idea of a session into line with its conversation.
//!
//! Nothing is remembered here, so a restarted daemon tells only what the last one had not.

use super::{
    conversation::{Conversation, Outcome, Phase, Turn},
    dialect as words,
    dialect::DIALECT,
    log::Run,
    rows::Call,
};
use crate::{
    base::{text::Text, time::Millis},
    model::{
        event::{Event, Origin, Subagent, Task},
        input::{Clue, Input},
        monitor::Known,
        session::activity::{Activity, Dialog},
        state::State,
    },
};
use alloc::{boxed::Box, string::String, vec::Vec};

/// A conversation, and the client that has it.
pub struct Sighted<'a> {
    pub conversation: &'a Conversation,
    pub origin: &'a Origin,
    pub run: &'a Run,
    /// Whether a request for permission waits for a person.
    pub asks: bool,
}

/// The end of a session whose client has left it.
pub fn closed(session: &str) -> Input {
    let event = Event { session: session.into(), name: words::CLOSED.into(), ..Event::default() };
    Input::Event(Box::new(event), Origin { agent: DIALECT.name.into(), ..Origin::default() })
}

pub fn tell(sighted: &Sighted, known: Known, now: Millis) -> Vec<Input> {
    let Sighted { conversation, origin, run, .. } = *sighted;
    let told = known.session(&conversation.id).filter(|told| told.process == origin.process);
    let activity = told.map(|told| told.activity.clone()).unwrap_or_default();
    let mut teller = Teller { sighted, activity, inputs: Vec::new(), now };

    let title = conversation.title.clone().filter(|_| !known.hides_text());
    let model = conversation.turn.as_ref().and_then(|turn| turn.step.model.clone());
    let about = |name| Event { title: title.clone(), model: model.clone(), ..event(name) };
    // A step from before the clock was set back would stay later than all that is said of it.
    let stepped_at = conversation.turn.as_ref().map(|turn| turn.step.created_at).filter(|at| *at <= now);
    match told {
        None => teller.say(about(words::OPENED)),
        Some(told)
            if (title.is_some() && told.title != title) || (origin.pane.is_some() && told.pane != origin.pane) =>
        {
            teller.say(about(words::UPDATED));
        }
        Some(_) => {}
    }
    if let Some((turn, phase)) = conversation.turn.as_ref().zip(conversation.phase(run, now)) {
        // A turn that was over before its client was first seen is no news.
        let of_client = known.sessions().filter(|(_, session)| session.process == origin.process);
        let first_seen = of_client.map(|(_, session)| session.created_at).min().unwrap_or(now);
        let watched_since = teller.activity.ending.map_or(first_seen, |(_, at)| at);
        teller.tell_turn(turn, phase, watched_since);
    }
    teller.tell_subagents();
    teller.tell_calls();
    // Quick calls come and go between two looks, and without this the session would seem to have gone quiet.
    if teller.inputs.is_empty() && told.is_some_and(|told| told.activity.working && stepped_at > Some(told.updated_at))
    {
        teller.say(about(words::UPDATED));
    }
    teller.inputs
}

struct Teller<'a> {
    sighted: &'a Sighted<'a>,
    /// What the monitor will hold once it has taken `inputs`.
    activity: Activity,
    inputs: Vec<Input>,
    now: Millis,
}

impl<'a> Teller<'a> {
    fn say(&mut self, mut event: Event) {
        let Sighted { conversation, origin, .. } = *self.sighted;
        event.session.clone_from(&conversation.id);
        event.cwd = Some(conversation.directory.clone()).filter(|directory| !directory.is_empty());
        event.turn = conversation.turn.as_ref().map(|turn| turn.step.prompt.clone());
        if let Some(signal) = (DIALECT.signal)(&event) {
            self.activity.on_event(&event, signal, (DIALECT.tool)(&event.tool), self.now);
        }
        let origin = Origin { root: event.cwd.clone(), ..origin.clone() };
        self.inputs.push(Input::Event(Box::new(event), origin));
    }

    fn tell_turn(&mut self, turn: &Turn, phase: Phase, watched_since: Millis) {
        if self.activity.turn.as_ref() != Some(&turn.step.prompt) {
            let is_old = matches!(&phase, Phase::Over(outcome, at) if *at < watched_since && !matches!(outcome, Outcome::Failed(_)));
            if is_old && !self.activity.working {
                return;
            }
            let kind = if turn.typed().is_some() { "" } else { words::SYNTHETIC };
            let prompted = Event { kind: kind.into(), model: turn.step.model.clone(), ..event(words::PROMPTED) };
            self.say(prompted.with_text(turn.typed().map_or("", String::as_str), &DIALECT));
        }
        let is_limited = self.activity.working && self.activity.halt.is_some();
        let goes_on = match phase {
            Phase::Limited(_) => !self.activity.working,
            Phase::Over(..) => is_limited,
            Phase::Working | Phase::Compacting => is_limited || !self.activity.working,
        };
        if goes_on {
            self.say(event(words::RESUMED));
        }
        let with = |name, text| Event { text, ..event(name) };
        match phase {
            Phase::Compacting if self.activity.compacting_since.is_none() => self.say(event(words::COMPACTING)),
            Phase::Limited(text) if self.activity.halt.is_none() => self.say(with(words::LIMITED, text)),
            Phase::Over(outcome, _) if self.activity.working => {
                let tasks = self.subagents().map(|subagent| Task::Subagent(subagent.id.clone())).collect();
                self.say(match outcome {
                    Outcome::Done(text) => {
                        Event { tasks: Some(tasks), ..event(words::DONE) }.with_text(&text, &DIALECT)
                    }
                    Outcome::Compacted => event(words::COMPACTED),
                    Outcome::Stopped => event(words::STOPPED),
                    Outcome::Failed(text) => with(words::FAILED, text),
                });
            }
            _ => {}
        }
    }

    /// Those that are at work.
    fn subagents(&self) -> impl Iterator<Item = &'a Conversation> + use<'a> {
        let (Sighted { conversation, run, .. }, now) = (self.sighted, self.now);
        conversation.subagents.iter().filter(move |subagent| subagent.is_in_turn(run, now))
    }

    fn tell_subagents(&mut self) {
        let told: Vec<String> = self.activity.subagents.iter().map(|subagent| subagent.id.clone()).collect();
        for subagent in self.subagents().filter(|subagent| !told.contains(&subagent.id)) {
            self.say(Event { subagent: Some(as_subagent(subagent)), ..event(words::SUBAGENT_BEGAN) });
        }
        for id in told {
            if !self.subagents().any(|subagent| subagent.id == id) {
                self.say(Event {
                    subagent: Some(Subagent { id, kind: Text::default() }),
                    ..event(words::SUBAGENT_ENDED)
                });
            }
        }
    }

    fn tell_calls(&mut self) {
        let Sighted { conversation, run, asks, .. } = *self.sighted;
        let own = conversation.is_in_turn(run, self.now).then_some((conversation, None));
        let mut running: Vec<(&Call, Option<Subagent>)> = Vec::new();
        for (thread, subagent) in own.into_iter().chain(self.subagents().map(|one| (one, Some(as_subagent(one))))) {
            let calls = thread.turn.iter().flat_map(Turn::calls).filter(|call| call.is_running());
            running.extend(calls.map(|call| (call, subagent.clone())));
        }
        // What begins is told first, so that one dialog gives way to the next with no moment of work between them.
        for (call, subagent) in &running {
            let id = Some(call.id.clone());
            let about = |name| {
                Event { call: id.clone(), tool: call.tool.clone(), subagent: subagent.clone(), ..event(name) }
                    .with_text(&call.text, &DIALECT)
            };
            if !self.activity.calls.iter().any(|told| told.id == id) {
                self.say(about(words::CALL_BEGAN));
            }
            if asks && call.waits_for_permission(run) && !self.activity.dialogs.iter().any(|told| told.call.id == id) {
                self.say(about(words::ASKED));
            }
        }
        for told in self.activity.calls.clone() {
            let is_asked = |dialog: &Dialog| dialog.state == State::WaitingPermission && dialog.call.id == told.id;
            match running.iter().find(|(call, _)| Some(&call.id) == told.id.as_ref()) {
                Some((call, _)) if self.activity.dialogs.iter().any(is_asked) && !call.waits_for_permission(run) => {
                    let clue = Clue::CallStarted(call.id.clone());
                    self.activity.on_clue(&clue, self.now);
                    self.inputs.push(Input::Clue { session: conversation.id.clone(), clue });
                }
                Some(_) => {}
                None => {
                    let subagent = told.subagent.map(|id| Subagent { id, kind: Text::default() });
                    self.say(Event { call: told.id, tool: told.tool, subagent, ..event(words::CALL_ENDED) });
                }
            }
        }
    }
}

fn as_subagent(conversation: &Conversation) -> Subagent {
    let kind = conversation.turn.as_ref().map(|turn| turn.step.mode.clone());
    Subagent { id: conversation.id.clone(), kind: kind.unwrap_or_default() }
}

fn event(name: &str) -> Event {
    Event { name: name.into(), ..Event::default() }
}
