//! Which part of a prompt, command or reply a session shows, in one line and whole.

use crate::{
    home::{Home, TIMEOUT},
    seeded,
};
use andon::{
    agents::{
        self,
        claude::hook::{Defaults, decode},
    },
    base::{text::is_unprintable, time::Millis},
    device::draw::font,
    host::ipc::{client::ask_running, request},
    model::{event::Origin, input::Input, monitor::Monitor, view::SessionView},
};
use proptest::prelude::*;
use serde_json::{Value, json};

/// A session in `/src/api` after one event.
fn after(event: &str, mut payload: Value) -> SessionView {
    (payload["session_id"], payload["cwd"], payload["hook_event_name"]) = (json!("s"), json!("/src/api"), json!(event));
    let event = decode(&payload.to_string(), &Defaults::default()).unwrap();
    let mut monitor = Monitor::new(agents::settings());
    monitor.handle(Millis(1_800_000_000_000), &Input::Event(event.into(), Origin::default()));
    monitor.view().iter().next().unwrap().clone()
}

fn asking(tool: &str, input: Value) -> SessionView {
    after("PermissionRequest", json!({ "tool_name": tool, "tool_input": input }))
}

fn command(command: &str) -> SessionView {
    asking("Bash", json!({ "command": command }))
}

fn reply(reply: &str) -> SessionView {
    after("Stop", json!({ "last_assistant_message": reply }))
}

#[test]
fn a_path_in_the_project_is_given_from_its_root() {
    for (path, shown) in [
        ("/src/api/lib/main.rs", "lib/main.rs"),
        ("/src/api-old/main.rs", "/src/api-old/main.rs"),
        ("/src/api/../web/main.rs", "/src/api/../web/main.rs"),
        ("/src/api", "/src/api"),
        ("/etc/hosts", "/etc/hosts"),
    ] {
        assert_eq!(asking("Edit", json!({ "file_path": path })).detail.as_str(), format!("Edit: {shown}"));
    }
    assert_eq!(command("/src/api/deploy").detail.as_str(), "Bash: /src/api/deploy");
}

#[test]
fn a_command_keeps_its_marks_its_line_breaks_and_both_its_ends() {
    let marks = "rm *.o **/*.a `ls` _x_ # [a](b)";
    assert_eq!(command(marks).detail.as_str(), format!("Bash: {marks}"));
    for line_break in ["\n", "\r\n", "\r", "\n\n  ", "\u{2028}"] {
        assert_eq!(command(&format!("echo a{line_break}rm -rf b\n")).detail.as_str(), "Bash: echo a⏎rm -rf b");
    }
    let two = command("echo a\n  rm -rf b");
    assert_eq!(two.full_detail.as_str(), "Bash: echo a\n  rm -rf b");
    assert!(two.fields.iter().any(|(_, value)| value.as_str() == "echo a⏎rm -rf b"));

    for words in [40, 300, 5000] {
        let long = command(&format!("echo {}&& rm -rf b", "word ".repeat(words)));
        for (shown, limit) in [(long.detail.as_str(), 160), (long.full_detail.as_str(), 2000)] {
            assert!(shown.starts_with("Bash: echo word") && shown.ends_with("word && rm -rf b"), "{shown}");
            assert!(shown.chars().count() <= limit);
            assert_eq!(shown.matches('…').count(), usize::from(5 * words > limit));
        }
    }
    // What is too long to read to its end does not seem to end anywhere.
    let endless = command(&format!("echo {}&& rm -rf b", "word ".repeat(50_000)));
    assert!(endless.detail.ends_with('…') && endless.full_detail.ends_with('…'));
}

#[test]
fn a_reply_loses_its_markdown_and_keeps_what_only_looks_like_it() {
    for (markdown, shown) in [
        ("## Done\n\nFixed **two** bugs in `main.rs`, _quickly_.", "Done Fixed two bugs in main.rs, quickly."),
        ("- one\n* ~~two~~\n> see [the *docs*](https://example.com/a)", "• one • two see the docs"),
        ("Run:\n```sh\nrm *.o # `x` **y**\n```\n---\n***Then*** rest", "Run: rm *.o # `x` **y** Then rest"),
        ("| a | b |\n|---|---|\n| 1 | 2 |", "a · b 1 · 2"),
        ("**Note:** `a*b*c` and `` ` ``, 2 \\* 3", "Note: a*b*c and `, 2 * 3"),
        ("**Set `TOKEN=hunter2hunter2` now**", "Set TOKEN=*** now"),
        ("**password**: hunter2hunter2", "password: ***"),
    ] {
        assert_eq!(reply(markdown).detail.as_str(), shown);
    }
    for plain in ["*.rs and *.md", "2 * 3 * 4", "my_long_name in __init__.py", "#12 a[0](x) ~/a ~/b", "**/a and **/b"] {
        assert_eq!(reply(plain).detail.as_str(), plain);
    }
    assert_eq!(reply("# Done\n\n- **a**\n  - b").full_detail.as_str(), "Done\n\n• a\n  • b");
    assert_eq!(
        asking("ExitPlanMode", json!({ "plan": "# Add `login`\n1. Test" })).detail.as_str(),
        "Add login 1. Test"
    );
}

#[test]
fn a_long_reply_shows_the_question_that_it_closes_with() {
    let work = "I changed the parser. ".repeat(200);
    for (end, shown) in [
        ("Shall I **push** v1.2, e.g. to main?", "Shall I push v1.2, e.g. to main?"),
        ("\n\nKeep it? Or drop it?\n", "Keep it? Or drop it?"),
        ("Which one?\n- fast\n- small", "Which one? • fast • small"),
        ("完了しました。続けますか？", "続けますか？"),
    ] {
        assert_eq!(reply(&format!("{work}{end}")).detail.as_str(), shown);
    }
    for end in ["All done.", "It uses the ? operator.", "See /a?b=c", &format!("Why? {work}")] {
        assert!(reply(&format!("{work}{end}")).detail.starts_with("I changed the parser."), "{end}");
    }
    assert_eq!(reply("Done. Shall I push?").detail.as_str(), "Done. Shall I push?");
}

#[test]
fn the_boards_font_has_the_marks() {
    let width = |character: char| font::width(&character.to_string(), 1000);
    for mark in ['⏎', '•', '·', '…'] {
        assert_ne!(width(mark), width('語'), "{mark} is drawn as the box for what is missing");
    }
}

#[test]
fn the_whole_texts_reach_a_view_and_the_short_ones_outlast_a_restart() {
    let home = Home::new();
    let api = home.client("api");
    let view = |events| {
        home.list();
        ask_running(&home.paths, &request::View { events }, TIMEOUT).unwrap().iter().next().cloned()
    };
    assert_eq!(view(true), None);
    let (prompt, question) = (format!("Fix it.\n{}", "More. ".repeat(99)), format!("{}Go on?", "Well. ".repeat(99)));
    api.hook("UserPromptSubmit", json!({ "prompt": prompt }));
    let input = json!({ "questions": [{ "question": question }] });
    api.hook("PreToolUse", json!({ "tool_name": "AskUserQuestion", "tool_input": input }));
    let live = view(true).unwrap();
    assert_eq!((&*live.last_prompt, &*live.full_detail, &*live.detail), (prompt.trim(), &*question, "Go on?"));
    assert!(view(false).is_some_and(|brief| brief.last_prompt.is_empty() && brief.full_detail.is_empty()));

    home.stop_daemon();
    let restarted = view(true).unwrap();
    assert!(restarted.last_prompt.starts_with("Fix it. More.") && restarted.last_prompt.chars().count() == 160);
    assert_eq!(&*restarted.full_detail, "Go on?");
}

proptest! {
    #![proptest_config(seeded::cases(300))]

    #[test]
    fn any_text_is_shown_short_and_printable(piece in "(\\PC|[\\x00-\\x1f\u{202e}]|[*_`~#>|?.\\[\\]()\\\\ \n-]{1,6}){1,20}", times in 1..90_usize) {
        let text = piece.repeat(times);
        for session in [reply(&text), command(&text), after("UserPromptSubmit", json!({ "prompt": text }))] {
            prop_assert!(session.detail.chars().count() <= 160 && !session.detail.contains(is_unprintable));
            for whole in [session.full_detail, session.last_prompt] {
                prop_assert!(whole.chars().count() <= 2000 && !whole.replace('\n', "").contains(is_unprintable));
            }
        }
    }

    #[test]
    fn no_cut_parts_a_secret_from_its_name(before in 0..500_usize, behind in prop_oneof![0..20_usize, 140..160_usize]) {
        let text = format!("{}--password rhubarbrhubarb {}ok?", "word ".repeat(before), "word ".repeat(behind));
        for session in [reply(&text), command(&text), after("UserPromptSubmit", json!({ "prompt": text }))] {
            prop_assert!(!format!("{session:?}").contains("barb"), "{session:?}");
        }
    }
}
