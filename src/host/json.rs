//! Writes JSON that is safe to print in a terminal.

use crate::base::text::is_unprintable;
use serde::Serialize;
use std::fmt::Write;

/// Indented by two spaces, with a final newline.
pub fn pretty(value: &impl Serialize) -> String {
    printable(serde_json::to_string_pretty(value).expect("public types have only string keys"))
}

/// On one line, with a final newline.
pub fn compact(value: &impl Serialize) -> String {
    printable(serde_json::to_string(value).expect("public types have only string keys"))
}

/// Ids and paths stay whole, and JSON itself escapes only the C0 controls in them.
fn printable(mut json: String) -> String {
    json.push('\n');
    if json.is_ascii() && !json.contains('\x7f') {
        return json;
    }
    json.chars().fold(String::with_capacity(json.len()), |mut safe, character| {
        if character != '\n' && is_unprintable(character) {
            write!(safe, "\\u{:04x}", u32::from(character)).ok();
        } else {
            safe.push(character);
        }
        safe
    })
}
