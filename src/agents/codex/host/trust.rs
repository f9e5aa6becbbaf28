//! Reads whether the user has trusted andon's hooks, which Codex notes in its `config.toml`. Nothing here writes.

use super::{hooks_file::HooksFile, setup};
use crate::host::{
    os::place,
    setup::{hooks::Handler, json::quote},
    text_file,
};
use serde::Deserialize;
use sha2::{Digest, Sha256};
use std::{collections::BTreeMap, io, path::Path};

const LARGEST_CONFIG: u64 = 4 << 20;

/// The worst comes last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    Given,
    /// Codex has yet to ask, or was told not to trust them, or they have changed since.
    Awaited,
    SwitchedOff,
    /// The config can't be read.
    Unknown,
}

/// The keys that matter. The file's others may hold secrets.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Config {
    features: Features,
    hooks: Hooks,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Features {
    hooks: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Hooks {
    /// By `<file>:<event>:<group>:<handler>`.
    state: BTreeMap<String, Answer>,
}

#[derive(Deserialize)]
struct Answer {
    trusted_hash: Option<String>,
    enabled: Option<bool>,
}

/// That of the least trusted of our hooks in `hooks`.
pub fn of(account: &Path, hooks: &HooksFile) -> Trust {
    let config = match text_file::read(&account.join("config.toml"), LARGEST_CONFIG) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Some(Config::default()),
        text => text.ok().and_then(|text| toml::from_str(&text).ok()),
    };
    let Some(config) = config else { return Trust::Unknown };
    let trust = |handler: &Handler| {
        let (event, (group, place)) = (snake_case(&handler.event), handler.place);
        let (end, file) = (format!(":{event}:{group}:{place}"), account.join(setup::FILE));
        let is_its = |key: &str| key.strip_suffix(&end).is_some_and(|named| place::is_same(named.as_ref(), &file));
        match config.hooks.state.iter().find(|(key, _)| is_its(key)).map(|(_, answer)| answer) {
            _ if config.features.hooks == Some(false) => Trust::SwitchedOff,
            Some(Answer { enabled: Some(false), .. }) => Trust::SwitchedOff,
            Some(answer) if answer.trusted_hash == Some(hash(hooks, handler, &event)) => Trust::Given,
            _ => Trust::Awaited,
        }
    };
    hooks.ours().iter().map(|(handler, _)| trust(handler)).max().unwrap_or(Trust::Awaited)
}

/// What a session whose title can't be read is to say, unless hooks will show its dialogs.
pub fn blind_spot(account: &Path) -> Option<&'static str> {
    match setup::read(account).ok().filter(|(_, hooks)| !hooks.ours().is_empty()) {
        None => Some("Dialogs can't be seen; run `andon setup`"),
        Some((_, hooks)) if of(account, &hooks) == Trust::Given => None,
        Some(_) => Some("Dialogs can't be seen; trust andon's hooks with /hooks"),
    }
}

/// Codex's digest of a hook: that of its JSON with the keys in order, and with its defaults filled in.
fn hash(HooksFile(json): &HooksFile, handler: &Handler, event: &str) -> String {
    let command = quote(&json.get::<String>(&handler.value, "command").unwrap_or_default());
    let is_async = json.get(&handler.value, "async").unwrap_or(false);
    let usual_timeout = if matches!(event, "session_end" | "interrupt") { 1 } else { 600 };
    let timeout: u64 = json.get(&handler.value, "timeout").unwrap_or(usual_timeout);
    let matcher = json.get::<String>(&handler.group, "matcher").map(|it| format!(r#","matcher":{}"#, quote(&it)));
    let hook = format!(r#"{{"async":{is_async},"command":{command},"timeout":{timeout},"type":"command"}}"#);
    let whole = format!(r#"{{"event_name":"{event}","hooks":[{hook}]{}}}"#, matcher.unwrap_or_default());
    Sha256::digest(whole).iter().fold("sha256:".into(), |digest, byte| format!("{digest}{byte:02x}"))
}

fn snake_case(name: &str) -> String {
    let part = |letter: char| letter.is_uppercase().then_some('_').into_iter().chain(letter.to_lowercase());
    name.chars().flat_map(part).skip_while(|letter| *letter == '_').collect()
}
