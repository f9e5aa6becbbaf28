//! Claude Code's transcripts.
//!
//! The scanner reads what serde reads, and no broken line, however the lines are split.
#![no_main]

// These are private to the host tier, which is too large to build with instrumentation for their sake.
#[expect(dead_code, reason = "what tells the responses of one id apart is tested with whole files")]
#[path = "../../src/agents/claude/host/transcripts/entry.rs"]
mod entry;
#[path = "../../src/host/json_lines/json.rs"]
mod json;
#[path = "../../src/host/json_lines/lines.rs"]
mod lines;
#[path = "../../src/host/json_lines/shapes.rs"]
mod shapes;

use andon::model::{self, usage::Tokens};
use andon_fuzz::{dice, pieces, plain_object, skeleton};
use entry::{Call, Entry, Want};
use lines::{Line, Splitter};
use serde_json::Value;
use std::{cell::RefCell, io::Read};

thread_local!(static SPLITTER: RefCell<Splitter> = RefCell::new(Splitter::default()));

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    andon_fuzz::mutate(data, size, most, seed)
});

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let lines: Vec<_> = file.split(|&byte| byte == b'\n').collect();
    assert_eq!(split(Trickle(pieces(file))), lines);
    for line in lines {
        let scanned = scan(line, Want::UsageAndCwd);
        if let Some(value) = plain_object(line) {
            assert_eq!(scanned, plain_reading(&value));
        }
        let Some(scanned) = scanned else { continue };
        assert!(serde_json::from_slice::<serde::de::IgnoredAny>(&skeleton(line)).is_ok(), "a broken line was read");
        if plain_object(line).is_some() && scanned.response.is_some() {
            // The second reading finds the shape and the ending known.
            for _ in 0..2 {
                assert_eq!(scan(line, Want::Usage).unwrap().response, scanned.response);
            }
            if dice(line).is_multiple_of(8) {
                assert_eq!(scan(&split(&lengthened(line)[..])[0], Want::Usage).unwrap().response, scanned.response);
            }
        }
    }
});

#[derive(Debug, PartialEq)]
struct Reading {
    cwd: Vec<u8>,
    response: Option<Response>,
}

#[derive(Debug, PartialEq)]
struct Response {
    id: Vec<u8>,
    timestamp: Vec<u8>,
    calls: Vec<Priced>,
}

/// A model, whether it was fast, whether it ran in the US only, and the tokens.
type Priced = (Vec<u8>, bool, bool, Tokens);

fn scan(line: &[u8], want: Want) -> Option<Reading> {
    let entry = Entry::read(line, want)?;
    let priced = |call: &Call| (call.model.to_vec(), call.usage.fast, call.usage.us_only, call.usage.tokens());
    let calls = [&entry.call].into_iter().chain(&entry.advisor_calls).map(priced).collect();
    let response = Response { id: entry.message_id.to_vec(), timestamp: entry.timestamp.to_vec(), calls };
    Some(Reading { cwd: entry.cwd.to_vec(), response: entry.is_response().then_some(response) })
}

/// `None` if something that is counted has the wrong type.
fn plain_reading(line: &Value) -> Option<Reading> {
    let text = |value: &Value| if value.is_null() { Some(Vec::new()) } else { value.as_str().map(Vec::from) };
    let count = |value: &Value| if value.is_null() { Some(0) } else { value.as_u64() };
    let is_object = |value: &Value| (value.is_null() || value.is_object()).then_some(());
    let priced = |model: &Value, usage: &Value| {
        let writes = &usage["cache_creation"];
        is_object(usage).and(is_object(writes))?;
        let cache_write_1h = count(&writes["ephemeral_1h_input_tokens"])?;
        let other_writes = count(&usage["cache_creation_input_tokens"])?.saturating_sub(cache_write_1h);
        let tokens = Tokens {
            input: count(&usage["input_tokens"])?,
            output: count(&usage["output_tokens"])?,
            cache_write_5m: count(&writes["ephemeral_5m_input_tokens"])?.max(other_writes),
            cache_write_1h,
            cache_read: count(&usage["cache_read_input_tokens"])?,
        };
        Some((text(model)?, usage["speed"] == "fast", usage["inference_geo"] == "us", tokens))
    };
    let (message, usage) = (&line["message"], &line["message"]["usage"]);
    let mut calls = vec![priced(&message["model"], usage)?];
    let iterations = if usage["iterations"].is_null() { &[][..] } else { usage["iterations"].as_array()? };
    for iteration in iterations {
        let call = priced(&iteration["model"], iteration)?;
        calls.extend((text(&iteration["type"])? == b"advisor_message").then_some(call));
    }
    let counts = text(&line["type"])? == b"assistant" && usage.is_object() && message["model"] != "<synthetic>";
    let response =
        Response { id: text(&message["id"])?, timestamp: text(&line["timestamp"]).unwrap_or_default(), calls };
    Some(Reading { cwd: text(&line["cwd"]).unwrap_or_default(), response: counts.then_some(response) })
}

fn split(source: impl Read) -> Vec<Vec<u8>> {
    let mut lines = Vec::new();
    let mut keep = |line: Line| match line {
        Line::Whole(line, next) => {
            assert!(next > line.len() as u64);
            lines.push(line.to_vec());
        }
        Line::Last(line) => lines.push(line.to_vec()),
    };
    SPLITTER.with_borrow_mut(|splitter| splitter.split(source, 0, &mut keep)).unwrap();
    lines
}

/// With a first member so long that the splitter's buffer ends somewhere in the rest.
fn lengthened(line: &[u8]) -> Vec<u8> {
    let members = &line.trim_ascii_start()[1..];
    let padding = vec![b'x'; (256 << 10) - 8 - dice(members) % members.len()];
    [br#"{"":""#, &padding[..], br#"","#, members].concat()
}

struct Trickle<I>(I);

impl<'a, I: Iterator<Item = &'a [u8]>> Read for Trickle<I> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.next().unwrap_or_default().read(buffer)
    }
}
