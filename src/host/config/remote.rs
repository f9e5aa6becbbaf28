//! One `[[remotes]]` entry: another machine, and how to run `andon stream` on it.

use crate::base::text::{Text, is_unprintable};
use serde::Deserialize;

/// A name goes in front of each of its sessions' labels.
const LONGEST_NAME: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Remote {
    pub name: Text,
    pub route: Route,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Route {
    /// Any destination that `ssh` takes.
    Ssh(String),
    /// A program and its arguments, as the user wrote them.
    Command(Vec<String>),
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    name: String,
    ssh: Option<String>,
    command: Option<Vec<String>>,
}

impl Remote {
    pub fn new(name: &str, route: Route) -> Result<Self, String> {
        // A command may be given either as an argument, where a dash would start an option.
        let is_word = |text: &str| !text.trim().is_empty() && !text.starts_with('-') && !text.contains(is_unprintable);
        if !is_word(name) || name.contains(':') || name.chars().count() > LONGEST_NAME {
            return Err(format!("`name` must have 1 to {LONGEST_NAME} characters, with no colon and no dash in front"));
        }
        match &route {
            Route::Ssh(host) if !is_word(host) || host.contains(' ') => {
                Err("`ssh` must be one host, such as devbox or me@devbox; options go in ~/.ssh/config".into())
            }
            Route::Command(words) if words.first().is_none_or(String::is_empty) => Err("`command` is empty".into()),
            _ => Ok(Self { name: name.into(), route }),
        }
    }

    /// `earlier` are the entries above it.
    pub(super) fn read(entry: toml::Value, earlier: &[Self]) -> Result<Self, String> {
        if entry.get("command").is_some_and(toml::Value::is_str) {
            return Err(r#"`command` is a list of words, such as ["docker", "exec", "-i", "dev"]"#.into());
        }
        let entry: Entry = entry.try_into().map_err(|error| error.to_string())?;
        if earlier.iter().any(|remote| remote.name.as_str() == entry.name) {
            return Err(format!("there is already one called `{}`", entry.name));
        }
        match (entry.ssh, entry.command) {
            (Some(host), None) => Self::new(&entry.name, Route::Ssh(host)),
            (None, Some(words)) => Self::new(&entry.name, Route::Command(words)),
            _ => Err("it needs exactly one of `ssh` and `command`".into()),
        }
    }
}
