//! What a command can ask of the daemon, and what each is answered with.

use super::wire::{self, Build, Envelope};
use crate::{
    base::text::Text,
    host::store::inbox::Stamp,
    model::{input::Input, monitor::KnownUsage, view, vitals::Vitals},
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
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
    /// What a hook was told.
    "event" -> wire::Receipt: Event(pub Stamp, pub Input);
    /// Answered with the line to print.
    "status_line" -> Text: StatusLine(pub Vitals);
    /// A change that the user asked for. Answered with the ids of the sessions that it ended.
    "edit" -> Vec<String>: Edit(pub Input);
    "view" -> view::View: View { pub events: bool };
    /// Answered at once, and again whenever the view changes.
    "watch" -> view::Change: Watch;
    "usage" -> KnownUsage: Usage;
    "about" -> wire::About: About;
    /// Another daemon wants to start. This one leaves, or refuses. Every release must be able to read it.
    "yield" -> (): Yield { pub foreground: bool, pub program: PathBuf };
    /// The daemon answers, and then exits.
    "quit" -> (): Quit;
}
