//! What one transcript file holds, and how to bring that up to date when the file changes.

use super::{
    responses::{Response, Responses},
    walk::Stamp,
};
use crate::host::{
    json_lines::lines::{Line, Splitter},
    text_file::BYTE_ORDER_MARK,
};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::{
    fs::File,
    hash::{BuildHasher, Hash},
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

/// How much of each end of the part already read is compared, to tell a file that grew from one that was rewritten.
/// It spans a line's id and time.
const SAMPLE_BYTES: u64 = 1024;

/// A response's lines are next to each other, so looking this far back merges nearly all of them. The tally merges
/// any others.
pub const RECENT_RESPONSES: usize = 4;

/// How an agent's lines are read, and what must be remembered from one to the next. It is kept in the index.
pub trait Reader: Clone + Default + Serialize + DeserializeOwned + Send + 'static {
    /// The agent's table in the index.
    const TABLE: &str;
    /// The folders of an account that have transcripts in them, at any depth.
    const FOLDERS: &[&str];
    /// The names of directories in those that have none.
    const IGNORED_FOLDERS: &[&str] = &[];

    /// Adds the line's responses, or brings one of the [last few](RECENT_RESPONSES) up to date. `None` if it is broken.
    fn read_line(&mut self, line: &[u8], responses: &mut Vec<Response>) -> Option<()>;
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Transcript<R> {
    pub stamp: Stamp,
    /// Where the first line that has no newline yet begins.
    offset: u64,
    sample: u64,
    /// As it stood at `offset`.
    reader: R,
    responses: Responses,
    pub broken_lines: u64,
    /// What a last line without a newline holds. It is kept apart, since that line is read again.
    last_line: Responses,
    last_reader: Option<R>,
    /// Whether the file ends part of the way through a line.
    pub unfinished: bool,
}

impl<R: Reader> Transcript<R> {
    /// As it stands after the last line.
    pub fn reader(&self) -> &R {
        self.last_reader.as_ref().unwrap_or(&self.reader)
    }

    /// A response can appear more than once, here and in other transcripts.
    pub fn responses(&self) -> [&Responses; 2] {
        [&self.responses, &self.last_line]
    }

    /// How much [`Self::update`] expects to read.
    pub fn unread_bytes(&self, stamp: Stamp) -> u64 {
        if stamp.grew_from(self.stamp) { stamp.length.saturating_sub(self.offset) } else { stamp.length }
    }

    /// Reads what was appended, or everything if the file is no longer the same one, and returns how many bytes that
    /// was. After an error the transcript keeps its old stamp, so the next scan tries again.
    pub fn update(&mut self, path: &Path, stamp: Stamp, splitter: &mut Splitter) -> io::Result<u64> {
        let mut file = File::open(path)?;
        if !(self.offset > 0 && stamp.grew_from(self.stamp) && sample(&mut file, self.offset).ok() == Some(self.sample))
        {
            *self = Self::default();
        }
        let start = file.seek(SeekFrom::Start(self.offset))?;
        let unread = stamp.length.saturating_sub(start);
        let mut responses: Vec<_> = self.responses.iter().collect();
        let outcome = splitter.split((&file).take(unread), start, |line| match line {
            Line::Whole(line, next) => {
                self.broken_lines += u64::from(read_line(&mut self.reader, line, &mut responses).is_none());
                self.offset = next;
            }
            Line::Last([]) => (self.last_line, self.last_reader, self.unfinished) = Default::default(),
            Line::Last(line) => {
                let recent = &responses[responses.len().saturating_sub(RECENT_RESPONSES)..];
                let (mut reader, mut found) = (self.reader.clone(), recent.to_vec());
                self.unfinished = read_line(&mut reader, line, &mut found).is_none();
                found.retain(|response| !recent.contains(response));
                (self.last_line, self.last_reader) = (Responses::pack(&found), Some(reader));
            }
        });
        self.responses = Responses::pack(&responses);
        outcome?;
        self.sample = sample(&mut file, self.offset)?;
        self.stamp = stamp;
        Ok(unread)
    }
}

fn read_line(reader: &mut impl Reader, line: &[u8], responses: &mut Vec<Response>) -> Option<()> {
    let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii_end();
    if line.is_empty() { Some(()) } else { reader.read_line(line, responses) }
}

/// A hash of both ends of the file's first `length` bytes.
fn sample(file: &mut File, length: u64) -> io::Result<u64> {
    let size = length.min(SAMPLE_BYTES);
    let mut ends = [[0; SAMPLE_BYTES as usize]; 2];
    for (bytes, start) in ends.iter_mut().zip([0, length - size]) {
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut bytes[..size as usize])?;
    }
    Ok(hash(ends.as_flattened()))
}

/// Another build may hash differently. The index then fails its checksums, which use this too, and is rebuilt.
pub fn hash(value: impl Hash) -> u64 {
    foldhash::quality::FixedState::default().hash_one(value)
}
