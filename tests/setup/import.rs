use super::{Machine, assert_says};

const WATCHDOG: &str = ".config/claude-watchdog/config.toml";
const BELL: &str = "# Ring when done.\n[[hooks]]\non_event = \"Stop\"\ncommand = 'ring \"$MONITOR_CWD\"'\n";
const PLAN: &str =
    "[[hooks]]\non_state_change = { from = \"running\", to = \"waiting_approval\" }\ncommand = \"plan\"\n";

#[test]
fn setup_offers_the_import_until_it_is_done() {
    let machine = Machine::new();
    assert!(!machine.setup().contains("import"));
    machine.write(WATCHDOG, BELL);
    assert_says(&machine.setup(), " import`");
    assert_says(&machine.run(&["import"]).unwrap(), "Added 1 hook from");
    assert_eq!(machine.read(machine.paths.config_file()), BELL);
    assert!(!machine.setup().contains("import"));
}

#[test]
fn only_the_missing_hooks_are_added_after_the_users_own_text() {
    let machine = Machine::new();
    let own = format!("notify = true # Mine.\n{}", BELL.trim_end());
    machine.configure(&own);
    machine.write(WATCHDOG, format!("\u{feff}{PLAN}{BELL}").replace('\n', "\r\n"));
    machine.run(&["import"]).unwrap();
    let (merged, config) = (machine.read(machine.paths.config_file()), andon::agents::AGENTS.config(&machine.paths));
    assert!(merged.starts_with(&own) && config.notify && config.problems.is_empty(), "{merged}");
    assert_eq!(config.hooks.len(), 2);

    assert_says(&machine.run(&["import"]).unwrap(), "has no hook that");
    assert_eq!(machine.read(machine.paths.config_file()), merged);
}

#[test]
fn a_name_that_the_user_has_given_is_kept() {
    let machine = Machine::new();
    let names = machine.write(machine.paths.projects_file(), "{\n\t\"d:/src/api\": \"Mine\"\n}");
    machine.write("projects.json", "\u{feff}{\"D:\\\\src\\\\api\\\\\": \"Theirs\", \"D:\\\\web\": \"Café\"}\r\n");
    assert_says(&machine.run(&["import", "projects.json"]).unwrap(), "Added 1 project name from");
    assert_eq!(machine.read(names), "{\n\t\"d:/src/api\": \"Mine\",\n\t\"D:\\\\web\": \"Café\"\n}");
}

#[test]
fn what_cannot_be_merged_is_refused_and_nothing_is_lost() {
    for (own, theirs, reason) in [
        ("notify = true\n", "\n[[hooks]\n", "line 2"),
        ("notify = \n", BELL, "was left untouched"),
        ("hooks = [{ on_event = \"Stop\", command = \"a\" }]\n", BELL, "inline array"),
    ] {
        let machine = Machine::new();
        machine.configure(own);
        machine.write(WATCHDOG, theirs);
        assert_says(&machine.run(&["import"]).unwrap_err(), reason);
        assert_eq!((machine.read(machine.paths.config_file()), machine.read(WATCHDOG)), (own.into(), theirs.into()));
    }
    assert_says(&Machine::new().run(&["import"]).unwrap_err(), "name the file");
}

#[test]
fn names_that_powershell_saved_as_utf16_are_imported() {
    let machine = Machine::new();
    let utf16 = "\u{feff}{\"D:\\\\web\": \"Café\"}\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    machine.write("projects.json", utf16.collect::<Vec<_>>());
    machine.run(&["import", "projects.json"]).unwrap();
    assert_eq!(andon::agents::AGENTS.config(&machine.paths).nicknames.project("D:/web", None).as_str(), "Café");
}
