//! What the agents add to `config.toml`: keys of their own at its top level, and events for `on_event`.

use crate::model::dialect::Dialects;
use serde::de::DeserializeOwned;
use toml::{
    Spanned, Table,
    de::{DeTable, Deserializer, Error},
};

pub struct Schema {
    pub dialects: Dialects,
    pub sections: Vec<Section>,
}

/// One agent's keys.
pub struct Section {
    has_key: fn(&str) -> bool,
    check: fn(Deserializer) -> Result<(), Error>,
}

impl Section {
    /// The keys are the fields of `T`, which must deny unknown ones.
    pub fn of<T: DeserializeOwned>() -> Self {
        Self { has_key: has_key::<T>, check: |keys| T::deserialize(keys).map(drop) }
    }
}

impl Schema {
    /// Checks each agent's keys, and returns the rest as a `T` and theirs as a table.
    pub(super) fn read<T: DeserializeOwned>(&self, text: &str) -> Result<(T, Table), Error> {
        let deserializer = |keys| Deserializer::from(Spanned::new(0..text.len(), keys));
        let (mut rest, mut agent_keys) = (DeTable::parse(text)?.into_inner(), Table::new());
        for section in &self.sections {
            let own: DeTable;
            (own, rest) = rest.into_iter().partition(|(key, _)| (section.has_key)(key.get_ref()));
            (section.check)(deserializer(own.clone()))?;
            agent_keys.extend(<Table as serde::Deserialize>::deserialize(deserializer(own))?);
        }
        Ok((T::deserialize(deserializer(rest))?, agent_keys))
    }

    /// Rewords a message of serde's, which speaks of Rust's types. `T` has the keys that are no agent's.
    pub(super) fn plain_words<T: DeserializeOwned>(&self, message: &str) -> String {
        // TOML gives a line that is added at the end of the file to the last table there.
        let is_top_level = |key: &&str| has_key::<T>(key) || self.sections.iter().any(|section| (section.has_key)(key));
        if let Some(key) = unknown_key(message).filter(is_top_level) {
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
        ];
        words.iter().fold(message.into(), |message, (theirs, ours)| message.replace(theirs, ours))
    }
}

/// Asks serde, so that the keys are listed only once.
pub(super) fn has_key<T: DeserializeOwned>(key: &str) -> bool {
    let read = Table::from_iter([(key.into(), true.into())]).try_into::<T>();
    read.err().is_none_or(|error| unknown_key(error.message()).is_none())
}

/// Where the key is that `reason` is about, in the entry of a list that begins at `entry_at`. A reason puts keys in
/// backticks, and one that names several of the entry's, or none, is about the whole entry.
pub(super) fn key_at_fault(text: &str, entry_at: usize, reason: &str) -> Option<usize> {
    let document = DeTable::parse(text).ok()?.into_inner();
    let mut entries = document.values().filter_map(|list| list.get_ref().as_array()).flat_map(|list| list.iter());
    let entry = entries.find(|entry| entry.span().start == entry_at)?.get_ref().as_table()?;
    let place = |name: &str| {
        let name = name.split('.').next()?;
        let found = entry.iter().find(|(key, value)| key.get_ref() == name || value.get_ref().get(name).is_some());
        found.map(|(key, _)| key.span().start)
    };
    unknown_key(reason).and_then(place).or_else(|| {
        let mut named = reason.split('`').skip(1).step_by(2).filter_map(place);
        named.next().filter(|first| named.all(|other| other == *first))
    })
}

fn unknown_key(message: &str) -> Option<&str> {
    message.strip_prefix("unknown field `")?.split('`').next()
}
