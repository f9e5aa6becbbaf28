//! The source keeps to its layers, and an agent's words stay in its folder. `docs/architecture.md` explains both.

use andon::{agents::DIALECTS, model::dialect::Dialect};
use std::{collections::BTreeMap, fs, path::Path};

/// Each may use only those before it.
const LAYERS: [&str; 9] = ["base", "device", "model", "host", "agents", "compat", "daemon", "cli", "main"];

/// The same within `host`. Its other parts may stand anywhere above `os` that makes no circle.
const HOST_LAYERS: [&str; 6] = ["os", "config", "store", "ipc", "http", "outputs"];

/// No output uses one of these. The other files in `outputs` are what they share.
const OUTPUTS: [&str; 4] = ["alerts", "boards", "dashboard", "terminal_view"];

/// An agent's words besides the name and events in its dialect: its maker, models, tools, files and keys.
#[rustfmt::skip]
const MORE_WORDS: [(&str, &[&str]); 3] = [("codex", &[
    "openai", "rollout", "Bash", "hook_event_name", "transcript_path", "tool_use_id",
]), ("claude", &[
    "anthropic", "opus", "sonnet", "haiku", "AskUserQuestion", "ExitPlanMode", "Bash", "settings.json",
    "hook_event_name", "transcript_path", "tool_use_id", "five_hour", "seven_day", "weekly_all", "weekly_scoped",
]), ("gemini", &["run_shell_command", "ask_user", "exit_plan_mode", "settings.json", "hook_event_name", "transcript_path"])];

/// The programs that andon replaces, and where each may be named. One of them is the serial protocol's origin.
const ORIGINALS: [(&str, &[&str]); 2] =
    [("claude-monitor", &["src/compat/", "src/device/"]), ("claude-watchdog", &["src/compat/"])];

/// Stored format 1 dates from when there was one agent. Its keys are in users' files, so they can never change.
const FROZEN_KEYS: &str = "src/model/stored/";

/// The serial protocol is frozen too: a board must treat an event of this name as the original firmware does.
const PROTOCOL_WORD: (&str, &str) = ("src/device/protocol/session.rs", "\"SessionEnd\"");

/// Each file's text, by its path from the repository's root.
type Tree = BTreeMap<String, String>;

#[test]
fn the_source_keeps_to_its_layers() {
    let mut tree = Tree::new();
    read("src", &mut tree);
    read("assets/web", &mut tree);
    assert!(tree.contains_key("src/host/os/mod.rs") && tree.contains_key("assets/web/index.html"));
    let breaches = breaches(&tree);
    assert!(breaches.is_empty(), "\n{}", breaches.join("\n"));
}

#[test]
fn each_kind_of_breach_is_caught_at_its_line() {
    let cases = [
        ("src/model/a.rs", "use crate::{base::text,\nhost::{log, paths}};", "model may not use host"),
        ("src/host/a.rs", "fn f() {\ncrate::daemon::run() }", "host may not use daemon"),
        ("src/host/a/mod.rs", "\nuse super::super::agents::ALL;", "host may not use agents"),
        ("src/host/store/a.rs", "use crate::host::{self as up};\nfn f() { up::ipc::ask() }", "store may not use ipc"),
        ("src/host/os/a.rs", "\nuse crate::host::log;", "os may not use log"),
        ("src/host/outputs/a.rs", "\nuse crate::host::sources::panes;", "outputs may not use sources"),
        ("src/host/outputs/dashboard/a.rs", "\nuse super::super::boards::link;", "dashboard may not use boards"),
        ("src/host/log.rs", "\nuse super::paths::Paths;", "a circle: log, paths, machine, log"),
        ("src/cli/a.rs", "\n// Asks Claude.", "`claude` belongs"),
        ("src/cli/a.rs", "\nvar(\"CLAUDE_PID\")", "`claude` belongs"),
        ("src/daemon/a.rs", "\nuse crate::agents::claude_desktop;", "`claude` belongs"),
        ("src/agents/other/a.rs", "\n// As with PreToolUse.", "`PreToolUse` belongs"),
        ("src/model/a.rs", "\nname == \"Stop\"", "`Stop` belongs"),
        ("src/compat/a.rs", "\ntool == \"ExitPlanMode\"", "`ExitPlanMode` belongs"),
        ("src/model/stored/a.rs", "\n\"key\" claude_dir: String,", "`claude` belongs"),
        ("src/device/protocol/session.rs", "\n\"SessionStart\"", "`SessionStart` belongs"),
        ("assets/web/a.js", "\ncard('Opus');", "`opus` belongs"),
        ("src/device/a.rs", "\n// As in claude-watchdog.", "`claude-watchdog` belongs"),
    ];
    for (file, text, reason) in cases {
        let mut tree = sound_tree();
        tree.insert(file.into(), text.into());
        let (found, expected) = (breaches(&tree), format!("{file}:2: {reason}"));
        assert!(found.iter().any(|breach| breach.starts_with(&expected)), "{expected} is not among {found:?}");
    }
    assert_eq!(breaches(&sound_tree()), [""; 0]);
}

fn sound_tree() -> Tree {
    let files = [
        ("src/host/paths.rs", "use super::{machine, os}; // Stop before crate::daemon::run."),
        ("src/host/machine/mod.rs", "use crate::{host::log, model::view::View};"),
        ("src/agents/claude/a.rs", "use crate::host::log; // Claude's PreToolUse"),
        ("src/cli/b.rs", "use crate::{agents::ALL, compat::claude_monitor}; // Notifications"),
        ("src/device/b.rs", "\"session_end\" => SessionEnd, // claude-monitor's protocol"),
        ("src/model/stored/b.rs", "\"claude_dir\" account: String,"),
    ];
    files.into_iter().map(|(file, text)| (file.into(), text.into())).collect()
}

fn read(path: &str, tree: &mut Tree) {
    let full = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if full.is_file() {
        tree.insert(path.into(), fs::read_to_string(full).unwrap());
    } else {
        for entry in fs::read_dir(full).unwrap() {
            read(&format!("{path}/{}", entry.unwrap().file_name().display()), tree);
        }
    }
}

/// Each is `file:line: reason`.
fn breaches(tree: &Tree) -> Vec<String> {
    // For each pair of `host`'s parts, the first place where the one uses the other.
    let (mut found, mut edges) = (Vec::new(), BTreeMap::new());
    for (file, text) in tree {
        for (line, number) in text.lines().zip(1..) {
            found.extend(stray_words(file, line).iter().map(|reason| format!("{file}:{number}: {reason}")));
        }
        let Some(module) = file.strip_prefix("src/").and_then(|file| file.strip_suffix(".rs")) else { continue };
        let module: Vec<_> = module.split('/').filter(|part| *part != "mod").collect();
        for (used, number) in paths_in(&module, text) {
            found.extend(
                forbidden(&module, &used).map(|(user, used)| format!("{file}:{number}: {user} may not use {used}")),
            );
            if let (["host", user, ..], ["host", used, ..]) = (&module[..], &used[..])
                && user != used
            {
                edges.entry((*user, *used)).or_insert_with(|| format!("{file}:{number}"));
            }
        }
    }
    for (&(user, used), place) in &edges {
        let circle = way_back(vec![user, used], &edges);
        found.extend(circle.map(|circle| format!("{place}: a circle: {}", circle.join(", "))));
    }
    found.dedup();
    found
}

/// The two parts that are in the wrong order, if `user` may not use `used`.
fn forbidden<'a>(user: &[&'a str], used: &[&'a str]) -> Option<(&'a str, &'a str)> {
    let depth = user.iter().zip(used).position(|(user, used)| user != used)?;
    let pair @ (from, to) = (user[depth], used[depth]);
    let is_upward = |order: &[&str]| order.iter().skip_while(|part| **part != from).any(|part| *part == to);
    let is_forbidden = match user[..depth] {
        [] => is_upward(&LAYERS),
        ["host"] => is_upward(&HOST_LAYERS) || from == "os" || pair == ("outputs", "sources"),
        ["host", "outputs"] => OUTPUTS.contains(&to),
        _ => false,
    };
    is_forbidden.then_some(pair)
}

/// The shortest way to go on from `start` until it is back at its first part.
fn way_back<'a>(start: Vec<&'a str>, edges: &BTreeMap<(&'a str, &'a str), String>) -> Option<Vec<&'a str>> {
    let mut ways = vec![start];
    for tried in 0.. {
        let way = ways.get(tried)?.clone();
        if way.first() == way.last() {
            return Some(way);
        }
        for (_, next) in edges.keys().filter(|(user, _)| Some(user) == way.last()) {
            if ways.iter().all(|way| way.last() != Some(next)) {
                ways.push([&way[..], &[*next]].concat());
            }
        }
    }
    None
}

/// Every path into the crate that `module`'s code names, in a `use` or in place, with its line.
fn paths_in<'a>(module: &[&'a str], text: &'a str) -> Vec<(Vec<&'a str>, usize)> {
    let tokens = tokens(text);
    let mut roots = BTreeMap::from([("crate", vec![]), ("andon", vec![]), ("super", module.to_vec())]);
    let (mut paths, mut rest) = (Vec::new(), &tokens[..]);
    while let [(first, _), after @ ..] = rest {
        match roots.get(first).filter(|_| after.first().is_some_and(|next| next.0 == ":")).cloned() {
            Some(mut root) if after.get(1).is_some_and(|next| next.0 == ":") => {
                root.truncate(root.len() - usize::from(*first == "super"));
                rest = &after[2..];
                branches(root, &mut rest, &mut |path, name, line| {
                    roots.entry(name).or_insert_with(|| path.clone());
                    paths.push((path, line));
                });
            }
            _ => rest = after,
        }
    }
    paths
}

/// Reads what follows `path::`, and gives each path that it ends in, with the name that it goes by and its line.
fn branches<'a>(
    mut path: Vec<&'a str>,
    rest: &mut &[(&'a str, usize)],
    found: &mut dyn FnMut(Vec<&'a str>, &'a str, usize),
) {
    let Some(&(token, line)) = rest.split_off_first() else { return };
    match token {
        "{" => {
            while rest.first().is_some_and(|next| next.0 != "}") {
                branches(path.clone(), rest, found);
                *rest = &rest[usize::from(rest.first().is_some_and(|next| next.0 == ","))..];
            }
            rest.split_off_first();
            return;
        }
        "super" => drop(path.pop()),
        "self" => {}
        name => path.push(name),
    }
    match **rest {
        [(":", _), (":", _), ref after @ ..] => {
            *rest = after;
            branches(path, rest, found);
        }
        [("as", _), (name, _), ref after @ ..] => {
            *rest = after;
            found(path, name, line);
        }
        _ => found(path.clone(), path.last().copied().unwrap_or_default(), line),
    }
}

/// The words and marks of the code, without its comments, each with its line.
fn tokens(text: &str) -> Vec<(&str, usize)> {
    let mut tokens = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let is_comment = |at: &usize| line[..*at].matches('"').count().is_multiple_of(2);
        let mut code = &line[..line.match_indices("//").map(|(at, _)| at).find(is_comment).unwrap_or(line.len())];
        while let Some(first) = code.chars().next() {
            let word = code.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(code.len());
            let (token, after) = code.split_at(word.max(first.len_utf8()));
            tokens.extend((!first.is_whitespace()).then_some((token, number)));
            code = after;
        }
    }
    tokens
}

fn stray_words(file: &str, line: &str) -> Vec<String> {
    let (mut found, mut line) = (Vec::new(), line.to_owned());
    if file.starts_with(FROZEN_KEYS) {
        line = line.split('"').step_by(2).collect();
    }
    if file == PROTOCOL_WORD.0 {
        line = line.replace(PROTOCOL_WORD.1, "");
    }
    for (name, folders) in ORIGINALS {
        if line.contains(name) && !folders.iter().any(|folder| file.starts_with(folder)) {
            found.push(format!("`{name}` belongs in {}", folders.join(" or ")));
        }
        // With an underscore it is the module in `compat`.
        line = line.replace(name, "").replace(&name.replace('-', "_"), "");
    }
    let folder_of = |dialect: &Dialect| format!("src/agents/{}", dialect.name.replace('-', "_"));
    let is_at_home = |dialect: &&Dialect| file.starts_with(&folder_of(dialect)) || file == "src/agents/mod.rs";
    // Agents share some words, which each may then use.
    let own: Vec<_> = DIALECTS.0.iter().copied().filter(is_at_home).flat_map(words_of).collect();
    for dialect in DIALECTS.0 {
        let stray = words_of(dialect).filter(|word| !own.contains(word) && mentions(&line, word));
        found.extend(stray.map(|word| format!("`{word}` belongs in {}", folder_of(dialect))));
    }
    found
}

fn words_of(dialect: &Dialect) -> impl Iterator<Item = &'static str> {
    let more = MORE_WORDS.into_iter().filter(|(agent, _)| *agent == dialect.name).flat_map(|(_, words)| words);
    dialect.events.iter().chain(more).copied().chain([dialect.name])
}

/// A word in lower case counts in any case. One such as `Stop` is also plain English, and counts only in quotes.
/// One such as `PermissionDenied` may be any Rust name, and counts only in a string or a comment.
fn mentions(line: &str, word: &str) -> bool {
    match word.matches(char::is_uppercase).count() {
        0 => line.to_lowercase().contains(word),
        1 => ['"', '`'].iter().any(|quote| line.contains(&format!("{quote}{word}{quote}"))),
        _ => line.split('"').skip(1).step_by(2).chain(line.split("//").skip(1)).any(|prose| prose.contains(word)),
    }
}
