//! `config.toml` and `projects.json`. Our own files are read strictly, and a mistake in one leaves
//! its last good version in force.

mod directory;
mod last_good;
mod remote;
pub mod remote_edit;
mod schema;
mod user_hook;

pub use last_good::LARGEST_FILE;
pub use remote::{Remote, Route};
pub use schema::{Schema, Section};
pub use user_hook::UserHook;

use super::{
    os::{bounded, dirs},
    paths::Paths,
    syntax_hints,
};
use crate::{
    base::text::Text,
    model::{
        alert::Trigger,
        dialect::Dialects,
        hiding::Hider,
        names::Nicknames,
        secrets::display,
        settings::{Settings, Timeouts},
    },
};
use directory::Directory;
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, Error},
};
use std::{
    collections::BTreeMap,
    hash::{BuildHasher, RandomState},
    mem,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::Duration,
};

/// The port that existing hooks and scripts name.
pub const DEFAULT_PORT: u16 = 47831;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    hide_text: bool,
    pub log_events: bool,
    pub log_turns: bool,
    pub http_port: u16,
    #[serde(deserialize_with = "duration")]
    pub session_timeout: Duration,
    #[serde(deserialize_with = "duration")]
    pub working_timeout: Duration,
    #[serde(deserialize_with = "duration")]
    pub compaction_timeout: Duration,
    #[serde(deserialize_with = "duration")]
    pub error_timeout: Duration,
    pub notify: bool,
    #[serde(deserialize_with = "duration")]
    pub notify_after: Duration,
    #[serde(deserialize_with = "duration")]
    pub long_turn: Duration,
    pub focus_command: Option<String>,
    ignore: Vec<Directory>,
    pub ports: Vec<String>,
    #[serde(deserialize_with = "heartbeat")]
    pub heartbeat: Duration,
    pub mute: bool,
    pub project_usage: bool,

    /// Read one by one into `hooks`, so that a bad entry disables only itself.
    #[serde(rename = "hooks")]
    hook_entries: Vec<toml::Spanned<toml::Value>>,
    #[serde(skip)]
    pub hooks: Vec<UserHook>,
    /// Likewise into `remotes`.
    #[serde(rename = "remotes")]
    remote_entries: Vec<toml::Spanned<toml::Value>>,
    #[serde(skip)]
    pub remotes: Vec<Remote>,
    #[serde(skip)]
    pub nicknames: Nicknames,
    /// The agents' keys, which [`Self::section`] reads.
    #[serde(skip)]
    agent_keys: toml::Table,
    #[serde(skip)]
    pub dialects: Dialects,
    /// The directories that it names and that are not there. It is read again when one appears.
    #[serde(skip)]
    pub awaited: Vec<PathBuf>,
    /// What is wrong with the files, each with its place.
    #[serde(skip)]
    pub problems: Vec<Text>,
}

impl Default for Config {
    fn default() -> Self {
        let timeouts = Timeouts::default();
        Self {
            hide_text: false,
            log_events: false,
            log_turns: true,
            http_port: DEFAULT_PORT,
            session_timeout: timeouts.session,
            working_timeout: timeouts.working,
            compaction_timeout: timeouts.compaction,
            error_timeout: timeouts.error,
            notify: false,
            notify_after: Duration::from_secs(3),
            long_turn: Duration::from_secs(30),
            focus_command: None,
            ignore: Vec::new(),
            ports: Vec::new(),
            heartbeat: Duration::from_secs(30),
            mute: false,
            project_usage: true,
            hook_entries: Vec::new(),
            hooks: Vec::new(),
            remote_entries: Vec::new(),
            remotes: Vec::new(),
            nicknames: Nicknames::default(),
            agent_keys: toml::Table::new(),
            dialects: Dialects::default(),
            awaited: Vec::new(),
            problems: Vec::new(),
        }
    }
}

impl Config {
    /// Never fails: what is wrong is in [`Self::problems`].
    pub fn load(paths: &Paths, schema: &Schema) -> Self {
        let (mut config, problem) =
            last_good::read(paths, &paths.config_file(), |text, path| Self::parse(text, path, schema));
        let (nicknames, other_problem) = last_good::read(paths, &paths.projects_file(), parse_nicknames);
        // What was wrong with an entry of the last good version may have been mended since.
        config.problems = problem.map_or(config.problems, |problem| vec![problem]);
        config.problems.extend(other_problem);
        Self { nicknames, dialects: schema.dialects, ..config }
    }

    /// `path` is only named in messages.
    pub fn parse(text: &str, path: &Path, schema: &Schema) -> Result<Self, Text> {
        let problem = |at: usize, preface: &str, message: &str| {
            let line = text[..text.floor_char_boundary(at)].matches('\n').count();
            let source = text.lines().nth(line).unwrap_or_default();
            let message = format!("{preface}{}", schema.plain_words::<Self>(message));
            let (message, quoted) = (syntax_hints::pasted(source).unwrap_or(&message), display(source.trim()).cut(60));
            Text::from(format!("{}, line {}: {} (in `{quoted}`)", path.display(), line + 1, message.trim_end()))
        };
        let (config, agent_keys) = schema.read::<Self>(text).map_err(|error| {
            // The list of every key that serde appends to an unknown one would bury the message.
            let message = error.message().split(", expected one of").next().unwrap_or_default();
            problem(error.span().map_or(0, |span| span.start), "", message)
        })?;
        let disabled = |kind: &str, at: usize, reason: &str| {
            let at = schema::key_at_fault(text, at, reason).unwrap_or(at);
            problem(at, &format!("this {kind} is disabled: "), reason)
        };
        let mut config = Self { agent_keys, dialects: schema.dialects, ..config };
        config.log_events &= !config.hide_text;
        for entry in mem::take(&mut config.hook_entries) {
            let at = entry.span().start;
            match UserHook::read(entry.into_inner(), schema.dialects) {
                Ok(hook) => config.hooks.push(hook),
                Err(reason) => config.problems.push(disabled("hook", at, &reason)),
            }
        }
        for entry in mem::take(&mut config.remote_entries) {
            let at = entry.span().start;
            match Remote::read(entry.into_inner(), &config.remotes) {
                Ok(remote) => config.remotes.push(remote),
                Err(reason) => config.problems.push(disabled("remote", at, &reason)),
            }
        }
        Ok(config)
    }

    /// Reports it as a problem unless `directory`, which `key` names, is one.
    pub fn require(&mut self, paths: &Paths, key: &str, directory: PathBuf) {
        let fault = match bounded::within(bounded::TIMEOUT, &directory, Path::is_dir) {
            _ if !directory.is_absolute() => "is a relative path; write the whole of it, or begin it with `~/`",
            Ok(false) => "is not a directory; check its spelling",
            _ => return,
        };
        let (file, named) = (paths.config_file(), directory.display());
        self.problems.push(format!("{}: `{key}` has {named}, which {fault}", file.display()).into());
        self.awaited.extend(directory.is_absolute().then_some(directory));
    }

    /// An agent's keys, as the type that its [`Section`] has checked them against.
    pub fn section<T: DeserializeOwned + Default>(&self) -> T {
        let own = self.agent_keys.clone().into_iter().filter(|(key, _)| schema::has_key::<T>(key));
        own.collect::<toml::Table>().try_into().unwrap_or_default()
    }

    /// The triggers are the user hooks' in their order, then those of notifications.
    pub fn settings(&self) -> Settings {
        let notifications = [
            Trigger::NeedsYou { after: self.notify_after },
            Trigger::Finished { worked: self.long_turn },
            Trigger::Limit,
            Trigger::Died,
        ];
        let hooks = self.hooks.iter().map(|hook| hook.trigger.clone());
        Settings {
            timeouts: Timeouts {
                session: self.session_timeout,
                working: self.working_timeout,
                compaction: self.compaction_timeout,
                error: self.error_timeout,
            },
            nicknames: self.nicknames.clone(),
            ignored: self.ignore.iter().flat_map(Directory::spellings).collect(),
            hider: self.hider(),
            logs_turns: self.log_turns,
            dialects: self.dialects,
            triggers: hooks.chain(notifications.into_iter().filter(|_| self.notify)).collect(),
        }
    }

    pub fn hider(&self) -> Option<Hider> {
        static SALT: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(()));
        self.hide_text.then(|| Hider { salt: *SALT, dialects: self.dialects })
    }
}

/// Reads a span such as `"30s"`, `"10m"` or `"1h 30m"`.
pub fn duration<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let text = String::deserialize(deserializer).unwrap_or_default();
    parse_duration(&text).map_err(D::Error::custom)
}

/// A board takes a minute's silence to mean that the host has gone.
fn heartbeat<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Duration, D::Error> {
    let allowed = Duration::from_millis(100)..=Duration::from_secs(55);
    let interval = Some(duration(deserializer)?).filter(|interval| allowed.contains(interval));
    interval.ok_or_else(|| D::Error::custom(r#"the heartbeat must be from "100ms" to "55s""#))
}

pub fn parse_duration(text: &str) -> Result<Duration, &'static str> {
    let day_is_24_hours = jiff::SpanRelativeTo::days_are_24_hours();
    let span = text.parse::<jiff::Span>().and_then(|span| span.to_duration(day_is_24_hours));
    span.ok().and_then(|span| span.try_into().ok()).ok_or(r#"expected a length of time such as "30s", "10m" or "24h""#)
}

fn parse_nicknames(text: &str, path: &Path) -> Result<Nicknames, Text> {
    if text.trim().is_empty() {
        return Ok(Nicknames::default());
    }
    let names: BTreeMap<String, Text> = serde_json::from_str(text).map_err(|error| {
        let reason = syntax_hints::in_json(text, &error);
        Text::from(format!(r#"{}: {reason}; it should read like {{"/home/me/api": "Backend"}}"#, path.display()))
    })?;
    Ok(names
        .into_iter()
        .map(|(root, name)| (dirs::expand_home(root.trim().as_ref()).display().to_string(), name))
        .collect())
}
