//! A transcript's responses, kept as the bytes that the index stores, with their sums. A large tree has hundreds of
//! thousands, and a report needs few of them one by one.

use crate::{base::time::Millis, model::usage::Tokens};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::ops::RangeInclusive;

/// One call to a model.
#[derive(Clone, Copy, Debug)]
pub struct Response {
    /// A hash of the message id. Among a million responses, two collide once in 30 million scans.
    pub id: u64,
    pub time: Millis,
    /// An index into its transcript's `services`.
    pub service: u32,
    pub tokens: Tokens,
}

impl Response {
    /// Of a response's lines, the greatest has the final counts: only the output grows while it streams.
    pub fn progress(&self) -> (u64, u64, Tokens) {
        (self.tokens.output, self.tokens.prompt(), self.tokens)
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Responses {
    ids: Bytes,
    /// The rest of each response, with its time counted from the one before.
    records: Bytes,
    /// From the earliest time to the latest. `None` if there are no responses.
    pub span: Option<RangeInclusive<Millis>>,
    /// The tokens of each service that has a response.
    pub sums: Vec<(u32, Tokens)>,
}

impl Responses {
    pub fn pack(responses: &[Response]) -> Self {
        let (mut records, mut sums, mut before) = (Vec::new(), Vec::<(u32, Tokens)>::new(), 0);
        for &Response { time, service, tokens, .. } in responses {
            let record = (time.0.wrapping_sub(before), service, tokens);
            records = postcard::to_extend(&record, records).expect("numbers can be written");
            before = time.0;
            match sums.iter_mut().find(|(known, _)| *known == service) {
                Some((_, sum)) => *sum += tokens,
                None => sums.push((service, tokens)),
            }
        }
        let times = responses.iter().map(|response| response.time);
        Self {
            ids: Bytes(responses.iter().flat_map(|response| response.id.to_le_bytes()).collect()),
            records: Bytes(records.into()),
            span: times.clone().min().zip(times.max()).map(|(earliest, latest)| earliest..=latest),
            sums,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Response> {
        self.ids().scan((&*self.records.0, 0_i64), |(rest, time), id| {
            let ((later, service, tokens), more) = postcard::take_from_bytes(rest).ok()?;
            (*rest, *time) = (more, time.wrapping_add(later));
            Some(Response { id, time: Millis(*time), service, tokens })
        })
    }

    pub fn ids(&self) -> impl Iterator<Item = u64> {
        self.ids.0.as_chunks().0.iter().copied().map(u64::from_le_bytes)
    }
}

/// serde would take a plain `Vec<u8>` one byte at a time.
#[derive(Debug, Default)]
struct Bytes(Box<[u8]>);

impl Serialize for Bytes {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Bytes {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(|bytes| Self(bytes.into()))
    }
}
