//! One connection to a board, with no port and no clock: bytes, views and time go in, and bytes come out.

use super::{
    Delivery,
    outbox::{Full, Outbox, Priority},
    sent::{Glance, Now, Sent},
    status::{Condition, Told},
};
use crate::{
    base::{text::Text, time::Millis},
    device::protocol::{BadCommand, Button, Command, Deframer, Feature, Pairs, REPLY_LINE_LIMIT, Reply, Version},
    host::config::Config,
    model::view::View,
};
use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant},
};
use tokio::sync::oneshot;

/// A board answers within this long of reading a question, which may first have to wait behind a full buffer.
pub const ANSWER_TIMEOUT: Duration = Duration::from_millis(1500 + 800);

/// How long a screenshot may pause between rows.
const ROW_TIMEOUT: Duration = Duration::from_secs(10);

/// Twice a Tab5's screenshot.
const LONGEST_ANSWER: usize = 8 << 20;

/// How often a board that has not said what it is, or has fallen silent, is asked again.
const ASK_AGAIN: Duration = Duration::from_secs(10);

/// The steady clock stops while the computer sleeps, so the wall clock is read this often to learn that it has.
const SLEEP_CHECK_INTERVAL: Duration = Duration::from_secs(2);

/// How long a state that the user set by hand stands, if no session changes first.
const HOLD: Duration = Duration::from_mins(1);

/// Lines that the user may have waiting for room or for an answer. More fail at once.
const MOST_QUESTIONS: usize = 32;

pub struct Conversation {
    pub outbox: Outbox,
    sent: Sent,
    deframer: Deframer,
    view: Arc<View>,
    config: Arc<Config>,
    condition: Condition,
    banner: Option<Text>,
    unasked: VecDeque<Question>,
    /// A board answers in the order that it was asked.
    unanswered: VecDeque<Question>,
    /// When what was sent is next compared with the view. `None` while they are known to agree.
    update_at: Option<Instant>,
    held_until: Option<Instant>,
    /// `None` until the greeting that follows a restart has been queued.
    beat_at: Option<Instant>,
    pinged_at: Option<Millis>,
}

struct Question {
    line: String,
    expects: Expects,
    asker: Asker,
    deadline: Option<Instant>,
    answer: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Expects {
    Nothing,
    Version,
    Status,
    Screenshot,
}

enum Asker {
    Greeting,
    /// With what the board had been told when the question was put.
    Heartbeat(Glance),
    /// One answer can be garbled, or held back in the USB driver until the next pushes it out.
    SecondTry,
    User(oneshot::Sender<Delivery>),
}

/// The user has pressed a button for the session with this tile id or, without one, for the head of the queue.
pub struct Press(pub Button, pub Option<Text>);

impl Conversation {
    pub fn start(view: Arc<View>, config: Arc<Config>, now: Instant) -> Self {
        let mut conversation = Self {
            outbox: Outbox::new(now),
            sent: Sent::default(),
            deframer: Deframer::new(REPLY_LINE_LIMIT),
            view,
            config,
            condition: Condition::Connecting,
            banner: None,
            unasked: VecDeque::new(),
            unanswered: VecDeque::new(),
            update_at: Some(now),
            held_until: None,
            beat_at: None,
            pinged_at: None,
        };
        // The empty line ends one that an earlier host left unfinished.
        conversation.ask("", Asker::Greeting);
        conversation.ask("version", Asker::Greeting);
        conversation
    }

    pub fn condition(&self) -> &Condition {
        &self.condition
    }

    pub fn banner(&self) -> Option<&Text> {
        self.banner.as_ref()
    }

    pub fn told(&self) -> Told {
        self.sent.told(self.pinged_at)
    }

    pub fn show(&mut self, view: Arc<View>, now: Instant) {
        self.held_until = self.held_until.filter(|_| view.sessions == self.view.sessions);
        (self.view, self.update_at) = (view, Some(now));
    }

    pub fn configure(&mut self, config: Arc<Config>, now: Instant) {
        self.beat_at = self.beat_at.map(|at| at.min(now + config.heartbeat));
        (self.config, self.update_at, self.held_until) = (config, Some(now), None);
    }

    /// Sends a line of the user's. Dropping `done` reports a failure.
    pub fn say(&mut self, line: &Text, done: oneshot::Sender<Delivery>) {
        let has_room = self.unasked.len() + self.unanswered.len() < MOST_QUESTIONS;
        if has_room && line.len() <= self.sent.version().line_limit() {
            self.ask(line, Asker::User(done));
        }
    }

    /// Takes bytes from the board.
    pub fn hear(&mut self, mut bytes: &[u8], now: Instant) -> Vec<Press> {
        let mut presses = Vec::new();
        while let Some(line) = self.deframer.next_line(&mut bytes) {
            let Some(reply) = Reply::decode(&line) else { continue };
            if std::mem::replace(&mut self.condition, Condition::Connected) == Condition::Unresponsive {
                // Whatever it was sent while it was silent may be lost.
                self.restart(self.sent.version().clone(), now);
            }
            match reply {
                Reply::Version(version) => self.hear_version(version, line, now),
                Reply::Status(status) => self.hear_status(&status, line, now),
                Reply::Error(message) => {
                    let about = if message.starts_with("screenshot") { Expects::Screenshot } else { Expects::Status };
                    self.answer(about, line);
                }
                Reply::Screenshot { .. } | Reply::Row { .. } => self.hear_row(&line, now),
                Reply::End => _ = self.answer(Expects::Screenshot, line),
                // A press that nobody was there to hear waits in the board's port for the next host.
                Reply::Press(button, tile) => presses.extend(self.banner.is_some().then_some(Press(button, tile))),
            }
        }
        presses
    }

    /// Queues what is due, and returns when more will be. Call it after every input, and after writing.
    pub fn advance(&mut self, now: Now) -> Instant {
        self.give_up_waiting(now.steady);
        // While the port is behind, more lines would only grow stale.
        let due = self.outbox.unwritten().is_empty().then(|| self.speak(now).unwrap_or_else(|Full(until)| until));
        let deadlines = self.unanswered.iter().filter_map(|question| question.deadline);
        deadlines.chain(due).fold(now.steady + SLEEP_CHECK_INTERVAL, Instant::min)
    }

    fn speak(&mut self, now: Now) -> Result<Instant, Full> {
        if self.is_taking_screenshot() && !self.sent.version().has(Feature::Overall) {
            // The original firmware reads nothing until it has finished.
            return Err(Full(now.steady + ROW_TIMEOUT));
        }
        let has_slept =
            self.pinged_at.is_some_and(|at| now.wall.since(at) > self.config.heartbeat + SLEEP_CHECK_INTERVAL);
        if self.beat_at.is_some_and(|at| at <= now.steady || has_slept && self.unasked.is_empty()) {
            self.beat(Asker::Heartbeat(Glance::default()), now.steady);
        }
        if self.put_questions(now)? {
            return Ok(now.steady);
        }
        self.held_until.take_if(|until| *until <= now.steady);
        if self.held_until.is_none() && self.update_at.is_some_and(|at| at <= now.steady) {
            let updated = self.sent.update(&self.view, self.config.mute, &mut self.outbox, now);
            self.update_at = updated.err().map(|Full(until)| until);
        }
        if self.beat_at.is_none() {
            // After the state, which can zero the counter that the answer reports.
            self.beat(Asker::Greeting, now.steady);
            self.put_questions(now)?;
        }
        Ok([self.beat_at, self.held_until.or(self.update_at)].into_iter().flatten().min().unwrap_or(now.steady))
    }

    /// Asks before it pings, so that the answer tells whether the board has been pinged since it started.
    fn beat(&mut self, asker: Asker, now: Instant) {
        let is_known = self.banner.is_some() && self.condition == Condition::Connected;
        if !is_known && matches!(asker, Asker::Heartbeat(_)) {
            self.ask("version", Asker::Greeting);
        }
        // Only one that answers can be trusted to have had the last ping.
        self.ask("status", if self.condition == Condition::Connected { asker } else { Asker::Greeting });
        self.ask("ping", Asker::Greeting);
        self.beat_at = Some(now + if is_known { self.config.heartbeat } else { self.config.heartbeat.min(ASK_AGAIN) });
        self.update_at = Some(now);
    }

    fn ask(&mut self, line: &str, asker: Asker) {
        let expects = match Command::decode(line) {
            Ok(Command::Version) => Expects::Version,
            Ok(Command::Status | Command::Calibrate(_)) | Err(BadCommand::BadCalibration) => Expects::Status,
            Ok(Command::Screenshot) => Expects::Screenshot,
            _ => Expects::Nothing,
        };
        let line = format!("{line}\n");
        self.unasked.push_back(Question { line, expects, asker, deadline: None, answer: String::new() });
    }

    fn is_taking_screenshot(&self) -> bool {
        self.unanswered.iter().any(|question| question.expects == Expects::Screenshot)
    }

    /// Returns whether it stopped at a screenshot, which nothing may follow yet.
    fn put_questions(&mut self, now: Now) -> Result<bool, Full> {
        // A board takes one screenshot at a time, and would give up the first for a second.
        let is_busy = self.is_taking_screenshot();
        while let Some(next) = self.unasked.iter().position(|next| !is_busy || next.expects != Expects::Screenshot) {
            self.outbox.offer_line(&self.unasked[next].line, Priority::First, now.steady)?;
            let Some(mut question) = self.unasked.remove(next) else { break };
            if let Asker::Heartbeat(glance) = &mut question.asker {
                *glance = self.sent.glance();
            }
            match Command::decode(question.line.trim_end()) {
                Ok(Command::Ping) => self.pinged_at = Some(now.wall),
                Ok(
                    Command::Version | Command::Status | Command::Screenshot | Command::Calibrate(_) | Command::View(_),
                ) => {}
                Ok(command) => {
                    self.sent.note(&command);
                    (self.held_until, self.update_at) = (Some(now.steady + HOLD), Some(now.steady));
                }
                Err(_) => {}
            }
            let expects = question.expects;
            self.unanswered.push_back(Question { deadline: Some(now.steady + ANSWER_TIMEOUT), ..question });
            if expects == Expects::Screenshot {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn give_up_waiting(&mut self, now: Instant) {
        let written = self.outbox.unwritten().is_empty();
        let is_over = |question: &Question| {
            question.deadline.is_some_and(|deadline| deadline <= now)
                || (written && question.expects == Expects::Nothing)
        };
        while let Some(question) = self.unanswered.iter().position(is_over).and_then(|at| self.unanswered.remove(at)) {
            match question.asker {
                Asker::User(done) if !question.answer.is_empty() => {
                    drop(done.send(Delivery::Answered(question.answer)))
                }
                Asker::User(done) if written => drop(done.send(Delivery::Done)),
                Asker::Greeting | Asker::Heartbeat(_) if question.expects == Expects::Status => {
                    self.sent.learn_subagents(0);
                    self.update_at = Some(now);
                    if self.condition == Condition::Connected {
                        self.ask(if self.banner.is_some() { "version" } else { "status" }, Asker::SecondTry);
                    } else {
                        self.fall_silent(now);
                    }
                }
                Asker::SecondTry => self.fall_silent(now),
                _ => {}
            }
        }
    }

    fn fall_silent(&mut self, now: Instant) {
        (self.condition, self.beat_at) = (Condition::Unresponsive, self.beat_at.map(|at| at.min(now + ASK_AGAIN)));
    }

    fn hear_version(&mut self, version: Version, line: String, now: Instant) {
        let known = self.sent.version();
        let is_unchanged = self.banner.replace(Text::new(&line)).is_some()
            && version.get("features") == known.get("features")
            && version.number::<u64>("uptime") >= known.number("uptime");
        // One that nobody asked for is a boot banner.
        if self.answer(Expects::Version, line).is_none() || !is_unchanged {
            self.restart(version, now);
        }
    }

    fn hear_status(&mut self, status: &Pairs, line: String, now: Instant) {
        if self.banner.is_none() {
            // A board answers in order, so its `VERSION` was lost: as a rule behind half a line of its boot log.
            self.ask("version", Asker::Greeting);
        }
        match self.answer(Expects::Status, line) {
            // It has restarted and its banner was lost, or it has missed a line.
            Some(Some(Asker::Heartbeat(told))) if status.get("link") == Some("unarmed") || !told.fits(status) => {
                self.restart(self.sent.version().clone(), now);
            }
            // An earlier answer may be from before the state that was sent last.
            Some(Some(_))
                if self.beat_at.is_some() && self.unanswered.iter().all(|asked| asked.expects != Expects::Status) =>
            {
                self.sent.learn_subagents(status.number("subagents").unwrap_or(0));
                self.update_at = Some(now);
            }
            _ => {}
        }
    }

    fn hear_row(&mut self, line: &str, now: Instant) {
        let question = self.unanswered.iter_mut().find(|question| question.expects == Expects::Screenshot);
        if let Some(question) = question.filter(|question| question.answer.len() < LONGEST_ANSWER) {
            question.answer.extend([line, "\n"]);
            question.deadline = Some(now + ROW_TIMEOUT);
        }
    }

    /// Ends the oldest question that `line` answers. `None` if there is none, and `Some(None)` if it was the user's.
    fn answer(&mut self, expects: Expects, line: String) -> Option<Option<Asker>> {
        let oldest = self.unanswered.iter().position(|question| question.expects == expects)?;
        let question = self.unanswered.remove(oldest)?;
        let Asker::User(done) = question.asker else { return Some(Some(question.asker)) };
        done.send(Delivery::Answered(question.answer + &line)).ok();
        Some(None)
    }

    /// Sends everything again.
    fn restart(&mut self, version: Version, now: Instant) {
        self.outbox.suit(&version);
        self.sent.restart(version);
        (self.update_at, self.held_until, self.beat_at) = (Some(now), None, None);
    }
}
