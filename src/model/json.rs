//! Reads another program's JSON tolerantly: a field of the wrong type, or half an emoji, costs only itself.

use super::{detail::READ_BYTES, secrets::INSPECTED_BYTES};
use crate::base::time::Millis;
use alloc::{borrow::Cow, format, string::String, vec::Vec};
use core::fmt;
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

/// Several times the largest object the client writes. Later entries are passed over.
const MOST_ENTRIES: usize = 128;

/// The longest id or path that is kept; ids and paths are kept whole or not at all.
pub const LONGEST_PATH: usize = 4096;

/// One level of an object, in its own order, with the values left undecoded.
#[derive(Default)]
pub struct Object<'a>(pub Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Object<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        Self::parse_keeping(text, &[])
    }

    /// The `vital` keys are kept however many others stand before them.
    pub fn parse_keeping(text: &'a str, vital: &[&str]) -> Option<Self> {
        let mut json = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
        json.deserialize_map(Entries { vital }).ok().filter(|_| json.end().is_ok())
    }

    pub fn raw(&self, key: &str) -> Option<&'a RawValue> {
        self.0.iter().find(|(name, _)| name == key).map(|(_, value)| *value)
    }

    /// The object under `key`; empty if there is none.
    pub fn object(&self, key: &str) -> Self {
        self.raw(key).and_then(|value| Self::parse(value.get())).unwrap_or_default()
    }

    pub fn value<T: Deserialize<'a>>(&self, key: &str) -> Option<T> {
        serde_json::from_str(self.raw(key)?.get()).ok()
    }

    /// A whole id or path that is not empty.
    pub fn string(&self, key: &str) -> Option<String> {
        let raw = self.raw(key)?.get();
        // An escape makes one byte into at most six.
        let string = (raw.len() <= 6 * LONGEST_PATH).then(|| lossy(raw))??;
        (1..=LONGEST_PATH).contains(&string.len()).then(|| string.into_owned())
    }

    /// Any finite number. Whether it can be true depends on what it is a percent of.
    pub fn percent(&self, key: &str) -> Option<f32> {
        self.value::<f32>(key).filter(|percent| percent.is_finite())
    }

    /// RFC 3339 text or Unix seconds.
    pub fn instant(&self, key: &str) -> Option<Millis> {
        let instant = match self.value::<f64>(key) {
            Some(seconds) => jiff::Timestamp::from_millisecond((seconds * 1000.0) as i64),
            None => self.string(key)?.parse(),
        };
        instant.ok().map(|instant| Millis(instant.as_millisecond()))
    }

    /// A string that is not empty; of a long one, more than a detail is made from.
    pub fn excerpt(&self, key: &str) -> Option<Cow<'a, str>> {
        let string = self.raw(key).filter(|value| value.get().starts_with('"'))?;
        Some(beginning(string, READ_BYTES)).filter(|text| !text.is_empty())
    }
}

/// The beginning of any value as text: a string's content, nothing for null, else its JSON.
pub fn excerpt(value: &RawValue) -> Cow<'_, str> {
    beginning(value, INSPECTED_BYTES)
}

fn beginning(value: &RawValue, bytes: usize) -> Cow<'_, str> {
    // Enough that even a string made of escapes comes to more than `bytes`.
    let most = 6 * bytes + 16;
    let raw = value.get();
    match raw.as_bytes().first() {
        Some(b'n') => "".into(),
        Some(b'"') if raw.len() <= most => lossy(raw).unwrap_or_default(),
        // Closing the string fails while the cut is inside an escape, which is at most six bytes long.
        Some(b'"') => (most - 6..=most)
            .rev()
            .find_map(|end| Some(lossy(&format!("{}\"", &raw[..raw.floor_char_boundary(end)]))?.into_owned()))
            .unwrap_or_default()
            .into(),
        _ => raw.into(),
    }
}

fn lossy(raw: &str) -> Option<Cow<'_, str>> {
    serde_json::from_str::<Lossy>(raw).ok().map(|string| string.0)
}

/// A string read as bytes, which is how serde_json lets a lone surrogate through.
struct Lossy<'a>(Cow<'a, str>);

impl<'de> Deserialize<'de> for Lossy<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Bytes;
        impl<'de> Visitor<'de> for Bytes {
            type Value = Lossy<'de>;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("a string")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(Lossy(String::from_utf8_lossy(bytes)))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(Lossy(String::from_utf8_lossy(bytes).into_owned().into()))
            }
        }
        deserializer.deserialize_bytes(Bytes)
    }
}

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Entries { vital: &[] })
    }
}

struct Entries<'a> {
    vital: &'a [&'a str],
}

impl<'de> Visitor<'de> for Entries<'_> {
    type Value = Object<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some((Lossy(key), value)) = map.next_entry()? {
            if entries.len() < MOST_ENTRIES || (self.vital.contains(&&*key) && entries.len() < 2 * MOST_ENTRIES) {
                entries.push((key, value));
            }
        }
        Ok(Object(entries))
    }
}
