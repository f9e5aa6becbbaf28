//! Cursor, Copilot and others run the hooks in Claude Code's settings, some of them without `args`. Their events are not
//! a Claude session's, and whatever we printed could block their tools or reach their model.

use super::process::named_client;
use crate::{
    host::{os, sources::hook::read_payload},
    model::json::Object,
};
use serde::de::IgnoredAny;
use std::{
    env,
    time::{Duration, Instant},
};

/// How long a client may take to write its payload. A bare `andon` on an idle pipe lists after this.
const PAYLOAD_TIMEOUT: Duration = Duration::from_secs(1);

/// Ends the reading of a payload that never stops coming, before the client's own timeout for the hook.
const DISCARD_TIMEOUT: Duration = Duration::from_secs(3);

/// For `andon` with no arguments: if it was run as a hook, reads the payload and returns true. Any other input, such as
/// the rest of a shell script, is left unread.
pub fn discard_payload() -> bool {
    let is_hook = match os::stdin::peek(PAYLOAD_TIMEOUT) {
        Some(start) => begins_payload(&String::from_utf8_lossy(&start)),
        // Clients that run Claude Code's hooks set this for them, as it does.
        None => env::var_os("CLAUDE_PROJECT_DIR").is_some(),
    };
    if is_hook {
        // The client should not meet a closed pipe.
        os::spawn::exit_after(DISCARD_TIMEOUT);
        read_payload(os::stdin::Until::new(Instant::now() + PAYLOAD_TIMEOUT), || ());
    }
    is_hook
}

/// A payload is one JSON object. A script may open with a brace too, and a loop may read many objects.
fn begins_payload(start: &str) -> bool {
    let start = start.trim_start_matches('\u{feff}').trim_start();
    let is_one_value = serde_json::from_str::<IgnoredAny>(start).map_or_else(|error| error.is_eof(), |_| true);
    start.starts_with('{') && (is_one_value || start.contains("\"hook_event_name\""))
}

/// Whether another client sent this payload to `andon hook`.
pub fn sent(payload: &str) -> bool {
    let has = |key: &str| {
        memchr::memmem::find(payload.as_bytes(), key.as_bytes()).is_some()
            && Object::parse(payload).is_some_and(|payload| payload.raw(key).is_some())
    };
    // Other clients date their payloads. Claude Code might come to, but it names itself and runs us directly or through
    // a shell. A client that it started inherits that name, and is further down.
    let is_run_by_claude =
        || named_client().is_some_and(|client| os::process::ancestors().take(2).any(|pid| pid == client));
    has("cursor_version") || (has("timestamp") && !is_run_by_claude())
}
