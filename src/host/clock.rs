//! The wall clock, which only the host reads.

use crate::base::time::Millis;
use std::time::{SystemTime, UNIX_EPOCH};

pub fn now() -> Millis {
    Millis(0) + SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}
