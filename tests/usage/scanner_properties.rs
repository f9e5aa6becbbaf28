//! The scanner against a plain serde reading, however the lines are spelt, cut or appended.

use super::tree::{Tree, by_root, lines, response, with};
use andon::{
    agents::claude::prices::{Prices, Service},
    base::time::Millis,
    model::usage::{Period, Tokens, timestamp},
};
use proptest::{collection::vec, prelude::*, sample::Index};
use serde_json::{Value, json};
use std::collections::BTreeMap;

fn plain_reading(files: &[Vec<u8>]) -> Tokens {
    let mut responses = BTreeMap::<_, Tokens>::new();
    let lines = files.iter().flat_map(|file| file.split(|&byte| byte == b'\n'));
    for line in lines.filter_map(|line| serde_json::from_slice::<Value>(line).ok()) {
        let message = &line["message"];
        if line["type"] != "assistant" || message["model"] == "<synthetic>" || !message["usage"].is_object() {
            continue;
        }
        let iterations = message["usage"]["iterations"].as_array().into_iter().flatten();
        let advisors = iterations.filter(|call| call["type"] == "advisor_message");
        for (position, usage) in [&message["usage"]].into_iter().chain(advisors).enumerate() {
            let count = |pointer| usage.pointer(pointer).and_then(Value::as_u64).unwrap_or(0);
            let cache_write_1h = count("/cache_creation/ephemeral_1h_input_tokens");
            let tokens = Tokens {
                input: count("/input_tokens"),
                output: count("/output_tokens"),
                cache_write_5m: count("/cache_creation_input_tokens") - cache_write_1h,
                cache_write_1h,
                cache_read: count("/cache_read_input_tokens"),
            };
            let known = responses.entry((message["id"].to_string(), position)).or_insert(tokens);
            known.output = known.output.max(tokens.output);
        }
    }
    responses.into_values().sum()
}

/// Writes JSON with its keys shuffled, spaces between its tokens and needless escapes, all chosen by `dice`.
fn spell(value: &Value, dice: &mut impl FnMut() -> u8) -> String {
    let text = match value {
        Value::Object(members) => {
            let mut member =
                |(key, value): (&String, _)| (dice(), format!("{}:{}", spell(&json!(key), dice), spell(value, dice)));
            let mut members: Vec<_> = members.iter().map(&mut member).collect();
            members.sort();
            format!("{{{}}}", members.into_iter().map(|(_, member)| member).collect::<Vec<_>>().join(","))
        }
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| spell(item, dice)).collect::<Vec<_>>().join(","))
        }
        Value::String(text) if dice() < 16 => {
            format!("\"{}\"", text.encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect::<String>())
        }
        other => other.to_string(),
    };
    let mut space = || ["", "", "", " ", "\t ", "\r"][usize::from(dice()) % 6];
    format!("{}{text}{}", space(), space())
}

fn content() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        r#"["\\{}\[\],:a é😀\n]{0,70}"#.prop_map(Value::from),
        (-1e30..1e30).prop_map(Value::from),
        any::<Option<bool>>().prop_map(|flag| json!(flag)),
        Just(response("decoy", 999)),
    ];
    leaf.prop_recursive(3, 8, 3, |inner| {
        let object = proptest::collection::btree_map("usage|type|id|message|a\"b", inner.clone(), 0..3);
        prop_oneof![vec(inner, 0..3).prop_map(Value::from), object.prop_map(|object| json!(object))]
    })
}

fn line() -> impl Strategy<Value = Vec<u8>> {
    let kind = prop_oneof![4 => Just("assistant"), 1 => Just("user")];
    let model = prop_oneof![8 => Just("claude-opus-5"), 1 => Just("<synthetic>")];
    let (dice, cut) = (vec(any::<u8>(), 61), proptest::option::weighted(0.15, any::<Index>()));
    (0..12_u64, 0..500_u64, kind, model, content(), dice, cut).prop_map(|(id, output, kind, model, content, dice, cut)| {
        let call = |kind| {
            json!({
                "type": kind, "input_tokens": id, "output_tokens": output, "cache_read_input_tokens": id << 33,
                "cache_creation_input_tokens": id * 7, "cache_creation": (id % 2 == 0).then(|| json!({"ephemeral_1h_input_tokens": id})),
            })
        };
        let iterations = json!([call("message"), call(if id % 3 == 0 { "advisor_message" } else { "compaction" })]);
        let changes = [
            ("/type", json!(kind)),
            ("/unknown", content.clone()),
            ("/message/model", json!(model)),
            ("/message/content", content),
            ("/message/usage", call("")),
            ("/message/usage/iterations", iterations),
        ];
        let mut dice = dice.into_iter().cycle();
        let mut line = spell(&with(response(&format!("msg_{id}"), 0), &changes), &mut || dice.next().unwrap()).into_bytes();
        match cut {
            // Half of the cut lines run into the next, as when a killed client is resumed.
            Some(cut) => line.splice(cut.index(line.len()).., (output % 2 == 0).then_some(b'\n')).for_each(drop),
            None => line.push(b'\n'),
        }
        line
    })
}

proptest! {
    #![proptest_config(crate::seeded::cases(64))]

    #[test]
    fn every_scan_of_growing_files_equals_a_plain_reading(files in vec(vec(line(), 0..10), 1..4), pause: Index) {
        let (tree, files) = (Tree::new(), files.iter().map(|lines| lines.concat()).collect::<Vec<_>>());
        let (starts, ends): (Vec<_>, Vec<_>) = files.iter().map(|file| file.split_at(pause.index(file.len() + 1))).unzip();
        let mut written = vec![Vec::new(); files.len()];
        for pieces in [starts, ends] {
            for (number, piece) in pieces.into_iter().enumerate() {
                tree.append(&format!("-src-api/{number}.jsonl"), piece);
                written[number].extend(piece);
            }
            prop_assert_eq!(by_root(&tree.scan()).into_values().sum::<Tokens>(), plain_reading(&written));
        }
    }

    /// Each response is: whether a prompt came before it, how much more it sent, its lines, and whether results part them.
    #[test]
    fn responses_count_once_each_though_a_gateway_gives_them_one_id_and_sessions_are_copied(
        sessions in vec(vec((any::<bool>(), 0..3_u64, 1..4_u64, any::<bool>()), 1..6), 1..4),
        requests in 0..3_u8,
        (copied, pause) in any::<(Index, Index)>(),
    ) {
        let (tree, mut expected) = (Tree::new(), (0, 0));
        let user = |content| json!({"type": "user", "cwd": "/src/api", "message": {"content": content}});
        let result = user(json!([{"type": "tool_result"}]));
        for (session, responses) in sessions.iter().enumerate() {
            let (mut all, mut input) = (Vec::new(), if requests == 0 { 100 } else { 100 * (1 + session as u64) });
            for (number, &(is_prompted, more, blocks, is_parted)) in responses.iter().enumerate() {
                all.push(if is_prompted { user(json!("go")) } else { result.clone() });
                // With one id for all requests too, only the sizes are left to go by.
                input += more + u64::from(!is_prompted || requests == 2);
                let request = [Value::Null, json!(format!("req_{session}_{number}")), json!("req")];
                for block in 1..=blocks {
                    all.extend((is_parted && block > 1).then(|| result.clone()));
                    all.push(with(response("gateway", block), &[
                        ("/uuid", json!(format!("{session}-{number}-{block}"))),
                        ("/requestId", request[usize::from(requests)].clone()),
                        ("/message/usage/input_tokens", json!(input)),
                    ]));
                }
                expected = (expected.0 + input, expected.1 + blocks);
            }
            let (text, file) = (lines(&all), format!("-src-api/{session}.jsonl"));
            let (start, end) = text.trim_end().split_at(pause.index(text.len()));
            tree.append(&file, start);
            tree.scan();
            tree.append(&file, end);
            tree.append(&format!("-src-api/{session}-resumed.jsonl"), lines(&all[..copied.index(all.len() + 1)]));
        }
        prop_assert_eq!(tree.totals(), expected);
    }

    #[test]
    fn a_period_weighs_what_its_responses_do_one_by_one(
        files in vec(vec((0..60_u64, 0..12_i64), 0..6), 1..5),
        (since, midnight) in (0..13_i64, 0..13_i64),
    ) {
        let (tree, prices, mut earliest) = (Tree::new(), Prices::default(), BTreeMap::new());
        // Two of the first model's prompts together are long, and would cost more.
        let model = |id: u64| ["claude-haiku-5-5", "claude-opus-5", "claude-sonnet-5", "claude-opus-4"][id as usize % 4];
        for (number, file) in files.iter().enumerate() {
            for &(id, second) in file {
                let changes = [
                    ("/timestamp", json!(timestamp(Millis::from_seconds(second)).to_string())),
                    ("/message/model", json!(model(id))),
                    ("/message/usage/input_tokens", json!(60_000)),
                ];
                tree.append(&format!("-src-api/{number}.jsonl"), lines(&[with(response(&format!("m{id}"), id), &changes)]));
                earliest.entry(id).and_modify(|first| *first = second.min(*first)).or_insert(second);
            }
        }
        let weight_from = |start: i64| {
            let weigh = |id: u64| {
                let rate = prices.rate(&Service { model: model(id).into(), ..Service::default() });
                rate.weigh(&Tokens { input: 60_000, output: id, ..Tokens::default() })
            };
            earliest.iter().filter(|(_, second)| **second >= start).map(|(id, _)| weigh(*id)).sum::<f64>()
        };
        let period = Period { account: None, since: Millis::from_seconds(since) };
        for scan in [tree.scan(), tree.scan()] {
            let found = scan.tally(&prices).by_project(&[period], Millis::from_seconds(midnight)).concat().pop().unwrap_or_default();
            prop_assert!((found.weight - weight_from(since)).abs() < 1e-6);
            prop_assert!((found.weight_today - weight_from(since.max(midnight))).abs() < 1e-6);
        }
    }
}
