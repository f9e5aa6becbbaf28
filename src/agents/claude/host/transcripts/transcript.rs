//! What one transcript file holds, and how to bring that up to date when the file changes.

use super::{
    entry::{Call, Entry, Want},
    lines::{Line, Splitter},
    responses::{Response, Responses},
    walk::Stamp,
};
use crate::{agents::claude::prices::Service, base::time::Millis, host::text_file::BYTE_ORDER_MARK};
use jiff::fmt::temporal::DateTimeParser;
use serde::{Deserialize, Serialize};
use std::{
    fs::File,
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read, Seek, SeekFrom},
    path::Path,
};

/// How much of each end of the part already read is compared, to tell a file that grew from one that was rewritten.
/// It spans a line's id and time.
const SAMPLE_BYTES: u64 = 1024;

/// A response's lines are next to each other, so looking this far back merges nearly all of them. The tally merges
/// any others.
const RECENT_RESPONSES: usize = 4;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Transcript {
    pub stamp: Stamp,
    /// Where the first line that has no newline yet begins.
    offset: u64,
    sample: u64,
    /// The first working directory that the file names.
    pub cwd: Option<String>,
    pub services: Vec<Service>,
    responses: Responses,
    pub broken_lines: u64,
    /// What a last line without a newline holds. It is kept apart, since that line is read again.
    last_line: Responses,
    /// Whether the file ends part of the way through a line.
    pub unfinished: bool,
}

impl Transcript {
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
        let mut responses = self.responses.iter().collect();
        let outcome = splitter.split((&file).take(unread), start, |line| match line {
            Line::Whole(line, next) => {
                self.broken_lines += u64::from(self.read_line(line, &mut responses).is_none());
                self.offset = next;
            }
            Line::Last(line) => {
                let mut found = Vec::new();
                self.unfinished = self.read_line(line, &mut found).is_none();
                self.last_line = Responses::pack(&found);
            }
        });
        self.responses = Responses::pack(&responses);
        outcome?;
        self.sample = sample(&mut file, self.offset)?;
        self.stamp = stamp;
        Ok(unread)
    }

    /// `None` if the line is broken.
    fn read_line(&mut self, line: &[u8], responses: &mut Vec<Response>) -> Option<()> {
        let line = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(line).trim_ascii_end();
        if line.is_empty() {
            return Some(());
        }
        let entry = Entry::read(line, if self.cwd.is_some() { Want::Usage } else { Want::UsageAndCwd })?;
        if self.cwd.is_none() && !entry.cwd.is_empty() {
            self.cwd = Some(String::from_utf8_lossy(&entry.cwd).into_owned());
        }
        if !entry.is_response() {
            return Some(());
        }
        let time = Millis(DateTimeParser::new().parse_timestamp(&*entry.timestamp).ok()?.as_millisecond());
        // Without an id, only an exact copy of the line is the same response.
        let message = hash(if entry.message_id.is_empty() { line } else { &entry.message_id });
        for (position, call) in (0..).zip([&entry.call].into_iter().chain(&entry.advisor_calls)) {
            let service = self.service(call, if call.model.is_empty() { &entry.call.model } else { &call.model });
            let response = Response { id: message.wrapping_add(position), time, service, tokens: call.tokens() };
            match responses.iter_mut().rev().take(RECENT_RESPONSES).find(|known| known.id == response.id) {
                Some(known) => {
                    let time = known.time.min(time);
                    *known = Response { time, ..std::cmp::max_by_key(response, *known, Response::progress) };
                }
                None => responses.push(response),
            }
        }
        Some(())
    }

    fn service(&mut self, call: &Call, model: &[u8]) -> u32 {
        let (fast, us_only) = (call.fast, call.us_only);
        let same = |known: &Service| (known.model.as_bytes(), known.fast, known.us_only) == (model, fast, us_only);
        let index = self.services.iter().position(same).unwrap_or_else(|| {
            self.services.push(Service { model: String::from_utf8_lossy(model).into_owned(), fast, us_only });
            self.services.len() - 1
        });
        index as u32
    }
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

/// Another release of Rust may hash differently. The index then fails its checksums, which use this too, and is rebuilt.
pub fn hash(bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    bytes.hash(&mut hasher);
    hasher.finish()
}
