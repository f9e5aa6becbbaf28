//! Takes what an agent's decoders make to a monitor as the daemon does, and checks it on the way.

use super::{START, assert_shown, check_view, meet_deadlines, monitor, settings};
use andon::{
    base::time::Millis,
    model::{detail::WHOLE_CHARACTERS, input::Input, monitor::Monitor, secrets::DISPLAY_CHARACTERS},
};
use std::time::Duration;

pub const SECRET: &str = "Zq7Zq7Zq7Zq7Zq7Zq7Zq7";

/// A watcher may need a few looks to tell one change. One that never finishes would fill the journal.
const MOST_LOOKS: usize = 8;

#[track_caller]
pub fn assert_masked(text: &str) {
    assert!(!text.contains(&SECRET[..6]), "{text:?}");
}

/// Each line, with a named secret in place of every `§`. Its first two characters are choices for the target to make.
pub fn lines(bytes: &[u8]) -> Vec<([u8; 2], String)> {
    let text = String::from_utf8_lossy(bytes);
    // The fuzzer learns the secret from comparisons, and would write it with no name.
    let lines = text.lines().filter(|line| !line.contains(&SECRET[..3]));
    let planted = |line: &str| line.replace('§', &format!(" API_TOKEN={SECRET} "));
    lines.filter_map(|line| Some((*line.as_bytes().first_chunk()?, planted(line.get(2..)?)))).collect()
}

pub struct Feed {
    pub monitor: Monitor,
    pub now: Millis,
}

impl Default for Feed {
    fn default() -> Self {
        Self { monitor: monitor(), now: START }
    }
}

impl Feed {
    /// Lets from a millisecond to a day and a half pass.
    pub fn wait(&mut self, choice: u8) {
        self.now = self.now + Duration::from_millis(1 << (choice % 28));
    }

    pub fn take(&mut self, mut input: Input) {
        if let Input::Event(event, _) = &mut input {
            let fields = event.fields.iter().flat_map(|(key, value)| [key, value]);
            for text in [&event.name, &event.kind, &event.tool, &event.text].into_iter().chain(fields) {
                assert_shown(text, DISPLAY_CHARACTERS);
            }
            // The whole text is never stored.
            assert!(std::mem::take(&mut event.whole).chars().count() <= WHOLE_CHARACTERS);
        }
        let journalled = serde_json::to_string(&input).unwrap();
        assert_eq!(serde_json::from_str::<Input>(&journalled).unwrap(), input);
        self.monitor.handle(self.now, &input);
    }

    /// Like [`Self::take`], for an input made from [`lines`].
    pub fn take_masked(&mut self, input: Input) {
        if let Input::Event(event, _) = &input {
            let texts = [&event.name, &event.kind, &event.tool, &event.text].into_iter().chain(&event.model);
            texts.chain(event.fields.iter().map(|field| &field.1)).for_each(|text| assert_masked(text));
            assert_masked(&event.whole);
        }
        self.take(input);
    }

    /// Takes what a watcher has to tell of files that hold still, which must come to an end.
    pub fn settle(&mut self, look: impl Fn(&Monitor, Millis) -> Vec<Input>) {
        for looks in 1.. {
            self.monitor.handle(self.now, &Input::Tick);
            let mut news = look(&self.monitor, self.now);
            news.retain(|input| self.monitor.is_news(input));
            if news.is_empty() {
                return;
            }
            assert!(looks < MOST_LOOKS, "it goes on telling {news:#?}");
            news.into_iter().for_each(|input| self.take_masked(input));
            // The pauses grow, since for a moment the monitor takes an event that it has just heard for a duplicate.
            self.wait(5 + looks as u8);
        }
    }

    /// The monitor must survive its checkpoint and its deadlines.
    pub fn finish(mut self) {
        check_view(&self.monitor.view());
        let mut restarted: Monitor = serde_json::from_slice(&serde_json::to_vec(&self.monitor).unwrap()).unwrap();
        restarted.configure(settings());
        assert_eq!(restarted.view(), self.monitor.view());
        meet_deadlines(&mut self.monitor);
        check_view(&self.monitor.view());
    }
}
