//! `config.toml` and `projects.json`. Our own files are read strictly, and a mistake in one leaves
//! its last good version in force.

mod remote;
pub mod remote_edit;
mod user_hook;

pub use remote::{Remote, Route};
pub use user_hook::UserHook;

use super::{
    os,
    paths::{self, Paths},
    syntax_hints, text_file,
};
use crate::{
    agents::{self, claude::prices::Prices, claude_desktop::rules as desktop},
    base::text::Text,
    model::{
        alert::Trigger,
        hiding::Hider,
        names::Nicknames,
        secrets::display,
        settings::{Settings, Timeouts},
    },
};
use serde::{Deserialize, Deserializer, de::Error};
use std::{
    collections::BTreeMap,
    fs,
    hash::{BuildHasher, RandomState},
    io,
    path::{Path, PathBuf},
    sync::LazyLock,
    time::Duration,
};

/// Far more than anyone writes by hand.
pub const LARGEST_FILE: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub claude_dirs: Vec<PathBuf>,
    hide_text: bool,
    pub log_events: bool,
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
    pub ports: Vec<String>,
    #[serde(deserialize_with = "heartbeat")]
    pub heartbeat: Duration,
    pub mute: bool,
    desktop_notifications: bool,
    desktop_database: Option<PathBuf>,
    desktop_phrases: Vec<String>,
    #[serde(deserialize_with = "duration")]
    desktop_wait: Duration,
    #[serde(deserialize_with = "duration")]
    desktop_linger: Duration,
    pub refresh_usage: bool,
    pub project_usage: bool,
    pub prices: Prices,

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
    /// What is wrong with the files, each with its place.
    #[serde(skip)]
    pub problems: Vec<Text>,
}

impl Default for Config {
    fn default() -> Self {
        let (timeouts, desktop) = (Timeouts::default(), desktop::Rules::default());
        Self {
            claude_dirs: Vec::new(),
            hide_text: false,
            log_events: false,
            http_port: super::http::DEFAULT_PORT,
            session_timeout: timeouts.session,
            working_timeout: timeouts.working,
            compaction_timeout: timeouts.compaction,
            error_timeout: timeouts.error,
            notify: false,
            notify_after: Duration::from_secs(3),
            long_turn: Duration::from_secs(30),
            focus_command: None,
            ports: Vec::new(),
            heartbeat: Duration::from_secs(30),
            mute: false,
            desktop_notifications: false,
            desktop_database: None,
            desktop_phrases: desktop.phrases,
            desktop_wait: desktop.wait,
            desktop_linger: desktop.linger,
            refresh_usage: false,
            project_usage: true,
            prices: Prices::default(),
            hook_entries: Vec::new(),
            hooks: Vec::new(),
            remote_entries: Vec::new(),
            remotes: Vec::new(),
            nicknames: Nicknames::default(),
            problems: Vec::new(),
        }
    }
}

impl Config {
    /// Never fails: what is wrong is in [`Self::problems`].
    pub fn load(paths: &Paths) -> Self {
        let mut problems = Vec::new();
        let mut config = read_or_last_good(paths, &paths.config_file(), Self::parse, &mut problems);
        config.nicknames = read_or_last_good(paths, &paths.projects_file(), parse_nicknames, &mut problems);
        config.problems.append(&mut problems);
        config
    }

    /// `path` is only named in messages.
    pub fn parse(text: &str, path: &Path) -> Result<Self, Text> {
        let problem = |at: usize, message: &str| {
            let line = text[..text.floor_char_boundary(at)].matches('\n').count();
            let source = text.lines().nth(line).unwrap_or_default();
            let (message, quoted) = (syntax_hints::pasted(source).unwrap_or(message), display(source.trim()).cut(60));
            Text::from(format!("{}, line {}: {} (in `{quoted}`)", path.display(), line + 1, message.trim_end()))
        };
        let mut config: Self = toml::from_str(text).map_err(|error| {
            // The list of every key that serde appends to an unknown one would bury the message.
            let message = error.message().split(", expected one of").next().unwrap_or_default();
            problem(error.span().map_or(0, |span| span.start), &plain_words(message))
        })?;
        config.log_events &= !config.hide_text;
        for entry in std::mem::take(&mut config.hook_entries) {
            let at = entry.span().start;
            match UserHook::read(entry.into_inner()) {
                Ok(hook) => config.hooks.push(hook),
                Err(reason) => {
                    config.problems.push(problem(at, &format!("this hook is disabled: {}", plain_words(&reason))))
                }
            }
        }
        for entry in std::mem::take(&mut config.remote_entries) {
            let at = entry.span().start;
            match Remote::read(entry.into_inner(), &config.remotes) {
                Ok(remote) => config.remotes.push(remote),
                Err(reason) => {
                    config.problems.push(problem(at, &format!("this remote is disabled: {}", plain_words(&reason))))
                }
            }
        }
        Ok(config)
    }

    /// The triggers are the user hooks' in their order, then those of notifications.
    pub fn settings(&self) -> Settings {
        let notifications =
            [Trigger::NeedsYou { after: self.notify_after }, Trigger::Finished { worked: self.long_turn }];
        let hooks = self.hooks.iter().map(|hook| hook.trigger.clone());
        Settings {
            timeouts: Timeouts {
                session: self.session_timeout,
                working: self.working_timeout,
                compaction: self.compaction_timeout,
                error: self.error_timeout,
            },
            nicknames: self.nicknames.clone(),
            hider: self.hider(),
            dialects: agents::DIALECTS,
            triggers: hooks.chain(notifications.into_iter().filter(|_| self.notify)).collect(),
        }
    }

    pub fn hider(&self) -> Option<Hider> {
        static SALT: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(()));
        self.hide_text.then(|| Hider { salt: *SALT, dialects: agents::DIALECTS })
    }

    pub fn desktop_rules(&self) -> desktop::Rules {
        desktop::Rules { phrases: self.desktop_phrases.clone(), wait: self.desktop_wait, linger: self.desktop_linger }
    }

    /// Where Claude Desktop's notifications are to be read, if they are, and if this system keeps any.
    pub fn desktop_database(&self) -> Option<PathBuf> {
        let chosen = self.desktop_database.as_deref().map(expand_home);
        chosen.or_else(os::desktop::notification_database).filter(|_| self.desktop_notifications)
    }

    /// Claude's config directories: our environment's, those listed here, and those that hooks came from.
    pub fn accounts(&self, paths: &Paths, heard_from: &[String]) -> Vec<PathBuf> {
        let listed = self.claude_dirs.iter().map(|dir| expand_home(dir));
        let mut accounts = Vec::new();
        for dir in [paths.claude_dir.clone()].into_iter().chain(listed).chain(heard_from.iter().map(PathBuf::from)) {
            if !accounts.contains(&dir) {
                accounts.push(dir);
            }
        }
        accounts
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

/// serde speaks of Rust's types.
fn plain_words(message: &str) -> String {
    // TOML gives a line that is added at the end of the file to the last table there.
    if let Some(key) = unknown_key(message).filter(|key| is_top_level(key)) {
        return format!("`{key}` belongs at the top of the file, above the first heading in brackets");
    }
    let words = [
        ("unknown field", "unknown key"),
        ("missing field", "missing key"),
        (
            "invalid type: map, expected a sequence",
            "this is a list, so each entry's heading has two brackets, as in [[hooks]]",
        ),
        ("expected a sequence", "expected a list"),
        ("expected u16", "expected a number up to 65535"),
        ("expected struct Price", "expected a table such as { input = 4 }"),
    ];
    words.iter().fold(message.into(), |message, (theirs, ours)| message.replace(theirs, ours))
}

fn unknown_key(message: &str) -> Option<&str> {
    message.strip_prefix("unknown field `")?.split('`').next()
}

/// Asks serde, so that the keys are listed only once.
fn is_top_level(key: &str) -> bool {
    let read = toml::Table::from_iter([(key.into(), true.into())]).try_into::<Config>();
    read.err().is_none_or(|error| unknown_key(error.message()).is_none())
}

fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), paths::home()) {
        (Ok(rest), Ok(home)) => home.join(rest),
        _ => path.into(),
    }
}

fn parse_nicknames(text: &str, path: &Path) -> Result<Nicknames, Text> {
    if text.trim().is_empty() {
        return Ok(Nicknames::default());
    }
    let names: BTreeMap<String, Text> = serde_json::from_str(text).map_err(|error| {
        let reason = syntax_hints::in_json(text, &error);
        Text::from(format!(r#"{}: {reason}; it should read like {{"/home/me/api": "Backend"}}"#, path.display()))
    })?;
    Ok(names.into_iter().map(|(root, name)| (expand_home(root.trim().as_ref()).display().to_string(), name)).collect())
}

/// A copy of each good file is kept, so that a mistake also outlasts a restart of the daemon harmlessly.
fn read_or_last_good<T: Default>(
    paths: &Paths,
    path: &Path,
    parse: impl Fn(&str, &Path) -> Result<T, Text>,
    problems: &mut Vec<Text>,
) -> T {
    let copy = paths.state_dir.join(path.file_name().unwrap_or_default()).with_added_extension("last-good");
    let last_good = text_file::read(&copy, LARGEST_FILE).unwrap_or_default();
    let text = match text_file::read(path, LARGEST_FILE) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(String::new())
        }
        read => read.map_err(|error| Text::from(format!("{}: {error}", path.display()))),
    };
    match text.and_then(|text| Ok((parse(&text, path)?, text))) {
        Ok((value, text)) => {
            if text != last_good {
                // Without the copy, the defaults are what a mistake falls back on.
                keep_copy(paths, &copy, &text).ok();
            }
            value
        }
        Err(problem) => {
            problems.push(problem);
            parse(&last_good, &copy).unwrap_or_default()
        }
    }
}

fn keep_copy(paths: &Paths, copy: &Path, text: &str) -> io::Result<()> {
    paths.create_state_dir()?;
    let file = tempfile::NamedTempFile::new_in(&paths.state_dir)?;
    fs::write(&file, text)?;
    file.persist(copy).map(drop).map_err(|failure| failure.error)
}
