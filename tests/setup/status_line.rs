//! Status lines that the user or another program has built around ours.

use super::{Machine, SETTINGS, assert_says};
use crate::home::{ANDON, Running, feed};
use serde_json::{Value, json};
use std::process::Stdio;

const PAYLOAD: &[u8] = br#"{"session_id": "s", "model": {"display_name": "Opus"}}"#;

impl Machine {
    fn line(&self) -> String {
        self.settings()["statusLine"]["command"].as_str().unwrap().into()
    }

    fn set_line(&self, key: &str, value: impl Into<Value>) {
        let mut settings = self.settings();
        settings["statusLine"][key] = value.into();
        self.write(SETTINGS, settings.to_string());
    }

    fn draw(&self) -> String {
        String::from_utf8(feed(self.command("/bin/sh").args(["-c", &self.line()]), PAYLOAD).stdout).unwrap()
    }
}

#[test]
fn help_does_not_wait_for_a_payload() {
    let machine = Machine::new();
    let mut command = machine.andon(&["statusline", "--help"]);
    let mut help = Running(command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap());
    assert!(help.wait_for_exit().success());
    assert_says(&std::io::read_to_string(help.0.stdout.take().unwrap()).unwrap(), "--wrap <COMMAND>");
}

#[test]
fn a_line_edited_around_ours_survives_setup_and_uninstall() {
    for (edit, drawn) in [
        ("OURS | sed s/O/0/", "0pus"),
        ("OURS|tr O 0", "0pus"),
        ("FOO=1 OURS; echo x", "Opusx"),
        ("true;OURS", "Opus"),
        ("echo \"<$(OURS)>\"", "<Opus>"),
        ("OURS --wrap 'echo a'|cat", "a"),
        ("OURS # mine", "Opus"),
        ("sh ~/outer.sh", "[Opus]"),
    ] {
        let machine = Machine::new();
        machine.setup();
        machine.write("outer.sh", "sh \"$HOME/inner.sh\"");
        machine.write("inner.sh", format!("echo \"[$({})]\"", machine.line()));
        let edited = edit.replace("OURS", &machine.line());
        machine.set_line("command", &*edited);
        assert_says(&machine.setup(), "Nothing changed");
        assert_says(&machine.uninstall(), "Left the status line");
        assert_eq!((machine.line(), machine.draw().trim_end()), (edited, drawn));
        assert!(machine.settings()["hooks"].is_null() && machine.daemon().is_none());
    }
}

#[test]
fn a_key_added_to_the_line_survives_setup_and_stays_only_with_the_users_own_command() {
    let mine = json!({ "type": "command", "command": "echo mine" });
    let padded = json!({ "type": "command", "command": "echo mine", "padding": 2 });
    for (before, after) in [(json!({}), Value::Null), (json!({ "model": "opus", "statusLine": mine }), padded)] {
        let machine = Machine::with_settings(before.to_string());
        machine.setup();
        machine.set_line("padding", 2);
        machine.setup();
        assert_eq!(machine.settings()["statusLine"]["padding"], 2);
        assert!(!machine.uninstall().contains("Left"));
        assert_eq!(machine.settings()["statusLine"], after);
    }
}

#[test]
fn a_script_that_only_mentions_andon_is_wrapped() {
    let machine = Machine::with_settings(r#"{"statusLine": {"type": "command", "command": "sh ~/andon/statusline"}}"#);
    machine.write("andon/statusline", "# Unlike andon statusline, this is short.\necho mine");
    machine.setup();
    assert_says(&machine.line(), "--wrap");
}

/// Each wrapper keeps the line that it found in a file, and takes its place whenever it is not outermost.
#[test]
fn wrappers_that_wrap_each_other_end_with_the_users_own_line() {
    // The brake keeps a failing test from running for ever.
    let brake = "echo >>draws; [ $(wc -l <draws) -lt 30 ] || exit";
    let cleared = r#"env -i HOME="$HOME" PATH="$PATH" ANDON_HTTP_PORT=0 sh saved"#;
    // The subshell ends at once, which takes the wrapper and all above it out of the line's ancestors.
    let detached = "(exec 3<&0; (sleep 0.1; sh savedN <&3) &) | cat";
    for (count, call) in
        [(1, "sh ~/savedN"), (1, "sh savedN"), (3, "sh savedN"), (2, &format!("{cleared}N")), (1, detached)]
    {
        let machine = Machine::with_settings(r#"{"statusLine": {"type": "command", "command": "echo mine"}}"#);
        for number in (0..count).chain(0..count).map(|number: u8| number.to_string()) {
            machine.setup();
            let wrapper = format!("sh ~/wrapper{number}");
            machine
                .write(format!("wrapper{number}"), format!("{brake}\n{}", call.replace("dN", &format!("d{number}"))));
            if machine.line() != wrapper {
                machine.write(format!("saved{number}"), machine.line());
                machine.set_line("command", wrapper);
            }
        }
        assert_eq!(machine.draw(), "mine\n", "{call}");
        assert!(machine.read("draws").len() <= usize::from(count) + 1, "{call}");

        assert_says(&machine.uninstall(), "Before set-up it was: echo mine");
        machine.write("draws", "");
        assert_ne!(machine.draw(), "", "{call}");
        assert!(machine.read("draws").len() <= usize::from(count) + 1, "{call}");
    }
}

#[test]
fn a_chain_of_wrappers_that_never_repeats_itself_ends() {
    let machine = Machine::with_settings(r#"{"statusLine": {"type": "command", "command": "sh grow"}}"#);
    machine.write("grow", format!("[ ${{#1}} -lt 30 ] && '{ANDON}' statusline --wrap \"sh grow x$1\""));
    assert_eq!(machine.draw(), "Opus");
}
