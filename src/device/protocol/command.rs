//! What the host says to a board.

use super::{
    Activity, Event, Feature, Head, MAX_CODES, Session, State, Story, Usage,
    line::split_word,
    record::{LineWriter, Record, count, shortened},
};
use crate::base::text::Text;
use alloc::{boxed::Box, string::String, vec::Vec};

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// The state of the most urgent session.
    State(State),
    SubagentStart,
    SubagentStop,
    ToolStart,
    ToolStop,
    /// One state for each live session, most urgent first. Only [`MAX_CODES`] are sent.
    Sessions(Vec<State>),
    Ping,
    Status,
    Version,
    Screenshot,
    Calibrate(Calibrate),
    View(View),
    Event(Event),
    Session(Box<Session>),
    Story(Story),
    SessionEnd(Text),
    /// Removes every tile, and zeroes [`Command::More`] and [`Command::Jobs`].
    SessionClear,
    Usage(Option<Box<Usage>>),
    /// All that the state word, the counter and the tool flag say, as absolute values, and more besides.
    Overall(Activity, Option<Head>),
    /// How many sessions were not sent: jobs, and those past [`Version::capacity`](super::Version::capacity).
    More(u32),
    /// How many of those are jobs.
    Jobs(u32),
    /// Silences the beeps. A board forgets this when it restarts.
    Mute(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Calibrate {
    Reset,
    /// At least one of: a rotation from 0 to 3, a sign of 1 or -1, and an offset from -360 to 360 degrees.
    Set {
        rot: Option<u8>,
        sign: Option<i8>,
        offset: Option<f32>,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum View {
    Grid,
    /// Without an id: the only tile, if there is exactly one.
    Detail(Option<Text>),
    Usage,
    Saver,
}

/// Why a line is no command.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BadCommand {
    /// An empty line, an unknown word or a record without a name. It gets no reply.
    Unknown,
    /// `calibrate` with bad arguments. It is answered with `ERROR`.
    BadCalibration,
}

impl Command {
    /// Reads one line from a [`Deframer`](super::Deframer).
    pub fn decode(line: &str) -> Result<Self, BadCommand> {
        let (word, argument) = split_word(line);
        let record = Record::parse(argument).ok_or(BadCommand::Unknown);
        Ok(match word {
            "subagent_start" => Self::SubagentStart,
            "subagent_stop" => Self::SubagentStop,
            "tool_start" => Self::ToolStart,
            "tool_stop" => Self::ToolStop,
            "sessions" => {
                Self::Sessions(argument.chars().filter(|&c| c != ' ').take(MAX_CODES).map(State::from_code).collect())
            }
            "ping" => Self::Ping,
            "status" => Self::Status,
            "version" => Self::Version,
            "screenshot" => Self::Screenshot,
            "calibrate" => Self::Calibrate(Calibrate::parse(argument).ok_or(BadCommand::BadCalibration)?),
            "view" => Self::View(View::parse(argument)),
            "event" => Self::Event(Event::decode(record?).ok_or(BadCommand::Unknown)?),
            "session" => Self::Session(Box::new(Session::decode(record?))),
            "session_end" => Self::SessionEnd(Text::new(record?.name)),
            "session_clear" => Self::SessionClear,
            "usage" if argument == "none" => Self::Usage(None),
            "usage" => Self::Usage(Some(Box::new(Usage::decode(record?)))),
            "overall" => {
                Self::Overall(Activity::decode(record?, State::from_word(record?.name)), Head::decode(record?))
            }
            "story" => Self::Story(Story::decode(record?).ok_or(BadCommand::Unknown)?),
            "jobs" => Self::Jobs(count(argument).ok_or(BadCommand::Unknown)?),
            "more" => Self::More(count(argument).ok_or(BadCommand::Unknown)?),
            "mute" => Self::Mute(argument.starts_with('1')),
            _ => Self::State(State::from_word(word).ok_or(BadCommand::Unknown)?),
        })
    }

    /// Exactly one line, `\n` included, with at most `limit` bytes before the `\n`.
    pub fn encode(&self, limit: usize) -> String {
        let mut line = LineWriter::new(limit);
        line.push(self.word());
        match self {
            Self::Sessions(states) if !states.is_empty() => {
                line.push(' ').push(states.iter().take(MAX_CODES).map(|state| state.code()).collect::<String>());
            }
            Self::Calibrate(calibrate) => calibrate.encode(&mut line),
            Self::View(view) => view.encode(&mut line),
            Self::Event(event) => event.encode(line.push(' ')),
            Self::Session(session) => session.encode(line.push(' ')),
            Self::SessionEnd(id) => _ = line.push(' ').push(shortened(id)),
            Self::Usage(None) => _ = line.push(" none"),
            Self::Usage(Some(usage)) => usage.encode(line.push(' ')),
            Self::Overall(activity, head) => {
                activity.encode(line.push(' ').push(activity.state.map_or("-", State::word)));
                if let Some(head) = head {
                    head.encode(&mut line);
                }
            }
            Self::Story(story) => story.encode(line.push(' ')),
            Self::More(hidden) | Self::Jobs(hidden) => _ = line.push(' ').push(hidden),
            Self::Mute(muted) => _ = line.push(' ').push(u8::from(*muted)),
            _ => {}
        }
        line.finish()
    }

    /// What a board must have announced before it is sent this command.
    pub const fn feature(&self) -> Option<Feature> {
        match self {
            Self::Event(_) => Some(Feature::Events),
            Self::Session(_) | Self::SessionEnd(_) | Self::SessionClear => Some(Feature::Sessions),
            Self::Usage(_) | Self::View(View::Usage | View::Saver) => Some(Feature::Usage),
            Self::Overall(..) => Some(Feature::Overall),
            Self::Story(_) | Self::Jobs(_) => Some(Feature::Queue),
            Self::More(_) => Some(Feature::More),
            Self::Mute(_) => Some(Feature::Mute),
            _ => None,
        }
    }

    /// Whether it shows that a daemon is there. Questions that any script might ask don't.
    pub const fn is_heartbeat(&self) -> bool {
        !matches!(self, Self::Status | Self::Version | Self::Screenshot | Self::View(_))
    }

    pub const fn word(&self) -> &'static str {
        match self {
            Self::State(state) => state.word(),
            Self::SubagentStart => "subagent_start",
            Self::SubagentStop => "subagent_stop",
            Self::ToolStart => "tool_start",
            Self::ToolStop => "tool_stop",
            Self::Sessions(_) => "sessions",
            Self::Ping => "ping",
            Self::Status => "status",
            Self::Version => "version",
            Self::Screenshot => "screenshot",
            Self::Calibrate(_) => "calibrate",
            Self::View(_) => "view",
            Self::Event(_) => "event",
            Self::Session(_) => "session",
            Self::SessionEnd(_) => "session_end",
            Self::SessionClear => "session_clear",
            Self::Usage(_) => "usage",
            Self::Overall(..) => "overall",
            Self::Story(_) => "story",
            Self::Jobs(_) => "jobs",
            Self::More(_) => "more",
            Self::Mute(_) => "mute",
        }
    }
}

impl Calibrate {
    /// Reads `reset`, or settings such as `rot=1 sign=-1`. One bad setting refuses them all.
    pub fn parse(arguments: &str) -> Option<Self> {
        if arguments == "reset" {
            return Some(Self::Reset);
        }
        let (mut rot, mut sign, mut offset) = (None, None, None);
        for setting in arguments.split(' ').filter(|setting| !setting.is_empty()) {
            match setting.split_once('=')? {
                ("rot", value) => rot = Some(value.parse::<u8>().ok().filter(|&rot| rot < 4)?),
                ("sign", value) => sign = Some(value.parse::<i8>().ok().filter(|sign| matches!(sign, 1 | -1))?),
                ("offset", value) => offset = Some(value.parse::<f32>().ok().filter(|turn| turn.abs() <= 360.0)?),
                _ => return None,
            }
        }
        (rot.is_some() || sign.is_some() || offset.is_some()).then_some(Self::Set { rot, sign, offset })
    }

    fn encode(self, line: &mut LineWriter) {
        let Self::Set { rot, sign, offset } = self else {
            line.push(" reset");
            return;
        };
        if let Some(rot) = rot {
            line.push(format_args!(" rot={rot}"));
        }
        if let Some(sign) = sign {
            line.push(format_args!(" sign={sign}"));
        }
        if let Some(offset) = offset {
            line.push(format_args!(" offset={offset:.3}"));
        }
    }
}

impl View {
    /// Anything unknown is the grid.
    pub fn parse(argument: &str) -> Self {
        match split_word(argument) {
            ("saver", _) => Self::Saver,
            ("usage", _) => Self::Usage,
            ("detail", id) => Self::Detail((!id.is_empty()).then(|| Text::new(id))),
            _ => Self::Grid,
        }
    }

    fn encode(&self, line: &mut LineWriter) {
        match self {
            Self::Grid => line.push(" grid"),
            Self::Detail(None) => line.push(" detail"),
            Self::Detail(Some(id)) => line.push(" detail ").push(shortened(id)),
            Self::Usage => line.push(" usage"),
            Self::Saver => line.push(" saver"),
        };
    }
}
