//! A transcript's responses, kept as the bytes that the index stores. A large tree has hundreds of thousands, and
//! finding memory for them all unpacked would take longer than adding them up.

use crate::model::{time::Millis, usage::Tokens};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::iter;

/// One call to a model.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Response {
    /// A hash of the message id. Among a million responses, two collide once in 30 million scans.
    #[serde(with = "postcard::fixint::le")]
    pub id: u64,
    #[serde(with = "FixedMillis")]
    pub time: Millis,
    /// An index into its transcript's `services`.
    pub service: u32,
    pub tokens: Tokens,
}

/// A time would take six bytes of variable length, which are slow to read.
#[derive(Serialize, Deserialize)]
#[serde(remote = "Millis")]
struct FixedMillis(#[serde(with = "postcard::fixint::le")] i64);

impl Response {
    /// Of a response's lines, the greatest has the final counts: only the output grows while it streams.
    pub fn progress(&self) -> (u64, u64, Tokens) {
        (self.tokens.output, self.tokens.prompt(), self.tokens)
    }
}

/// Each response is one byte of length, then its fields in their order.
#[derive(Debug, Default)]
pub struct Responses(Vec<u8>);

impl Responses {
    pub fn pack(responses: &[Response]) -> Self {
        let (mut bytes, mut buffer) = (Vec::new(), [0; u8::MAX as usize]);
        for response in responses {
            let record = postcard::to_slice(response, &mut buffer).expect("a response is under 80 bytes");
            bytes.push(record.len() as u8);
            bytes.extend_from_slice(record);
        }
        bytes.shrink_to_fit();
        Self(bytes)
    }

    pub fn iter(&self) -> impl Iterator<Item = Response> {
        self.records().filter_map(|record| postcard::from_bytes(record).ok())
    }

    pub fn ids(&self) -> impl Iterator<Item = u64> {
        self.records().filter_map(|record| record.first_chunk().copied().map(u64::from_le_bytes))
    }

    /// At least as many as there are.
    pub fn most(&self) -> usize {
        /// The length, the id, the time, and a byte for each other number.
        const SHORTEST_RECORD: usize = 23;
        self.0.len() / SHORTEST_RECORD
    }

    fn records(&self) -> impl Iterator<Item = &[u8]> {
        let mut rest = &self.0[..];
        iter::from_fn(move || {
            let length = *rest.split_off_first()?;
            rest.split_off(..usize::from(length))
        })
    }
}

impl Serialize for Responses {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Responses {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(|bytes| Self(bytes.into()))
    }
}
