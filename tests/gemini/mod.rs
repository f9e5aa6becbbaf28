//! Gemini CLI: its rules, its decoders, its extension, and its clients as the real binary finds them.

#[cfg(target_os = "linux")]
mod clients;
mod decoding;
mod pairing;
mod scenarios;
mod setup;
mod tokens;

use andon::base::time::Millis;
use serde_json::{Value, json};

fn stamp(at: Millis) -> String {
    jiff::Timestamp::from_millisecond(at.0).unwrap().to_string()
}

fn header(session: &str, at: Millis) -> Value {
    json!({ "sessionId": session, "startTime": stamp(at), "kind": "main" })
}

fn note(kind: &str, words: &str, at: Millis) -> Value {
    json!({ "id": format!("n{}", at.0), "timestamp": stamp(at), "type": kind, "content": words })
}

fn prompt(words: &str, at: Millis) -> Value {
    json!({ "id": format!("p{}", at.0), "timestamp": stamp(at), "type": "user", "content": [{ "text": words }] })
}

/// Each of the `calls` is `tool:status`.
fn reply(id: &str, words: &str, calls: &[impl AsRef<str>], at: Millis) -> Value {
    let tokens = json!({ "input": 1200, "cached": 1000, "output": 50, "thoughts": 20, "tool": 3, "total": 1273 });
    let mut reply = json!({ "id": id, "timestamp": stamp(at), "type": "gemini", "content": words, "tokens": tokens, "model": "pro" });
    let call = |(index, call): (usize, &_)| {
        let (name, status) = AsRef::<str>::as_ref(call).split_once(':').unwrap();
        json!({ "id": format!("{id}-{index}"), "name": name, "status": status, "args": { "command": "make" } })
    };
    if !calls.is_empty() {
        reply["toolCalls"] = calls.iter().enumerate().map(call).collect();
    }
    reply
}

const NO_CALLS: &[&str] = &[];
