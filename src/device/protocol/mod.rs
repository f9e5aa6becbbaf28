//! The serial protocol, both ways, for host and board alike: claude-monitor's protocol 8 and andon's additions.
//!
//! A [`Deframer`] turns bytes into lines. The host encodes [`Command`]s and decodes [`Reply`]s; a board does the
//! opposite. Every string is a [`Text`](crate::base::text::Text), so none can add a field or a line.

mod command;
mod line;
mod record;
mod reply;
mod session;
mod state;
mod story;
mod usage;

pub use command::{BadCommand, Calibrate, Command, View};
pub use line::Deframer;
pub use reply::{Button, Feature, Pairs, Reply, Version};
pub use session::{Activity, Clocks, Event, Head, Remark, Session, Span};
pub use state::{Attention, State};
pub use story::{LINE_BREAK, Part, Story};
pub use usage::{AppShare, Extra, History, HostClock, Limit, Plan, ProjectShare, Severity, Usage};

/// The protocol number that both boards report. Only `features` decides what may be sent.
pub const PROTOCOL: u32 = 8;
/// The longest line that claude-monitor's cube accepts, and so the limit until a board has said what it is.
pub const SHORTEST_LINE_LIMIT: usize = 64;
/// The longest line that a Tab5 accepts, on either firmware.
pub const TAB5_LINE_LIMIT: usize = 4096;
/// The longest line that a host need accept: a screenshot row is 5,120 characters and its prefix.
pub const REPLY_LINE_LIMIT: usize = 8192;
/// How many session codes a board keeps; more dots would not fit under the icon.
pub const MAX_CODES: usize = 8;
