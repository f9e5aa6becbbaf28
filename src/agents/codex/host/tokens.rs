//! Adds up the tokens in the rollouts.

use super::rollouts;
use crate::{
    base::time::Millis,
    host::{
        agent::{TokenCount, TokenQuery},
        json_lines::json::Cursor,
        paths::Paths,
        sources::project_sums::{ProjectSums, Work},
        transcripts::{
            self, Reader, Response, Scan, hash,
            tally::{self, Counted, Standing},
        },
    },
    model::usage::Tokens,
};
use jiff::fmt::temporal::DateTimeParser;
use serde::{Deserialize, Serialize};
use std::{borrow::Cow, path::Path};

/// `None` if Codex has never been used here.
pub fn count(paths: &Paths, wanted: &TokenQuery) -> Option<TokenCount> {
    wanted.accounts.iter().find(|account| Thread::FOLDERS.iter().any(|folder| account.join(folder).is_dir()))?;
    let mut sums = ProjectSums::new(wanted);
    let is_recent = |path: &Path| rollouts::modified(path) >= Some(sums.since());
    let scan = Scan::<Thread>::of_those(is_recent, wanted.accounts, &transcripts::index_file(paths), wanted.progress);
    let standing =
        |file: usize| Standing { rank: (false, scan.files[file].listed.account, file), ..Standing::default() };
    tally::for_each(&scan.files, standing, &sums.cuts(), |Counted { home, time, tokens, .. }| {
        let (account, thread) = (scan.files[home].listed.account, scan.files[home].transcript.reader());
        let (weight, is_on_plan) = (tokens.typical_weight(), !thread.may_be_off_plan);
        sums.add_work(&Work { account, root: &thread.root, time, tokens, weight, is_on_plan });
    });
    Some(scan.into_count(sums.finish()))
}

/// Picks each reply out of one rollout, once.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Thread {
    /// Empty until the first line has been read.
    id: Vec<u8>,
    /// A hash of the id of the thread that it was forked from, or else of its own.
    origin: u64,
    root: String,
    /// It names a provider of the user's own, and no reply has come with a plan's limits, as through a proxy they do.
    may_be_off_plan: bool,
    records: u64,
    running_total: Tokens,
}

impl Reader for Thread {
    const TABLE: &str = "rollouts";
    const FOLDERS: &[&str] = &["sessions", "archived_sessions"];

    fn read_line(&mut self, text: &[u8], responses: &mut Vec<Response>) -> Option<()> {
        if self.can_pass_over(text) {
            return text.ends_with(b"}").then_some(());
        }
        let (mut line, mut cursor) = (Line::default(), Cursor::new(text));
        let whole = cursor.object(|cursor, key| line.read_member(cursor, key));
        let is_sound = if line.has_all { text.ends_with(b"}") } else { whole.is_some() && cursor.peek().is_none() };
        is_sound.then_some(())?;
        let (id, tokens) = match &*line.kind {
            b"session_meta" if self.id.is_empty() => {
                self.origin = hash(&**if line.forked_from.is_empty() { &line.id } else { &line.forked_from });
                (self.id, self.root) = (line.id.into(), String::from_utf8_lossy(&line.cwd).into());
                self.may_be_off_plan = !matches!(&*line.provider, b"" | b"openai");
                return Some(());
            }
            b"token_usage_record" => {
                self.records += 1;
                // A fork may hold a copy of the original's records.
                if !line.thread.is_empty() && *line.thread != *self.id {
                    return Some(());
                }
                (hash((&*self.id, &*line.timestamp, self.records)), line.usage)
            }
            b"event_msg" => {
                self.may_be_off_plan &= !line.has_limits;
                // Older versions write only this, and repeat it when just the limits have changed.
                if self.records > 0 || line.total.total() == 0 || line.total == self.running_total {
                    return Some(());
                }
                self.running_total = line.total;
                // Their forks begin with copies of the original's.
                (hash((self.origin, line.total.prompt(), line.total.output)), line.usage)
            }
            _ => return Some(()),
        };
        let time = Millis(DateTimeParser::new().parse_timestamp(&*line.timestamp).ok()?.as_millisecond());
        responses.push(Response { id, line: id, time, tokens, ..Response::default() });
        Some(())
    }
}

impl Thread {
    /// Whether the line's type, or its event's, shows that it holds nothing new. Most lines are read no further.
    fn can_pass_over(&self, line: &[u8]) -> bool {
        let wants_counts = self.records == 0 || self.may_be_off_plan;
        let (mut is_event, mut is_unwanted) = (false, false);
        // Each `None` ends the reading.
        Cursor::new(line).object(|cursor, key| match key {
            b"type" => {
                let kind = cursor.text()?;
                is_event = wants_counts && *kind == *b"event_msg";
                is_unwanted = !is_event && !matches!(&*kind, b"session_meta" | b"token_usage_record");
                is_event.then_some(())
            }
            b"payload" if is_event => cursor.object(|cursor, key| match key {
                b"type" => {
                    is_unwanted = *cursor.text()? != *b"token_count";
                    None
                }
                _ => cursor.skip(),
            }),
            _ => cursor.skip(),
        });
        is_unwanted
    }
}

/// The fields of a line and of its payload. An absent one is empty.
#[derive(Default)]
struct Line<'a> {
    /// All that is wanted of it has come, so it was read no further.
    has_all: bool,
    kind: Cow<'a, [u8]>,
    timestamp: Cow<'a, [u8]>,
    id: Cow<'a, [u8]>,
    forked_from: Cow<'a, [u8]>,
    cwd: Cow<'a, [u8]>,
    provider: Cow<'a, [u8]>,
    thread: Cow<'a, [u8]>,
    usage: Tokens,
    total: Tokens,
    has_limits: bool,
}

impl<'a> Line<'a> {
    fn read_member(&mut self, cursor: &mut Cursor<'a>, key: &[u8]) -> Option<()> {
        match (key, cursor.peek()?) {
            (b"timestamp", b'"') => self.timestamp = cursor.text()?,
            (b"type", b'"') => self.kind = cursor.text()?,
            (b"payload", b'{') => cursor.object(|cursor, key| self.read_payload(cursor, key))?,
            _ => cursor.skip()?,
        }
        Some(())
    }

    fn read_payload(&mut self, cursor: &mut Cursor<'a>, key: &[u8]) -> Option<()> {
        match (key, cursor.peek()?) {
            (b"id", b'"') => self.id = cursor.text()?,
            (b"forked_from_id", b'"') => self.forked_from = cursor.text()?,
            (b"cwd", b'"') => self.cwd = cursor.text()?,
            (b"model_provider", b'"') => self.provider = cursor.text()?,
            (b"thread_id", b'"') => self.thread = cursor.text()?,
            (b"usage", b'{') => {
                self.usage = tokens(cursor)?;
                // The sums that follow in a record are twice as long.
                self.has_all = [&self.kind, &self.timestamp, &self.thread].iter().all(|field| !field.is_empty());
            }
            (b"info", b'{') => cursor.object(|cursor, key| match key {
                b"total_token_usage" => tokens(cursor).map(|total| self.total = total),
                b"last_token_usage" => tokens(cursor).map(|last| self.usage = last),
                _ => cursor.skip(),
            })?,
            (b"rate_limits", b'{') => cursor.object(|cursor, key| {
                self.has_limits |= matches!(key, b"primary" | b"secondary") && cursor.peek()? == b'{';
                cursor.skip()
            })?,
            _ => cursor.skip()?,
        }
        (!self.has_all).then_some(())
    }
}

/// Codex's input includes what was read from the cache or written to it, and its output includes reasoning.
fn tokens(cursor: &mut Cursor) -> Option<Tokens> {
    let mut tokens = Tokens::default();
    cursor.object(|cursor, key| {
        match key {
            b"input_tokens" => tokens.input = cursor.count()?,
            b"cached_input_tokens" => tokens.cache_read = cursor.count()?,
            b"cache_write_input_tokens" => tokens.cache_write_5m = cursor.count()?,
            b"output_tokens" => tokens.output = cursor.count()?,
            _ => cursor.skip()?,
        }
        Some(())
    })?;
    Some(Tokens {
        input: tokens.input.saturating_sub(tokens.cache_read).saturating_sub(tokens.cache_write_5m),
        ..tokens
    })
}
