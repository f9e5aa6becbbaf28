//! What a session waits for, is doing or last said, in words.

use super::{Activity, Call, Proof};
use crate::{
    base::text::{Passage, Text},
    model::{
        detail::{WHOLE_CHARACTERS, relative},
        dialect::Tool,
        hiding::shown,
        secrets::DISPLAY_CHARACTERS,
        state::State,
    },
};
use alloc::{format, string::String};

/// The room for each of two calls on one line.
const HALF_LINE: usize = 70;

impl Activity {
    /// In one line, and whole. Paths under `root` are given from there.
    pub fn detail(&self, root: &str) -> (Text, Passage) {
        let doing = || self.calls.iter().rev().find(|call| call.subagent.is_none()).or(self.calls.last());
        let said = |text: &Text, whole: &Passage| (shown(text).into(), longest(text, whole).into());
        match (self.dialog_on_screen(), &self.halt, self.state()) {
            // Some dialogs fire no event of their own, but only one call can be waiting.
            (Some(dialog), ..)
                if dialog.proof == Proof::ReportOnly && dialog.call.text.is_empty() && self.calls.len() == 1 =>
            {
                self.calls[0].describe(root)
            }
            (Some(dialog), ..) => match self.visible_dialogs().nth(1).filter(|_| self.hides_approval(dialog)) {
                // The next could be on screen by now.
                Some(second) => {
                    let first = self.visible_dialogs().next().unwrap_or(dialog);
                    let [(first, all_first), (second, all_second)] =
                        [first, second].map(|dialog| dialog.call.describe(root));
                    let line = format!("{}, then {}", first.cut_middle(HALF_LINE), second.cut_middle(HALF_LINE));
                    let whole = Passage::from(format!("{all_first}\nthen {all_second}"));
                    (line.into(), whole.cut_middle(WHOLE_CHARACTERS))
                }
                None => dialog.call.describe(root),
            },
            (_, _, State::Compacting) => Default::default(),
            (_, Some(halt), _) => said(&halt.text, &halt.whole),
            _ => doing().map_or_else(|| said(&self.text, &self.whole), |call| call.describe(root)),
        }
    }

    pub fn last_prompt(&self) -> Passage {
        longest(&self.prompt, &self.whole_prompt).into()
    }

    /// Leaves only what the disk may hold too.
    pub fn forget_whole_texts(&mut self) {
        let calls = self.calls.iter_mut().chain(self.dialogs.iter_mut().map(|dialog| &mut dialog.call));
        let wholes = calls.map(|call| &mut call.whole).chain(self.halt.iter_mut().map(|halt| &mut halt.whole));
        wholes.chain([&mut self.whole, &mut self.whole_prompt]).for_each(|whole| *whole = Passage::default());
    }
}

impl Call {
    /// The tool, then what it does. A question or a plan speaks for itself.
    fn describe(&self, root: &str) -> (Text, Passage) {
        let with_tool = |text: &str| -> String {
            match self.kind {
                _ if self.tool.is_empty() => text.into(),
                Tool::Dialog(_) => text.into(),
                _ if text.is_empty() => self.tool.as_str().into(),
                Tool::Shell => format!("{}: {text}", self.tool),
                _ => format!("{}: {}", self.tool, relative(text, root)),
            }
        };
        (
            Text::from(with_tool(shown(&self.text))).cut_middle(DISPLAY_CHARACTERS),
            Passage::from(with_tool(longest(&self.text, &self.whole))).cut_middle(WHOLE_CHARACTERS),
        )
    }
}

/// The whole text, or the short one where that is all there is, as after a restart.
fn longest<'a>(text: &'a Text, whole: &'a Passage) -> &'a str {
    if whole.is_empty() { shown(text) } else { whole }
}
