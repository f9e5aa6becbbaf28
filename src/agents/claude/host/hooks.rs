//! Reads what Claude Code tells a hook, be that `andon hook` or a post over HTTP.

use super::{dir, other_clients, process, session_files};
use crate::{
    agents::claude::{
        hook::{self, Defaults, Undecodable},
        session_file::is_scripted,
        status_line,
    },
    host::{agent::Header, paths::Paths, sources::hook::variable},
    model::{
        event::{Event, Origin, Route},
        json::Object,
        vitals::Vitals,
    },
};
use std::path::{Component, Path};

/// `words` may name the event and the tool, for a payload that doesn't.
pub fn from_command(payload: &str, words: &[&str]) -> Option<(Event, Origin)> {
    if other_clients::sent(payload) {
        return None;
    }
    let defaults = Defaults { event: words.first().copied(), tool: words.get(1).copied(), session: None };
    let event = hook::decode(payload, &defaults).ok()?;
    let route = if variable("CLAUDE_PLUGIN_ROOT").is_some() { Route::Plugin } else { Route::Command };
    let (process, root) = (process::own_client(), variable("CLAUDE_PROJECT_DIR"));
    Some((event, Origin { route, attended: is_attended(), process, root, ..Origin::default() }))
}

fn is_attended() -> Option<bool> {
    match variable("CLAUDE_CODE_SESSION_ATTENDED").as_deref() {
        Some("1") => Some(true),
        _ => variable("CLAUDE_CODE_ENTRYPOINT").is_some_and(|entry_point| is_scripted(&entry_point)).then_some(false),
    }
}

pub fn posted(payload: &str, header: Header, paths: &Paths) -> Result<(Event, Origin), String> {
    let event = hook::decode(payload, &Defaults { session: Some("unknown"), ..Defaults::default() });
    let event =
        event.map_err(|error| if error == Undecodable::NotAnObject { "bad json".into() } else { error.to_string() })?;
    let account = event.transcript.as_deref().and_then(|transcript| account_of(transcript, dir(paths)));
    Ok((event, Origin { root: header("x-claude-project"), account, ..Origin::default() }))
}

pub fn posted_status_line(payload: &str, paths: &Paths) -> Option<Vitals> {
    let account = Object::parse(payload)?.string("transcript_path").and_then(|path| account_of(&path, dir(paths)));
    status_line::decode(payload, account.or_else(|| dir(paths).to_str().map(String::from)))
}

/// A transcript is `<config>/projects/<project>/<id>.jsonl`. The daemon goes on to watch that
/// directory, so it must be one here, and not merely look like one in a container's path.
fn account_of(transcript: &str, own: &Path) -> Option<String> {
    let projects = Path::new(transcript).ancestors().nth(2).filter(|dir| dir.ends_with("projects"))?;
    let account = projects.parent().filter(|dir| dir.is_absolute())?;
    let is_plain = !account.components().any(|part| part == Component::ParentDir);
    let is_claudes = || session_files::folder(account).is_dir() || account.join("settings.json").is_file();
    (account == own || (is_plain && is_claudes())).then(|| account.to_str().map(String::from))?
}
