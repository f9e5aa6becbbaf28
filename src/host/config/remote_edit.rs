//! Adds and removes `[[remotes]]` in the text of `config.toml`. No other byte changes.

use super::{Config, Remote, Route, Schema};
use anyhow::{Context, anyhow, ensure};
use serde::Deserialize;
use std::{collections::BTreeMap, path::Path};
use toml::{Spanned, Value};

const INLINE: &str = "its remotes are written as `remotes = [...]`, not as `[[remotes]]` tables; edit them by hand";

#[derive(Deserialize)]
struct Places {
    #[serde(default)]
    remotes: Vec<Spanned<BTreeMap<String, Spanned<Value>>>>,
}

/// `text` with `remote` at its end. `path` is only named in messages.
pub fn with(text: &str, path: &Path, schema: &Schema, remote: &Remote) -> anyhow::Result<String> {
    let name = &remote.name;
    ensure!(!names(text, path, schema)?.contains(&name.to_string()), "there is already a remote called `{name}`");
    let route = match &remote.route {
        Route::Ssh(host) => format!("ssh = {}", Value::from(host.as_str())),
        Route::Command(words) => format!("command = {}", Value::from(words.clone())),
    };
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = newline.repeat(if text.is_empty() { 0 } else { 2 - usize::from(text.ends_with('\n')) });
    let edited =
        format!("{text}{gap}[[remotes]]{newline}name = {}{newline}{route}{newline}", Value::from(name.as_str()));
    ensure!(Config::parse(&edited, path, schema).is_ok_and(|config| config.remotes.contains(remote)), INLINE);
    Ok(edited)
}

/// `text` without the lines of the entry called `name`. Comments above and below it stay.
pub fn without(text: &str, path: &Path, schema: &Schema, name: &str) -> anyhow::Result<String> {
    let names = names(text, path, schema)?;
    let entries = toml::from_str::<Places>(text)?.remotes;
    let entry = entries.iter().find(|entry| name_of(entry) == Some(name)).with_context(|| match &names[..] {
        [] => format!("no remote is called `{name}`; there are none"),
        names => format!("no remote is called `{name}`; there are: {}", names.join(", ")),
    })?;
    ensure!(text[entry.span().start..].starts_with("[["), INLINE);
    let last = entry.get_ref().values().map(|value| value.span().end).max().unwrap_or(entry.span().end);
    let start = text[..entry.span().start].rfind('\n').map_or(0, |newline| newline + 1);
    let end = text[last..].find('\n').map_or(text.len(), |newline| last + newline + 1);
    let (above, below) = (&text[..start], &text[end..]);
    // One of the two blank lines around it goes too.
    let blank = ["\r\n", "\n"].into_iter().find(|newline| above.ends_with(&newline.repeat(2)));
    let above = match blank {
        Some(newline) if below.is_empty() || below.starts_with(newline) => &above[..above.len() - newline.len()],
        _ => above,
    };
    Ok([above, below].concat())
}

/// Of every entry, even one that is disabled. Refuses a file with a mistake, since an edit would not take effect.
fn names(text: &str, path: &Path, schema: &Schema) -> anyhow::Result<Vec<String>> {
    Config::parse(text, path, schema).map_err(|problem| anyhow!(problem))?;
    let entries = toml::from_str::<Places>(text).ok().context(INLINE)?.remotes;
    Ok(entries.iter().filter_map(name_of).map(String::from).collect())
}

fn name_of(entry: &Spanned<BTreeMap<String, Spanned<Value>>>) -> Option<&str> {
    entry.get_ref().get("name")?.get_ref().as_str()
}
