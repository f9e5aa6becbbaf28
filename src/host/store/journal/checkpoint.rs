//! Reads a checkpoint, and as much as can be had of a damaged one.

use crate::model::monitor::Monitor;
use serde_json::Value;
use serde_path_to_error::Segment;

/// Adding an optional key needs no new version.
pub const VERSION: i64 = 1;

/// Each try reads the whole checkpoint. So after this many, what is left out is a whole session or account at a
/// time, and after as many again, all the sessions or all the usage.
const TRIES_PER_DEPTH: usize = 32;

pub enum Reading {
    Whole(Monitor),
    /// Without the values that could not be read.
    Partial(Monitor),
    Nothing,
}

pub fn read(version: i64, json: &[u8]) -> Reading {
    if version != VERSION {
        return Reading::Nothing;
    }
    serde_json::from_slice(json)
        .map_or_else(|_| salvage(json).map_or(Reading::Nothing, Reading::Partial), Reading::Whole)
}

/// Drops each value that reading stops at. Where its parent can't do without it, the next try drops the parent.
fn salvage(json: &[u8]) -> Option<Monitor> {
    let mut value: Value = serde_json::from_str(&String::from_utf8_lossy(json)).ok()?;
    for depth in [usize::MAX, 3, 1].into_iter().flat_map(|depth| [depth; TRIES_PER_DEPTH]) {
        match serde_path_to_error::deserialize(&value) {
            Ok(monitor) => return Some(monitor),
            Err(error) => remove(&mut value, &error.path().iter().take(depth).collect::<Vec<_>>())?,
        }
    }
    None
}

/// Removes the deepest value on `path` that is there.
fn remove(value: &mut Value, path: &[&Segment]) -> Option<()> {
    let (first, rest) = path.split_first()?;
    match (value, first) {
        (Value::Array(items), Segment::Seq { index }) => {
            if remove(items.get_mut(*index)?, rest).is_none() {
                items.remove(*index);
            }
        }
        (Value::Object(entries), Segment::Map { key } | Segment::Enum { variant: key }) => {
            if remove(entries.get_mut(key)?, rest).is_none() {
                entries.remove(key);
            }
        }
        _ => return None,
    }
    Some(())
}
