//! A transcript's responses, kept as the bytes that the index stores, with their sums. A large tree has hundreds of
//! thousands, and a report needs few of them one by one.

use crate::{base::time::Millis, model::usage::Tokens};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::ops::RangeInclusive;

/// One call to a model.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Response {
    /// A hash of its id. Among a million responses, two collide once in 30 million scans.
    pub id: u64,
    /// Hashes that tell apart the responses of one id: of its request's id, or 0, and of what marks its first line.
    pub request: u64,
    pub line: u64,
    /// Its id says too little for another line with it to be taken for a copy.
    pub is_doubtful: bool,
    pub time: Millis,
    /// Which model answered and on what terms, as its transcript's reader numbers those.
    pub service: u32,
    pub tokens: Tokens,
}

impl Response {
    /// Takes in another line of the same response, and says whether that has the fuller counts. The output grows while
    /// a response streams, so its greatest line is its last.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let progress = |it: &Self| (it.tokens.output, it.tokens.prompt(), it.tokens);
        let is_fuller = progress(other) > progress(self);
        if is_fuller {
            (self.tokens, self.service) = (other.tokens, other.service);
        }
        self.time = self.time.min(other.time);
        is_fuller
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Responses {
    /// The three hashes of each response.
    hashes: Bytes,
    /// The rest of each response, with its time counted from the one before.
    records: Bytes,
    /// From the earliest time to the latest. `None` if there are no responses.
    pub span: Option<RangeInclusive<Millis>>,
    /// The tokens of each service that has a response.
    pub sums: Vec<(u32, Tokens)>,
}

impl Responses {
    pub fn pack(responses: &[Response]) -> Self {
        let (mut records, mut sums, mut before) =
            (Vec::with_capacity(responses.len() * 16), Vec::<(u32, Tokens)>::new(), 0);
        for &Response { time, service, tokens, is_doubtful, .. } in responses {
            let record = (time.0.wrapping_sub(before), service, tokens, is_doubtful);
            records = postcard::to_extend(&record, records).expect("numbers can be written");
            before = time.0;
            match sums.iter_mut().find(|(known, _)| *known == service) {
                Some((_, sum)) => *sum += tokens,
                None => sums.push((service, tokens)),
            }
        }
        let times = responses.iter().map(|response| response.time);
        let hashes: Vec<_> = responses.iter().map(|it| [it.id, it.request, it.line].map(u64::to_le_bytes)).collect();
        Self {
            hashes: Bytes(hashes.into_flattened().into_flattened().into()),
            records: Bytes(records.into()),
            span: times.clone().min().zip(times.max()).map(|(earliest, latest)| earliest..=latest),
            sums,
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Response> {
        self.hashes().scan((&*self.records.0, 0_i64), |(rest, time), [id, request, line]| {
            let ((later, service, tokens, is_doubtful), more) = postcard::take_from_bytes(rest).ok()?;
            (*rest, *time) = (more, time.wrapping_add(later));
            Some(Response { id, request, line, is_doubtful, time: Millis(*time), service, tokens })
        })
    }

    pub fn ids(&self) -> impl Iterator<Item = u64> {
        self.hashes().map(|[id, ..]| id)
    }

    fn hashes(&self) -> impl Iterator<Item = [u64; 3]> {
        self.hashes.0.as_chunks::<8>().0.as_chunks::<3>().0.iter().map(|hashes| hashes.map(u64::from_le_bytes))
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
