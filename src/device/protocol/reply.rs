//! What a board says to the host.

use super::{Command, SHORTEST_LINE_LIMIT, TAB5_LINE_LIMIT, line::split_word};
use crate::base::text::Text;
use alloc::{
    format,
    string::{String, ToString},
    vec::Vec,
};
use base64::{Engine, prelude::BASE64_STANDARD};
use core::{fmt, ops::Deref, str::FromStr};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reply {
    /// The answer to `version`. Unprompted, it means that the board has just started.
    Version(Version),
    /// The answer to `status` and to a good `calibrate`.
    Status(Pairs),
    /// Such as `screenshot: not supported on this board`.
    Error(Text),
    /// Starts a screenshot. Rows follow, top to bottom, then [`Reply::End`].
    Screenshot {
        width: u16,
        height: u16,
    },
    /// Three bytes a pixel. claude-monitor's firmware may cut a row short or skip it.
    Row {
        index: u16,
        rgb: Vec<u8>,
    },
    End,
    /// The user asks this for the session with that id. The cube gives none, and means the head of the queue.
    Press(Button, Option<Text>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Button {
    Go,
    Seen,
    Snooze,
    /// Ends a snooze.
    Unsnooze,
}

impl Button {
    const ALL: [Self; 4] = [Self::Go, Self::Seen, Self::Snooze, Self::Unsnooze];

    const fn word(self) -> &'static str {
        match self {
            Self::Go => "GO",
            Self::Seen => "SEEN",
            Self::Snooze => "SNOOZE",
            Self::Unsnooze => "UNSNOOZE",
        }
    }
}

impl Reply {
    /// `None` for anything else, such as the boot log that shares the port.
    pub fn decode(line: &str) -> Option<Self> {
        match split_word(line) {
            ("VERSION", pairs) => Some(Self::Version(Version(Pairs::parse(pairs)))),
            ("STATUS", pairs) => Some(Self::Status(Pairs::parse(pairs))),
            ("ERROR", message) => Some(Self::Error(Text::new(message))),
            ("SCREENSHOT", pairs) => {
                let pairs = Pairs::parse(pairs);
                Some(Self::Screenshot { width: pairs.number("w")?, height: pairs.number("h")? })
            }
            ("ROW", row) => {
                let (index, encoded) = split_word(row);
                let whole_pixels = &encoded.as_bytes()[..encoded.len() / 4 * 4];
                Some(Self::Row { index: index.parse().ok()?, rgb: BASE64_STANDARD.decode(whole_pixels).ok()? })
            }
            ("END", "") => Some(Self::End),
            (word, id) => {
                let button = Button::ALL.into_iter().find(|button| button.word() == word)?;
                Some(Self::Press(button, (!id.is_empty()).then(|| Text::new(id))))
            }
        }
    }

    /// Exactly one line, `\n` included.
    pub fn encode(&self) -> String {
        match self {
            Self::Version(version) => format!("VERSION {}\n", version.0),
            Self::Status(pairs) => format!("STATUS {pairs}\n"),
            Self::Error(message) => format!("ERROR {message}\n"),
            Self::Screenshot { width, height } => format!("SCREENSHOT w={width} h={height} fmt=rgb888\n"),
            Self::Row { index, rgb } => format!("ROW {index} {}\n", BASE64_STANDARD.encode(rgb)),
            Self::End => "END\n".into(),
            Self::Press(button, None) => format!("{}\n", button.word()),
            Self::Press(button, Some(id)) => format!("{} {id}\n", button.word()),
        }
    }
}

/// The `key=value` pairs of `VERSION` or `STATUS`, in order. Any key may be missing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Pairs(Vec<(Text, Text)>);

impl Pairs {
    pub fn parse(text: &str) -> Self {
        // Cleaning puts spaces in, so it comes before the splitting.
        let text = Text::new(text);
        let pairs = text.split(' ').filter_map(|pair| pair.split_once('='));
        Self(pairs.map(|(key, value)| (Text::new(key), Text::new(value))).collect())
    }

    /// Spaces in the value become hyphens, and an empty value becomes `-`.
    pub fn push(&mut self, key: &'static str, value: impl fmt::Display) -> &mut Self {
        let value = Text::from(value.to_string()).replace(' ', "-");
        self.0.push((Text::new(key), if value.is_empty() { Text::new("-") } else { value.into() }));
        self
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.iter().find(|pair| pair.0 == key).map(|pair| pair.1)
    }

    pub fn number<T: FromStr>(&self, key: &str) -> Option<T> {
        self.get(key)?.parse().ok()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value.as_str()))
    }
}

impl fmt::Display for Pairs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (index, (key, value)) in self.iter().enumerate() {
            write!(formatter, "{}{key}={value}", if index == 0 { "" } else { " " })?;
        }
        Ok(())
    }
}

/// A name in the `features` of `VERSION`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    Events,
    Touch,
    Rotate,
    Sessions,
    Usage,
    Overall,
    More,
    Mute,
    /// The board may send [`Button::Go`].
    Go,
    /// The board knows of the queue, jobs, snoozing, tasks and stories.
    Queue,
}

impl Feature {
    pub const fn word(self) -> &'static str {
        match self {
            Self::Events => "events",
            Self::Touch => "touch",
            Self::Rotate => "rotate",
            Self::Sessions => "sessions",
            Self::Usage => "usage",
            Self::Overall => "overall",
            Self::More => "more",
            Self::Mute => "mute",
            Self::Go => "go",
            Self::Queue => "queue",
        }
    }
}

/// What a board says it is. The default stands for one that has not answered yet.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Version(pub Pairs);

impl Version {
    /// The number of tiles in claude-monitor's firmware, which doesn't report it.
    const ORIGINAL_CAPACITY: usize = 6;

    /// Whose firmware it is and which release, such as `andon v0.1.0`.
    pub fn firmware(&self) -> String {
        let is_ours = self.get("project").is_some_and(|name| name.starts_with("andon"));
        format!("{} {}", if is_ours { "andon" } else { "claude-monitor" }, self.get("fw").unwrap_or("?"))
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.get("features").is_some_and(|features| features.split(',').any(|word| word == feature.word()))
    }

    pub fn accepts(&self, command: &Command) -> bool {
        command.feature().is_none_or(|feature| self.has(feature))
    }

    /// The limit to give to [`Command::encode`].
    pub fn line_limit(&self) -> usize {
        let original = if self.has(Feature::Sessions) || self.has(Feature::Events) { TAB5_LINE_LIMIT } else { 0 };
        self.number("line").unwrap_or(original).clamp(SHORTEST_LINE_LIMIT, TAB5_LINE_LIMIT)
    }

    /// How many sessions the board can hold. andon's Tab5 holds more than it shows, and picks the tiles itself.
    pub fn capacity(&self) -> usize {
        if self.has(Feature::Sessions) { self.number("capacity").unwrap_or(Self::ORIGINAL_CAPACITY) } else { 0 }
    }
}

impl Deref for Version {
    type Target = Pairs;

    fn deref(&self) -> &Pairs {
        &self.0
    }
}
