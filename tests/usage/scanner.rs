//! Counting tokens in transcripts, as they are written, copied and damaged.

use super::tree::{NOON, Tree, by_root, lines, response, with};
use andon::{
    agents::claude::prices::{Prices, Service},
    base::time::Millis,
    model::usage::{Period, Tokens},
};
use serde_json::{Value, json};
use std::{fs, io::Write};

const MAIN: &str = "-src-api/one.jsonl";
const SECOND: &str = "-src-api/two.jsonl";

fn weight(tree: &Tree) -> f64 {
    let mut weight = 0.0;
    tree.scan().tally(&Prices::default()).for_each(&[], |work| weight += work.weight);
    weight
}

fn outputs(tree: &Tree) -> Vec<(String, u64)> {
    by_root(&tree.scan()).into_iter().map(|(root, tokens)| (root, tokens.output)).collect()
}

#[test]
fn a_response_counts_once_at_its_final_size_even_if_that_comes_in_a_later_scan() {
    let tree = Tree::new();
    tree.append(MAIN, lines(&[response("m", 5), with(response("m", 5), &[("/requestId", Value::Null)])]));
    assert_eq!(tree.totals(), (10, 5));
    let last = lines(&[response("m", 200)]);
    tree.append(MAIN, &last);
    assert_eq!(tree.scan().report.bytes_read, last.len() as u64);
    assert_eq!(tree.totals(), (10, 200));
    assert_eq!(tree.scan().report.bytes_read, 0);
}

#[test]
fn a_side_conversation_adds_only_its_own_response() {
    let tree = Tree::new();
    let aside = |line| with(line, &[("/requestId", json!("req_2")), ("/isSidechain", json!(true))]);
    tree.append(MAIN, lines(&[response("m", 100)]));
    tree.append("-src-api/one/subagents/agent-a.jsonl", lines(&[aside(response("m", 100)), aside(response("n", 7))]));
    assert_eq!(tree.totals(), (20, 107));
}

#[test]
fn cache_writes_weigh_by_lifetime_and_an_advisor_call_by_its_own_model() {
    let tree = Tree::new();
    let mut usage = json!({"cache_creation_input_tokens": 1000, "cache_creation": {"ephemeral_1h_input_tokens": 600}});
    tree.append(MAIN, lines(&[with(response("m", 0), &[("/message/usage", usage.clone())])]));
    // Sonnet 5's input costs 2, and Opus 5's costs 5.
    assert_eq!(weight(&tree), 1700.0 * 2.0);

    usage["iterations"] = json!([
        {"type": "message", "input_tokens": 999},
        {"type": "advisor_message", "model": "claude-opus-5", "input_tokens": 100, "output_tokens": 4},
        {"type": "compaction", "input_tokens": 999},
    ]);
    let line = with(response("m", 0), &[("/message/usage", usage)]);
    tree.append(MAIN, lines(&[line.clone(), line]));
    assert_eq!(weight(&tree), 1700.0 * 2.0 + (100.0 + 4.0 * 5.0) * 5.0);
    assert_eq!(tree.totals(), (100, 4));
}

#[test]
fn usage_that_is_not_a_responses_own_is_left_out() {
    let tree = Tree::new();
    let decoy = response("decoy", 999);
    tree.append(
        MAIN,
        lines(&[
            with(response("m", 1), &[("/message/content", json!([{"input": decoy}, {"text": decoy.to_string()}]))]),
            json!({"type": "progress", "data": {"message": decoy}}),
            json!({"type": "user", "message": decoy["message"], "toolUseResult": decoy["message"]}),
            with(response("error", 999), &[("/message/model", json!("<synthetic>"))]),
            json!({"type": "something-new", "message": "text", "timestamp": 5}),
        ]),
    );
    tree.append("-src-api/one/subagents/model-calls/calls.jsonl.record", lines(&[decoy]));
    assert_eq!(tree.totals(), (10, 1));
    assert_eq!(tree.scan().report.broken_lines, 0);
}

#[test]
fn lines_that_are_nearly_alike_each_give_their_own_counts() {
    let tree = Tree::new();
    let line = |id: usize, usage: &str, ending: &str| {
        let message = format!(r#"{{"id":"m{id}","model":"claude-opus-5","usage":{{{usage}}}}}"#);
        format!(r#"{{"message":{message},"type":"assistant","timestamp":"{NOON}","cwd":"/src/api"{ending}"#) + "\n"
    };
    let cases = [
        (r#""input_tokens":1,"output_tokens":2,"note":"a:5""#, "}"),
        (r#""input_tokens":10,"output_tokens":20,"note":"a:50""#, "}"),
        (r#""output_tokens":200,"input_tokens":100,"note":"a:5""#, "}"),
        (r#""input_tokens":null,"output_tokens":2000,"note":"a:5""#, "}"),
        (r#""input_tokenz":7,"output_tokens":20000,"note":"a:5""#, "}"),
        (r#""input_tokens":7.5,"output_tokens":7,"note":"a:5""#, "}"),
        (r#""input_tokens":99999999999999999999,"output_tokens":7,"note":"a:5""#, "}"),
        (r#""input_tokens":7,"output_tokens":7,"note":"a:5""#, "]"),
        (r#""input_tokens":7,"output_tokens":7,"note":"a:5""#, r#","type":"user"}"#),
    ];
    let twice = cases.iter().flat_map(|case| [case, case]).enumerate();
    tree.append(MAIN, twice.map(|(id, (usage, ending))| line(id, usage, ending)).collect::<String>());
    assert_eq!((tree.totals(), tree.scan().report.broken_lines), ((222, 44444), 6));
}

#[test]
fn a_long_id_that_a_gateway_reuses_counts_in_each_project() {
    let tree = Tree::new();
    for (project, time) in [("api", NOON), ("web", "2026-11-03T12:01:00.000Z")] {
        let own = [("/cwd", json!(format!("/src/{project}"))), ("/timestamp", json!(time))];
        let marks = [("/uuid", json!(project)), ("/requestId", json!(project))];
        let line = with(with(response("msg_000000000000000000000000", 5), &own), &marks);
        tree.append(&format!("-src-{project}/{project}.jsonl"), lines(&[line]));
    }
    assert_eq!(by_root(&tree.scan()).into_values().map(|tokens| tokens.output).collect::<Vec<_>>(), [5, 5]);
}

#[test]
fn like_sessions_all_count_though_a_gateway_reuses_their_ids_and_their_copies_do_not() {
    for (request, projects) in [(Value::Null, ["api"; 3]), (json!("req"), ["api", "web", "docs"])] {
        let tree = Tree::new();
        for (session, project) in projects.into_iter().enumerate() {
            for (copy, project) in [project, project, "fork"].into_iter().enumerate() {
                let changes = [
                    ("/cwd", json!(format!("/src/{project}"))),
                    ("/timestamp", json!(format!("2026-11-03T12:{session}0:00.000Z"))),
                    ("/uuid", json!(format!("{session}-{copy}"))),
                    ("/requestId", request.clone()),
                ];
                let line = with(response("msg_000000000000000000000000", 5), &changes);
                tree.append(&format!("-src-{project}/{session}-{copy}.jsonl"), lines(&[line]));
            }
        }
        assert_eq!(tree.totals(), (30, 15), "{request}");
    }
}

#[test]
fn the_responses_of_a_turn_all_count_though_a_gateway_gives_one_id_and_no_input() {
    let tree = Tree::new();
    let result = json!({"type": "user", "message": {"content": [{"type": "tool_result"}]}});
    // The second and third lines are of one response, which called two tools.
    for (number, output) in [100, 20, 20, 3].into_iter().enumerate() {
        let marks = [("/uuid", json!(format!("line {number}"))), ("/requestId", json!(null))];
        let line = with(with(response("gateway", output), &marks), &[("/message/usage/input_tokens", json!(0))]);
        tree.append(MAIN, lines(&[line, result.clone()]));
    }
    assert_eq!(tree.totals(), (0, 123));
}

#[test]
fn a_cut_last_line_is_read_next_time() {
    let tree = Tree::new();
    let line = response("n", 30).to_string();
    let (start, end) = line.split_at(line.len() - 3);
    tree.append(MAIN, lines(&[response("m", 1)]) + start);
    assert_eq!((tree.totals(), tree.scan().report.unfinished_lines), ((10, 1), 1));
    tree.append(MAIN, end);
    assert_eq!((tree.totals(), tree.scan().report.unfinished_lines), ((20, 31), 0));
    tree.append(MAIN, "\n");
    assert_eq!((tree.totals(), tree.scan().report.broken_lines), ((20, 31), 0));
}

#[test]
fn broken_lines_are_counted_and_cost_only_themselves() {
    let tree = Tree::new();
    let whole = response("x", 999).to_string();
    let broken = [
        b"not json".to_vec(),
        b"\xff\xfe\0\0".to_vec(),
        whole[..whole.len() - 1].into(),
        format!("{}{whole}", &whole[..60]).into(),
        "[".repeat(100_000).into(),
        format!(r#"{{"type":"assistant","deep":{}"#, "[".repeat(100_000)).into(),
        with(response("x", 0), &[("/message/usage/output_tokens", json!(-1))]).to_string().into(),
        with(response("x", 9), &[("/timestamp", json!("yesterday"))]).to_string().into(),
    ];
    tree.append(MAIN, lines(&[response("m", 1)]));
    tree.append(MAIN, broken.join(&b'\n'));
    tree.append(MAIN, format!("\n\n{}", lines(&[response("n", 2)])));
    assert_eq!(tree.totals(), (20, 3));
    let report = tree.scan().report;
    assert!(report.words().ends_with("; skipped 8 broken lines"), "{report:?}");
}

#[test]
fn a_byte_order_mark_crlf_and_half_an_emoji_read_like_a_clean_file() {
    let tree = Tree::new();
    let text = lines(&[response("m", 1), response("n", 2)]).replace('\n', "\r\n").replace("Done.", r"\ud83d");
    tree.append(MAIN, format!("\u{feff}{text}"));
    assert_eq!((tree.totals(), tree.scan().report.broken_lines), ((20, 3), 0));
}

#[test]
fn a_shrunk_replaced_or_deleted_file_gives_the_total_now_on_disk() {
    let tree = Tree::new();
    let path = tree.append(MAIN, lines(&[response("m", 1), response("n", 2)]));
    tree.append(SECOND, lines(&[response("m", 1)]));
    assert_eq!(tree.totals(), (20, 3));
    fs::write(&path, lines(&[response("o", 4)])).unwrap();
    assert_eq!(tree.totals(), (20, 5), "shrunk");
    fs::write(&path, lines(&[response("p", 5), response("q", 6)])).unwrap();
    assert_eq!(tree.totals(), (30, 12), "rewritten in place, and longer");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    let twin = tree.append("twin", lines(&[response("p", 7), response("q", 8)]));
    fs::File::options().write(true).open(&twin).unwrap().set_modified(modified).unwrap();
    fs::rename(twin, &path).unwrap();
    assert_eq!(tree.totals(), (30, 16), "replaced by one of the same size and time");
    fs::remove_file(&path).unwrap();
    assert_eq!(tree.totals(), (10, 1), "deleted");
}

#[test]
fn a_100_mb_line_is_counted() {
    let tree = Tree::new();
    let line = response("long", 50).to_string();
    let (start, end) = line.split_once("Done.").unwrap();
    let mut file = fs::File::options().append(true).open(tree.append(MAIN, start)).unwrap();
    // An odd length, so that the reads end at every place within the escapes.
    let megabyte = format!(r#"\\\"{}\\"#, "x".repeat(995)).repeat(1000);
    (0..100).for_each(|_| file.write_all(megabyte.as_bytes()).unwrap());
    tree.append(MAIN, format!("{end}\n{}", lines(&[response("m", 1)])));
    assert_eq!((tree.totals(), tree.scan().report.broken_lines), ((20, 51), 0));
}

#[test]
fn long_lines_of_escapes_are_counted_wherever_the_reads_end() {
    let tree = Tree::new();
    for shift in 0..5 {
        let text = "x".repeat(shift) + &"\\\"y".repeat(120_000);
        tree.append(MAIN, lines(&[with(response(&format!("m{shift}"), 1), &[("/message/content", json!(text))])]));
    }
    assert_eq!(tree.totals(), (50, 5));
}

#[test]
fn a_line_of_a_million_values_is_skipped_and_shown() {
    let tree = Tree::new();
    let values = with(response("x", 9), &[("/message/content", json!(vec![10; 1_000_000]))]);
    tree.append(MAIN, lines(&[values, response("m", 1)]));
    assert_eq!((tree.totals(), tree.scan().report.broken_lines), ((10, 1), 1));
}

#[cfg(unix)]
#[test]
fn a_linked_file_counts_and_loops_and_sockets_do_not() {
    use std::os::unix::{fs::symlink, net::UnixListener};
    let (tree, elsewhere) = (Tree::new(), Tree::new());
    let folder = tree.append(MAIN, lines(&[response("m", 1)])).with_file_name("");
    symlink("..", folder.join("loop")).unwrap();
    symlink("self.jsonl", folder.join("self.jsonl")).unwrap();
    symlink(elsewhere.append(MAIN, lines(&[response("x", 9)])), folder.join("outside.jsonl")).unwrap();
    UnixListener::bind(folder.join("socket.jsonl")).unwrap();
    symlink("/", folder.join("everything")).unwrap();
    assert_eq!((tree.totals(), tree.scan().report.skipped_files), ((20, 10), 2));
}

#[cfg(unix)]
#[test]
fn a_linked_folder_counts_once_under_each_project_that_it_serves() {
    use std::os::unix::fs::symlink;
    let (tree, synced) = (Tree::new(), Tree::new());
    let at = |cwd: &str, output| lines(&[with(response(cwd, output), &[("/cwd", json!(cwd))])]);
    let shared = synced.append("shared/a.jsonl", at("/app", 1)).with_file_name("");
    synced.append("shared/b.jsonl", at("/renamed", 2));
    let own = tree.append(MAIN, at("/src/api", 4)).with_file_name("");
    for (target, name) in
        [(&shared, "-app"), (&shared, "-renamed"), (&own, "-again"), (&synced.0.path().into(), "-above")]
    {
        symlink(target, tree.0.path().join("projects").join(name)).unwrap();
    }
    assert_eq!(outputs(&tree), [("/app", 1), ("/renamed", 2), ("/src/api", 4)].map(|(root, it)| (root.to_owned(), it)));
    assert_eq!((tree.scan().report.files, tree.scan().report.skipped_files), (3, 0));
}

#[test]
fn only_anthropics_own_service_draws_on_the_plan() {
    for (id, model, expected) in [
        ("msg_01a", "claude-sonnet-4-5[1m]", true),
        ("msg_01a", "opus", true),
        ("msg_bdrk_01a", "claude-sonnet-4-5-20250929", false),
        ("msg_vrtx_01a", "claude-sonnet-4-5-20250929", false),
        ("chatcmpl-1", "claude-sonnet-4-5", false),
        ("msg_01a", "us.anthropic.claude-sonnet-4-5", false),
        ("msg_01a", "claude-sonnet-4-5@20250929", false),
        ("msg_01a", "anthropic/claude-sonnet-4.5", false),
        ("msg_01a", "glm-4.7", false),
    ] {
        let tree = Tree::new();
        tree.append(MAIN, lines(&[with(response(id, 7), &[("/message/model", json!(model))])]));
        let all = Period { account: None, since: Millis(0) };
        let found = tree.scan().tally(&Prices::default()).by_project(&[all], Millis(0)).concat().remove(0);
        let shares = (found.weight_on_plan() > 0.0, found.weight_today > 0.0);
        assert_eq!((found.tokens.output, shares), (7, (expected, expected)), "{id} {model}");
    }
}

#[test]
fn a_damaged_or_unwritable_index_changes_no_total() {
    let tree = Tree::new();
    tree.append(MAIN, lines(&[response("m", 77)]));
    tree.scan();
    let mut bytes = fs::read(tree.index()).unwrap();
    let counts = bytes.windows(3).rposition(|bytes| bytes == [0, 10, 77]).unwrap();
    bytes[counts + 2] = 78;
    for damaged in [&bytes[..], &bytes[..bytes.len() / 2], b"no database at all, but long enough to be read as one"] {
        fs::write(tree.index(), damaged).unwrap();
        assert_eq!(tree.totals(), (10, 77));
        assert_eq!(tree.scan().report.bytes_read, 0, "the index is rebuilt");
    }
    fs::remove_file(tree.index()).unwrap();
    fs::create_dir(tree.index()).unwrap();
    assert_eq!(tree.totals(), (10, 77));
    assert!(tree.scan().index_error.is_some());
}

#[test]
fn scans_that_run_at_once_while_a_file_grows_leave_a_true_index() {
    let tree = Tree::new();
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| (0..10).map(|_| tree.totals()).for_each(|(input, output)| assert_eq!(input, output * 10)));
        }
        for number in 0..200 {
            tree.append(MAIN, lines(&[response(&format!("m{number}"), 1)]));
        }
    });
    assert_eq!(tree.totals(), (2000, 200));
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(tree.index()).unwrap()) & 0o077, 0);
}

#[test]
fn a_response_belongs_to_the_directory_that_its_session_started_in() {
    let tree = Tree::new();
    let at = |cwd: &str, id, output| with(response(id, output), &[("/cwd", json!(cwd))]);
    tree.append(MAIN, lines(&[at("/src/api/tests", "after cd", 1), at("/elsewhere", "later", 2)]));
    tree.append("-src-api/one/subagents/agent-a.jsonl", lines(&[at("/tmp/worktree", "subagent", 4)]));
    tree.append(SECOND, lines(&[at("/src-api", "same folder name", 8)]));
    tree.append("-aaa/fork.jsonl", lines(&[at("/src/api/tests", "after cd", 1), at("/aaa", "forked", 16)]));
    tree.append("-aaa/own.jsonl", lines(&[at("/aaa", "own", 32)]));
    tree.append("C--Users---/w.jsonl", lines(&[at(r"C:\Users\😀\sub", "windows", 64)]));
    let expected = [("/aaa", 48), ("/src-api", 8), ("/src/api", 7), (r"C:\Users\😀", 64)];
    assert_eq!(outputs(&tree), expected.map(|(root, output)| (root.to_owned(), output)));
}

#[test]
fn models_are_priced_by_family_and_version_and_the_config_has_the_last_word() {
    let weigh = |prices: &Prices, model: &str, tokens| {
        prices.rate(&Service { model: model.into(), ..Service::default() }).weigh(&tokens)
    };
    let (table, input) = (Prices::default(), Tokens { input: 100, ..Tokens::default() });
    let read = Tokens { cache_read: 100, ..Tokens::default() };
    for (model, expected) in [
        ("claude-opus-4-20250514", (1500.0, 150.0)),
        ("us.anthropic.claude-opus-4-1-20250805-v1:0", (1500.0, 150.0)),
        ("claude-opus-4-6[1m]", (500.0, 50.0)),
        ("claude-opus-5", (500.0, 50.0)),
        ("claude-opus-5-6", (400.0, 20.0)),
        ("claude-fable-5-1", (1000.0, 25.0)),
        ("claude-fable-9", (800.0, 20.0)),
        ("claude-haiku-4-5-20251001", (100.0, 10.0)),
        ("somebody-elses", (400.0, 20.0)),
    ] {
        assert_eq!((weigh(&table, model, input), weigh(&table, model, read)), expected, "{model}");
    }
    assert_eq!(weigh(&table, "claude-haiku-5-5", Tokens { input: 100_000, ..input }), 10_000.0);
    assert_eq!(weigh(&table, "claude-haiku-5-5", Tokens { input: 200_000, ..input }), 100_000.0);

    let own: Prices = toml::from_str("opus = { input = 1 }\nopus-5 = { input = 2, cache_read = 0.5 }").unwrap();
    assert_eq!((weigh(&own, "claude-opus-4-6", input), weigh(&own, "claude-opus-4-6", read)), (100.0, 10.0));
    assert_eq!((weigh(&own, "claude-opus-5", input), weigh(&own, "claude-opus-5", read)), (200.0, 50.0));
    assert!(toml::from_str::<Prices>("opus = { input = -1 }").is_err());

    let tree = Tree::new();
    let options = [("/message/usage/speed", json!("fast")), ("/message/usage/inference_geo", json!("us"))];
    tree.append(MAIN, lines(&[with(response("m", 0), &options)]));
    assert!((weight(&tree) - 10.0 * 2.0 * 2.0 * 1.1).abs() < 1e-9);
}
