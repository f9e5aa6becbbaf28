//! `andon status` for SwiftBar and xbar, read by the rules that those two read a plugin's output by.

use crate::home::{Home, Running, wait_for};
use andon::host::clock;
use serde_json::json;
use std::{collections::BTreeMap, fs::File};

/// xbar refuses a menu with any other.
const XBAR_KEYS: [&str; 5] = ["emojize", "ansi", "color", "terminal", "bash"];

struct Item {
    text: String,
    parameters: BTreeMap<String, String>,
}

/// The title, and then the menu without its separators.
fn items(home: &Home, format: &str) -> Vec<Item> {
    let output = home.ok(&["status", "--format", format]);
    assert_eq!(output.lines().nth(1), Some("---"));
    let item = |line: &str| {
        let (text, rest) = line.split_once('|').unwrap();
        assert!(!text.starts_with("--"), "{line}");
        let pair = |word: &String| word.split_once('=').map(|(key, value)| (key.into(), value.into())).unwrap();
        let parameters: BTreeMap<String, String> =
            shlex::split(&rest.replace('#', r"\#")).unwrap().iter().map(pair).collect();
        assert_eq!([&parameters["emojize"], &parameters["ansi"]], ["false"; 2]);
        if format == "xbar" {
            assert!(parameters.keys().all(|key| XBAR_KEYS.contains(&key.as_str()) || key.starts_with("param")));
            return Item { text: text.trim().into(), parameters };
        }
        assert!(parameters["symbolize"] == "false" && !line.contains("~~~"), "{line}");
        let text = text.trim().split(r"\\").map(|part| part.replace('\\', "")).collect::<Vec<_>>().join(r"\");
        Item { text, parameters }
    };
    output.lines().filter(|line| *line != "---").map(item).collect()
}

fn texts(items: &[Item]) -> Vec<&str> {
    items.iter().map(|item| item.text.as_str()).collect()
}

#[test]
fn the_menu_has_the_light_the_sessions_and_the_limits_and_an_item_goes_to_its_session() {
    let home = Home::new();
    home.configure("focus_command = 'printf %s \"$MONITOR_SESSION_ID\" > ~/went'");
    assert_eq!(texts(&items(&home, "xbar")), ["○", "No sessions", "Open the dashboard"]);
    let (mut api, web) = (home.client("--api"), home.client("web"));
    api.session = "-x \" bash=/bin/false '$(touch ~/owned)".into();
    let command = r"a | bash=id \n :smile: ~~~~~";
    api.hook("PermissionRequest", json!({ "tool_name": "Bash", "tool_input": { "command": command } }));
    web.hook("UserPromptSubmit", json!({ "prompt": "go" }));
    let limits = json!({ "five_hour": { "used_percentage": 95, "resets_at": clock::now().seconds() + 600 } });
    web.status_line(json!({ "cost": { "total_cost_usd": 1 }, "rate_limits": limits }));
    for format in ["swiftbar", "xbar"] {
        wait_for(|| items(&home, format).len(), |count| *count == 5);
        let items = items(&home, format);
        let asks = format!("◆ --api: permission  Bash: {}", command.replace('|', "¦"));
        assert_eq!(texts(&items)[..3], ["◆ --api", &asks, "● web: working  go"]);
        assert!(items[3].text.contains(" 95% · ") && items[3].text.contains("resets"), "{}", items[3].text);
        assert_eq!(items[0].parameters["color"], items[1].parameters["color"]);

        for (item, session) in items[1..].iter().zip([&api.session, &web.session]) {
            assert_eq!(item.parameters["terminal"], "false");
            let arguments = (1..).map_while(|place| item.parameters.get(&format!("param{place}")));
            assert!(home.command(&item.parameters["bash"]).args(arguments).status().unwrap().success());
            assert_eq!(home.read("went"), *session);
        }
    }
}

#[test]
fn swiftbar_can_follow_and_xbar_cannot() {
    let home = Home::new();
    assert!(home.fails(&["status", "--format", "xbar", "--follow"]).contains("can't follow"));
    let output = File::create(home.path().join("menus")).unwrap();
    let _bar = Running(home.andon(&["status", "--format", "swiftbar", "--follow"]).stdout(output).spawn().unwrap());
    wait_for(|| home.read("menus"), |menus| menus.starts_with("~~~\n○ |"));
    let api = home.client("api");
    api.hook("StopFailure", json!({}));
    wait_for(|| home.read("menus"), |menus| menus.contains("\n~~~\n✗ api |"));
}
