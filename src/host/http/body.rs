//! Reads a request's body within limits of time and size, and without holding up the daemon's one thread.

use super::HttpError;
use crate::{host::sources::hook::into_text, model::event::LARGEST_PAYLOAD};
use axum::{
    body::{Body, HttpBody},
    http::StatusCode,
};
use futures_util::StreamExt;
use std::time::Duration;
use tokio::sync::Semaphore;

/// A body that pauses for this long is given up on.
const PAUSE_TIMEOUT: Duration = Duration::from_secs(3);

/// So is one that trickles for this long. The largest crosses loopback in a fraction of a second.
const READ_TIMEOUT: Duration = Duration::from_secs(30);

/// A body up to this size is decoded in less time than it takes to wake another thread.
const SMALL: usize = 32 << 10;

/// The bytes that large bodies may hold between them. Small ones never wait for room or lack it.
static ROOM: Semaphore = Semaphore::const_new(4 * LARGEST_PAYLOAD);

/// Reads `body` as text, and returns what `decode` makes of it.
pub async fn decode<T: Send + 'static>(
    body: Body,
    decode: impl FnOnce(&str) -> T + Send + 'static,
) -> Result<T, HttpError> {
    let too_large = || {
        let reason = format!("the body is larger than {} MiB", LARGEST_PAYLOAD >> 20);
        HttpError::new(StatusCode::PAYLOAD_TOO_LARGE, reason)
    };
    let too_slow = |_| HttpError::new(StatusCode::REQUEST_TIMEOUT, "the body took too long to arrive");
    let no_room = |_| HttpError::new(StatusCode::SERVICE_UNAVAILABLE, "too many large bodies are arriving at once");

    let announced = usize::try_from(body.size_hint().lower()).ok().filter(|&size| size <= LARGEST_PAYLOAD);
    let (mut bytes, mut room) = (Vec::with_capacity(announced.ok_or_else(too_large)?), Vec::new());
    let (mut chunks, deadline) = (body.into_data_stream(), tokio::time::Instant::now() + READ_TIMEOUT);
    let next_due = || deadline.min(tokio::time::Instant::now() + PAUSE_TIMEOUT);
    while let Some(chunk) = tokio::time::timeout_at(next_due(), chunks.next()).await.map_err(too_slow)? {
        bytes.extend_from_slice(&chunk.map_err(|_| HttpError::bad_request("the body was cut short"))?);
        if bytes.len() > LARGEST_PAYLOAD {
            return Err(too_large());
        }
        while bytes.len() > SMALL * (1 + room.len()) {
            room.push(ROOM.try_acquire_many(SMALL as u32).map_err(no_room)?);
        }
        if !room.is_empty() {
            tokio::task::yield_now().await;
        }
    }
    let work = move || decode(&into_text(bytes));
    if room.is_empty() {
        return Ok(work());
    }
    tokio::task::spawn_blocking(work).await.map_err(|_| HttpError::new(StatusCode::INTERNAL_SERVER_ERROR, "internal"))
}
