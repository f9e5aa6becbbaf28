//! Turns the lines of one transcript into responses.
//!
//! A response is written as a line for each of its blocks, all with its message id, and the results of its first tools
//! may come between them. But a gateway may give every response the same id, so the id alone does not make two lines one.

use super::entry::{Call, Entry, Want};
use crate::{
    agents::claude::prices::Service,
    base::time::Millis,
    host::transcripts::{RECENT_RESPONSES, Reader, Response, hash},
};
use jiff::fmt::temporal::DateTimeParser;
use memchr::memmem;
use serde::{Deserialize, Serialize};

/// An id that is made to be unique is longer than this.
const SHORT_ID: usize = 16;

/// How the ids begin that Bedrock, Vertex, and gateways to other makers' interfaces give.
const FOREIGN_IDS: [&[u8]; 5] = [b"msg_bdrk_", b"msg_vrtx_", b"chatcmpl-", b"gen-", b"resp_"];

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Conversation {
    /// The first working directory that the file names.
    pub cwd: Option<String>,
    pub services: Vec<Service>,
    /// What has come since the last line of a response.
    since: Since,
    /// Whether that line was written before its response had ended, so that its counts may yet change.
    was_streaming: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
enum Since {
    #[default]
    Nothing,
    ToolResult,
    Prompt,
}

impl Reader for Conversation {
    const TABLE: &str = "transcripts";
    const FOLDERS: &[&str] = &["projects"];
    /// The first is often a link to notes or a repository.
    const IGNORED_FOLDERS: &[&str] = &["memory", "tool-results"];

    fn read_line(&mut self, line: &[u8], responses: &mut Vec<Response>) -> Option<()> {
        let entry = &Entry::read(line, if self.cwd.is_some() { Want::Usage } else { Want::UsageAndCwd })?;
        if self.cwd.is_none() && !entry.cwd.is_empty() {
            self.cwd = Some(String::from_utf8_lossy(&entry.cwd).into_owned());
        }
        if entry.is_response() {
            self.take_response(entry, line, responses)?;
            (self.since, self.was_streaming) = (Since::Nothing, entry.is_streaming);
        } else if entry.is_users() && self.since != Since::Prompt {
            // Where requests have ids they tell responses apart, and the line need not be searched.
            let is_prompt = responses.last().is_some_and(|last| last.request == 0)
                && [&b"\"tool_result\""[..], b"\"isMeta\":true"].iter().all(|mark| memmem::find(line, mark).is_none());
            self.since = if is_prompt { Since::Prompt } else { Since::ToolResult };
        }
        Some(())
    }
}

impl Conversation {
    fn take_response(&mut self, entry: &Entry, line: &[u8], responses: &mut Vec<Response>) -> Option<()> {
        let time = Millis(DateTimeParser::new().parse_timestamp(&*entry.timestamp).ok()?.as_millisecond());
        // Without an id, only an exact copy of the line is the same response.
        let message = hash(if entry.message_id.is_empty() { line } else { &*entry.message_id });
        let request = if entry.request_id.is_empty() { 0 } else { hash(&*entry.request_id) };
        let is_doubtful = request == 0 && !entry.uuid.is_empty() && entry.message_id.len() < SHORT_ID;
        let mut goes_on = true;
        for (position, call) in (0..).zip([&entry.call].into_iter().chain(&entry.advisor_calls)) {
            let (id, tokens, service) =
                (message.wrapping_add(position), call.usage.tokens(), self.service(entry, call));
            let line = if entry.uuid.is_empty() { hash((time.0, tokens.prompt())) } else { hash(&*entry.uuid) };
            let response = Response { id, request, line, is_doubtful, time, service, tokens };
            let known = responses.iter_mut().rev().take(RECENT_RESPONSES).find(|known| known.id == id);
            // An advisor's call goes with the response that it was made in.
            if position == 0 {
                goes_on = known.as_ref().is_some_and(|known| self.goes_on(known, &response));
            }
            match known.filter(|_| goes_on) {
                Some(known) => _ = known.absorb(&response),
                None => responses.push(response),
            }
        }
        Some(())
    }

    /// Whether a line with the id of the `known` response is a further line of it.
    fn goes_on(&self, known: &Response, line: &Response) -> bool {
        let (both_have_requests, is_next) = (known.request != 0 && line.request != 0, self.since == Since::Nothing);
        if self.since == Since::Prompt || (both_have_requests && known.request != line.request) {
            return false;
        }
        let prompts = [known, line].map(|it| it.tokens.prompt());
        // Some gateways count no input. Then only the output is left to go by, which is final once a response has ended.
        if prompts == [0, 0] && line.is_doubtful && !is_next && !self.was_streaming {
            return known.tokens == line.tokens;
        }
        // Each new request sends more than the last, but a response's first lines may not have its final counts.
        let was_provisional =
            if both_have_requests { self.was_streaming || is_next } else { self.was_streaming && is_next };
        prompts[0] == prompts[1] || prompts.contains(&0) || was_provisional
    }

    fn service(&mut self, entry: &Entry, call: &Call) -> u32 {
        let model: &[u8] = if call.model.is_empty() { &entry.call.model } else { &call.model };
        let foreign = FOREIGN_IDS.iter().any(|start| entry.message_id.starts_with(start));
        let (fast, us_only) = (call.usage.fast, call.usage.us_only);
        let same =
            |it: &Service| (it.model.as_bytes(), it.fast, it.us_only, it.foreign) == (model, fast, us_only, foreign);
        let index = self.services.iter().position(same).unwrap_or_else(|| {
            self.services.push(Service { model: String::from_utf8_lossy(model).into_owned(), fast, us_only, foreign });
            self.services.len() - 1
        });
        index as u32
    }
}
