//! What a command can ask of the daemon, and what each is answered with.

use super::wire::{self, Build, Envelope};
use crate::{
    base::text::{Passage, Text},
    host::store::inbox::Stamp,
    model::{input::Input, monitor::KnownUsage, view, vitals::Vitals},
};
use serde::{Deserialize, Serialize, Serializer, de::DeserializeOwned};
use std::{collections::BTreeMap, path::PathBuf};

pub trait Request: Serialize {
    /// Its key on the wire.
    const NAME: &str;
    /// What the daemon answers, unless it refuses.
    type Reply: Serialize + DeserializeOwned;

    /// The request as a binary of this `build` sends it.
    fn line(&self, build: Build, boxed: bool) -> Vec<u8> {
        wire::line(&Envelope { build, boxed, request: BTreeMap::from([(Self::NAME, self)]) })
    }
}

/// Declares each request: its key on the wire, its reply, and its own fields.
macro_rules! requests {
    ($($(#[$doc:meta])* $key:literal -> $reply:ty: $name:ident $(($($tuple:tt)*))? $({$($named:tt)*})?;)*) => {$(
        requests!(@struct $(#[$doc])* $name $(($($tuple)*))? $({$($named)*})?);
        impl Request for $name {
            const NAME: &str = $key;
            type Reply = $reply;
        }
    )*};
    (@struct $(#[$doc:meta])* $name:ident {$($named:tt)*}) => {
        $(#[$doc])* #[derive(Serialize, Deserialize)] pub struct $name {$($named)*}
    };
    (@struct $(#[$doc:meta])* $name:ident $($tuple:tt)?) => {
        $(#[$doc])* #[derive(Serialize, Deserialize)] pub struct $name $($tuple)?;
    };
}

requests! {
    /// Answered with the line to print.
    "status_line" -> Text: StatusLine(pub Vitals);
    /// A change that the user asked for. Answered with the ids of the sessions that it ended.
    "edit" -> Vec<String>: Edit(pub Input);
    "view" -> view::View: View { pub events: bool };
    /// Answered at once, and again whenever the view changes.
    "watch" -> view::Change: Watch;
    "usage" -> KnownUsage: Usage;
    /// Shows a test notification. Answered with what showed it.
    "notify" -> String: Notify;
    /// Has a remote select a session's pane, if `in_latest` in the login that was used last.
    "go_far" -> wire::Arrival: GoFar { pub host: Text, pub id: Text, pub in_latest: bool };
    "about" -> wire::About: About;
    /// Another daemon wants to start. This one leaves, or refuses. Every release must be able to read it.
    "yield" -> (): Yield { pub foreground: bool, pub program: PathBuf };
    /// The daemon answers, and then exits.
    "quit" -> (): Quit;
}

/// What a hook was told.
#[derive(Deserialize)]
#[serde(from = "EventParts")]
pub struct Event(pub Stamp, pub Input);

impl Request for Event {
    const NAME: &str = "event";
    type Reply = wire::Receipt;
}

/// An input's own JSON is for the disk and lacks an event's whole text, so that travels beside it.
#[derive(Deserialize)]
struct EventParts(Stamp, Input, #[serde(default)] Passage);

impl Serialize for Event {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.1 {
            Input::Event(event, _) if !event.whole.is_empty() => (self.0, &self.1, &event.whole).serialize(serializer),
            input => (self.0, input).serialize(serializer),
        }
    }
}

impl From<EventParts> for Event {
    fn from(EventParts(stamp, mut input, whole): EventParts) -> Self {
        if let Input::Event(event, _) = &mut input {
            event.whole = whole;
        }
        Self(stamp, input)
    }
}
