//! The config's `hide_text`: takes every prompt, command and message out of what is kept and shown.
//!
//! The rules compare texts, to match a permission request with its call and to tell a second prompt from a copy. So a
//! text gives way to a tag, which is equal for equal texts and is too short and too salted to say more.

use super::{
    dialect::{Dialect, Dialects},
    event::{Event, Fields},
    input::Input,
    remote::streamed::StreamedSession,
    self_report::SelfReport,
    session::{activity::Activity, event_log::digest},
};
use crate::base::text::{Passage, Text};
use alloc::{borrow::Cow, format};

const TAG_START: &str = "[hidden ";

/// What a dialect leaves of a message about a plan limit.
pub const PLAN_LIMIT: &str = "Plan limit reached";

/// Hiding what is already hidden changes nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hider {
    /// Random, and never stored.
    pub salt: u64,
    pub dialects: Dialects,
}

impl Hider {
    /// `input` as it may be kept, with or without a hider. Events have text, and a task's title is made from a prompt.
    pub fn input(hider: Option<Self>, input: &Input) -> Cow<'_, Input> {
        let mut input = Cow::Borrowed(input);
        if let Some(hider) = hider.filter(|_| matches!(*input, Input::Event(..)))
            && let Input::Event(event, origin) = input.to_mut()
        {
            hider.event(event, hider.dialects.of(&origin.agent));
        }
        if hider.is_some()
            && matches!(&*input, Input::SelfReport(_, report) if report.title.is_some() || report.hosted.is_some())
            && let Input::SelfReport(_, report) = input.to_mut()
        {
            Self::self_report(report);
        }
        input
    }

    pub fn self_report(report: &mut SelfReport) {
        report.title = None;
        report.hosted.iter_mut().for_each(|hosted| hosted.text = Text::default());
    }

    fn event(self, event: &mut Event, dialect: &Dialect) {
        match (dialect.gist)(event) {
            Some(gist) => event.text = gist.into(),
            None => self.text(&mut event.text),
        }
        event.whole = Passage::default();
        // An event that andon doesn't know may have a sentence for its reason.
        if !is_keyword(&event.kind) {
            event.kind = Text::default();
        }
        event.title = None;
        event.wakeups.iter_mut().for_each(|wakeup| self.text(&mut wakeup.prompt));
        self.fields(&mut event.fields);
    }

    pub fn activity(self, activity: &mut Activity) {
        activity.forget_whole_texts();
        let calls = activity.calls.iter_mut().chain(activity.dialogs.iter_mut().map(|dialog| &mut dialog.call));
        let halt = activity.halt.iter_mut().map(|halt| &mut halt.text);
        let halt = halt.filter(|text| !is_keyword(text) && text.as_str() != PLAN_LIMIT);
        calls
            .map(|call| &mut call.text)
            .chain(halt)
            .chain([&mut activity.text, &mut activity.prompt])
            .chain(&mut activity.schedule.prompts)
            .for_each(|text| self.text(text));
    }

    pub fn report(self, report: &mut StreamedSession) {
        (report.about.detail, report.about.task) = Default::default();
        self.fields(&mut report.about.fields);
    }

    /// Keeps the routine ones. Any other could hold anything.
    pub fn fields(self, fields: &mut Fields) {
        let is_routine = |name: &str| self.dialects.0.iter().any(|dialect| dialect.routine_fields.contains(&name));
        *fields = fields.iter().filter(|(name, _)| is_routine(name)).cloned().collect();
    }

    fn text(self, text: &mut Text) {
        if !shown(text).is_empty() {
            let digest = digest(&(self.salt, text.as_str()));
            *text = format!("{TAG_START}{:04x}]", (digest ^ digest >> 32) as u16).into();
        }
    }
}

/// `text` for people: nothing, if it is a tag.
pub fn shown(text: &str) -> &str {
    if text.strip_prefix(TAG_START).is_some_and(|rest| rest.len() == "0000]".len()) { "" } else { text }
}

/// Such as `rate_limit`.
fn is_keyword(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_')
}
