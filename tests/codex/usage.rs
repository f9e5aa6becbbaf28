//! Codex's limits and tokens in `andon usage`.

use super::{event, limits, line, meta};
use crate::{home::Home, seeded};
use andon::host::clock;
use proptest::{prelude::*, sample::Index};
use serde_json::{Value, json};
use std::time::Duration;

#[test]
fn limits_and_tokens_are_read_from_the_rollouts_and_kept_apart_from_claudes() {
    let (home, at) = (Home::new(), clock::now() - Duration::from_secs(60));
    let usage = |replies: u64| json!({ "input_tokens": 1200 * replies, "cached_input_tokens": 1000 * replies, "output_tokens": 50 * replies });
    let record = |at, thread| line(at, "token_usage_record", &json!({ "thread_id": thread, "usage": usage(1) }));
    let count = |sum| {
        event(
            at,
            &json!({ "type": "token_count", "info": { "total_token_usage": usage(sum), "last_token_usage": usage(1) } }),
        )
    };
    let write = |path: &str, lines: &[String]| home.write(format!(".codex/{path}.jsonl"), lines.join("\n") + "\n");
    let last_month = at - Duration::from_hours(30 * 24);
    let present = [
        meta(at, "a", "/api"),
        record(last_month, "a"),
        record(at, "forked"),
        record(at, "a"),
        count(1),
        record(at, "a"),
        count(2),
    ];
    write("sessions/2027/01/02/rollout-a", &[&present[..], &[limits(at, 27.0, 4.0)]].concat());
    // An older version's, which has no records and repeats a count.
    write("archived_sessions/rollout-b", &[meta(at, "b", "/web"), count(1), count(1)]);

    let report: Value = serde_json::from_str(&home.ok(&["usage", "--format", "json"])).unwrap();
    let codex = &report["agents"]["codex"];
    let column =
        |list: &str, key: &str| codex[list].as_array().unwrap().iter().map(|row| row[key].clone()).collect::<Value>();
    assert_eq!(column("limits", "label"), json!(["5-hour limit", "This week"]));
    assert_eq!(column("limits", "percent"), json!([27.0, 4.0]));
    assert_eq!(column("projects", "name"), json!(["api", "web"]));
    let tokens = ["input", "cache_read", "output"].map(|key| codex["tokens"][key].as_u64());
    assert_eq!(tokens, [600, 3000, 150].map(Some), "{codex}");
    assert_eq!(report["limits"], json!([]));
    assert!(home.ok(&["usage"]).contains("Codex usage"));
}

#[test]
fn the_windows_of_older_clients_are_a_minute_short() {
    let (home, at) = (Home::new(), clock::now());
    let older = limits(at, 27.0, 4.0).replace(":300}", ":299}").replace(":300,", ":299,").replace(":10080", ":10079");
    assert!(older.contains(":299") && older.contains(":10079"));
    home.write(".codex/sessions/2027/01/02/rollout-a.jsonl", format!("{}\n{older}\n", meta(at, "a", "/api")));
    let text = home.ok(&["usage"]);
    assert!(["5-hour limit", "This week", "The week so far"].iter().all(|words| text.contains(words)), "{text}");
}

#[test]
fn a_rollout_counts_once_as_it_grows_or_is_copied_and_another_providers_has_no_share_of_the_week() {
    let (home, at) = (Home::new(), clock::now() - Duration::from_secs(60));
    let record =
        line(at, "token_usage_record", &json!({ "response_id": "same", "usage": { "output_tokens": 5 } })) + "\n";
    let begin = |id, provider| {
        line(at, "session_meta", &json!({ "id": id, "cwd": format!("/{id}"), "model_provider": provider })) + "\n"
    };
    let plan = begin("plan", "openai") + &record + &limits(at, 27.0, 40.0) + "\n";
    home.write(".codex/sessions/2027/01/02/rollout-plan.jsonl", &plan);
    home.write(".codex/archived_sessions/rollout-plan.jsonl", &plan);
    let mut local = begin("local", "ollama") + &record;
    for output in [10, 15] {
        local += &record;
        home.write(".codex/sessions/2027/01/02/rollout-local.jsonl", &local);
        let report: Value = serde_json::from_str(&home.ok(&["usage", "--format", "json"])).unwrap();
        let rows = report["agents"]["codex"]["projects"].as_array().unwrap().iter();
        let rows: Value = rows.map(|row| json!([row["name"], row["tokens"]["output"], row["week"]])).collect();
        assert_eq!(rows, json!([["local", output, 0.0], ["plan", 5, 40.0]]));
    }
}

proptest! {
    #![proptest_config(seeded::cases(8))]

    #[test]
    fn damaged_rollouts_change_no_other_projects_tokens(
        damage in prop::collection::vec((0..4_usize, any::<Index>(), 0..12_usize, r#"["\\{}:,é0-9e.-]{0,3}|9{18,21}|null"#), 400),
    ) {
        let (home, at) = (Home::new(), clock::now());
        let usage = json!({ "input_tokens": 1200, "cached_input_tokens": 1000, "output_tokens": 50 });
        let record = line(at, "token_usage_record", &json!({ "usage": usage }));
        let count = json!({ "type": "token_count", "info": { "total_token_usage": usage, "last_token_usage": usage } });
        home.write(".codex/sessions/rollout-sound.jsonl", format!("{}\n{record}\n", meta(at, "sound", "/api")));
        for (number, damage) in damage.chunks(4).enumerate() {
            let mut lines = [meta(at, &format!("t{number}"), "/damaged"), event(at, &count), record.clone(), limits(at, 27.0, 4.0)];
            for (line, place, length, text) in damage {
                let line = &mut lines[*line];
                let start = line.floor_char_boundary(place.index(line.len()));
                line.replace_range(start..line.floor_char_boundary(start + length), text);
            }
            home.write(format!(".codex/sessions/rollout-{number}.jsonl"), lines.join("\n"));
        }
        let report: Value = serde_json::from_str(&home.ok(&["usage", "--days", "2", "--format", "json"])).unwrap();
        let codex = &report["agents"]["codex"];
        let sound = codex["projects"].as_array().unwrap().iter().find(|project| project["root"] == "/api").unwrap();
        prop_assert_eq!(["input", "cache_read", "output"].map(|key| sound["tokens"][key].as_u64()), [200, 1000, 50].map(Some));
        prop_assert!(codex["scan"]["broken_lines"].as_u64() > Some(0));
    }
}
