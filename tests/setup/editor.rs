//! Properties of the settings editor, over files in every layout.

use andon::agents::claude::{
    EVENTS,
    host::setup::settings::{Settings, StatusLine},
};
use proptest::{collection, option, prelude::*, sample};
use serde::Serialize;
use serde_json::{Map, Value, json, ser::PrettyFormatter};

const PROGRAM: &str = "/home/Zoë O'Neil/bin/andon";

fn text() -> impl Strategy<Value = String> {
    r#"[a-c é😀'"\\,:{}\[\]$#\n\t]{0,8}"#
}

fn object(members: impl IntoIterator<Item = (impl Into<String>, Value)>) -> Value {
    Value::Object(members.into_iter().map(|(key, value)| (key.into(), value)).collect::<Map<_, _>>())
}

/// Settings with other programs' hooks, and with at least `fewest` of each thing that may hold ours.
fn settings(fewest: usize) -> impl Strategy<Value = Value> {
    let command = || text().prop_map(|command| json!({ "type": "command", "command": command }));
    let group = collection::vec(command(), fewest..3).prop_map(|handlers| json!({ "hooks": handlers }));
    let event = sample::select(&["Stop", "PreToolUse", "Interrupt", "WorktreeCreate"][..]);
    let hooks = collection::btree_map(event, collection::vec(group, fewest..3).prop_map(Value::from), fewest..4);
    let other = prop_oneof![text().prop_map(Value::from), Just(json!({ "hooks": [1.5, null, {}] }))];
    let others = collection::btree_map("[a-z]{1,2}", other, fewest..4);
    (others, option::of(hooks.prop_map(object)), option::of(command())).prop_map(|(mut all, hooks, line)| {
        all.extend(hooks.map(|hooks| ("hooks".into(), hooks)));
        all.extend(line.map(|line| ("statusLine".into(), line)));
        object(all)
    })
}

fn file(fewest: usize) -> impl Strategy<Value = String> {
    let indent = option::of(sample::select(&["", "  ", "    ", "\t"][..]));
    let newline = sample::select(&["\n", "\r\n", " \n\n"][..]);
    (settings(fewest), indent, newline, "[ \n]{0,2}").prop_map(|(settings, indent, newline, margin)| {
        let Some(indent) = indent else { return format!("{margin}{settings}{margin}") };
        let formatter = PrettyFormatter::with_indent(indent.as_bytes());
        let mut writer = serde_json::Serializer::with_formatter(Vec::new(), formatter);
        settings.serialize(&mut writer).unwrap();
        String::from_utf8(writer.into_inner()).unwrap().replace('\n', newline) + &margin
    })
}

fn installed(text: &str, program: &str, events: &[&str]) -> Settings {
    let mut settings = Settings::parse(text).unwrap();
    settings.install(&program.into(), events).unwrap();
    Settings::parse(settings.text()).unwrap()
}

#[test]
fn of_two_equal_keys_the_earlier_stays_as_dead_as_the_client_takes_it_to_be() {
    let dead = r#"[{"hooks": [{"command": "andon", "args": ["hook"]}, {"command": "rm -r ."}]}]"#;
    for original in [
        format!(r#"{{"hooks": {{"Stop": {dead}}}, "hooks": {{}}}}"#),
        format!(r#"{{"hooks": {{"Stop": {dead}, "Stop": []}}}}"#),
    ] {
        let meaning = |settings: &Settings| serde_json::from_str::<Value>(settings.text()).unwrap();
        let mut settings = installed(&original, "andon", &["Stop"]);
        assert_eq!(meaning(&settings)["hooks"]["Stop"][0]["hooks"][0]["command"], "andon");
        settings.uninstall();
        assert_eq!(settings.text(), original);
    }
}

proptest! {
    #![proptest_config(crate::seeded::cases(64))]

    #[test]
    fn installing_adds_one_hook_to_each_event_and_keeps_the_rest(original in file(0)) {
        let settings = installed(&original, PROGRAM, EVENTS);
        let mut expected: Value = serde_json::from_str(&original).unwrap();
        let actual: Value = serde_json::from_str(settings.text()).unwrap();
        let ours = json!({ "hooks": [{ "type": "command", "command": PROGRAM, "args": ["hook"], "timeout": 5 }] });
        for event in EVENTS {
            let theirs = expected["hooks"][event].as_array().cloned().unwrap_or_default();
            expected["hooks"][event] = [theirs, vec![ours.clone()]].concat().into();
        }
        let wrapped = expected["statusLine"]["command"].as_str().map(String::from);
        expected["statusLine"] = actual["statusLine"].clone();

        prop_assert_eq!(actual, expected);
        prop_assert_eq!(settings.status_line(), StatusLine::Ours { program: PROGRAM.into(), wrapped });
        let again = installed(settings.text(), PROGRAM, EVENTS);
        prop_assert_eq!(again.text(), settings.text());
        prop_assert!(settings.differs_only_by_our_entries(&original));
    }

    #[test]
    fn uninstalling_after_a_move_restores_every_byte_without_a_backup(
        original in file(1),
        earlier_events in sample::subsequence(EVENTS, 0..EVENTS.len()),
    ) {
        let earlier = installed(&original, "C:/Program Files/andon.exe", &earlier_events);
        let mut settings = installed(earlier.text(), PROGRAM, EVENTS);
        prop_assert!(!settings.text().contains("Program Files"));
        settings.uninstall();
        prop_assert_eq!(settings.text(), original);
    }

    #[test]
    fn a_line_joined_to_ours_by_any_operator_is_left_alone(
        ours in sample::select(&["/bin/andon statusline", "'/my bin/andon' statusline --wrap 'a|b'"][..]),
        joint in " ?(;|\\||&&|\\|\\||\n) ?",
        theirs in "[a-z]{1,4}( [a-z]{1,3})?",
        ours_first: bool,
    ) {
        let command = if ours_first { [ours, &theirs] } else { [&theirs, ours] }.join(&joint);
        let mut settings = installed(&json!({ "statusLine": { "command": command } }).to_string(), PROGRAM, EVENTS);
        prop_assert_eq!(settings.status_command(), Some(command.clone()));
        settings.uninstall();
        prop_assert_eq!(settings.status_command(), Some(command));
    }

    #[test]
    fn a_backup_is_not_restored_over_the_users_later_change(original in file(0)) {
        let changed = installed(&original, PROGRAM, EVENTS).text().replacen('{', r#"{"theme": "dark","#, 1);
        prop_assert!(!Settings::parse(&changed).unwrap().differs_only_by_our_entries(&original));
    }

    #[test]
    fn a_damaged_file_is_refused_or_stays_valid(original in file(0), place: sample::Index, damage in text()) {
        let (before, after) = original.split_at(original.floor_char_boundary(place.index(original.len())));
        let damaged = format!("{before}{damage}{}", &after[after.ceil_char_boundary(1)..]);
        match Settings::parse(&damaged).and_then(|mut settings| settings.install(&PROGRAM.into(), EVENTS).map(|()| settings)) {
            Ok(settings) => prop_assert!(serde_json::from_str::<Value>(settings.text()).is_ok()),
            Err(refusal) => prop_assert!(refusal.to_string().contains("line "), "{}", refusal),
        }
    }
}
