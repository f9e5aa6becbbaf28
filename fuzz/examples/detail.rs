//! Any text through the secret masker, and into a detail of each sort: a reply, a plan, a command and a prompt.
//!
//! What is shown is short, printable and made of the text's own words, and no part of a planted secret is in it.
#![no_main]

use andon::{
    agents::claude::DIALECT,
    base::text::Text,
    model::{
        detail::{READ_BYTES, WHOLE_CHARACTERS},
        event::Event,
        secrets::{self, DISPLAY_CHARACTERS, INSPECTED_BYTES},
    },
};
use andon_fuzz::{SECRET, assert_masked, assert_shown, dice};

const SORTS: [(&str, &str); 4] =
    [("Stop", ""), ("PreToolUse", "ExitPlanMode"), ("PreToolUse", "Bash"), ("UserPromptSubmit", "")];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (text, dice) = (String::from_utf8_lossy(bytes), dice(bytes));
    // The fuzzer learns the secret from comparisons, and would write it with no name.
    if text.contains('Z') {
        return;
    }
    assert!(is_drawn_from(&secrets::mask_with(&text, ""), &text, |_| true), "masking only takes away");
    for detail in details(&text) {
        for shown in [&*detail.text, &*detail.whole] {
            assert!(is_drawn_from(shown, &text, char::is_alphanumeric), "{shown:?} has words of its own");
        }
    }

    // No text around a named secret may uncover it, and no cut through it.
    let (before, after) = text.split_at(text.floor_char_boundary(dice % (text.len() + 1)));
    let lead = ["ghp_", "API_TOKEN=", "--password ", "Bearer "][dice >> 32 & 3];
    let cut = match dice >> 34 & 127 {
        0 => READ_BYTES,
        1..8 => INSPECTED_BYTES,
        _ => 0,
    };
    let padding = " ".repeat(cut.saturating_sub(before.len() + lead.len() + (dice >> 41) % SECRET.len()));
    let planted = format!("{before}{padding} {lead}{SECRET} {after}");
    assert_masked(&secrets::mask(&planted));
    assert_masked(&secrets::display_field("command", &planted));
    for detail in details(&planted) {
        assert_masked(&detail.text);
        assert_masked(&detail.whole);
    }
});

fn details(raw: &str) -> [Event; 4] {
    SORTS.map(|(name, tool)| {
        let event = Event { name: Text::new(name), tool: Text::new(tool), ..Event::default() }.with_text(raw, &DIALECT);
        assert_shown(&event.text, DISPLAY_CHARACTERS);
        assert_shown(&event.whole.replace('\n', " "), WHOLE_CHARACTERS);
        event
    })
}

/// Whether the characters of `part` that `count` are in `whole`, in the same order.
fn is_drawn_from(part: &str, whole: &str, count: fn(char) -> bool) -> bool {
    let mut source = whole.chars();
    part.chars().filter(|&character| count(character)).all(|character| source.any(|other| other == character))
}
