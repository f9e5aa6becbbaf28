//! Keeps text as text inside XML, and inside the markup of Waybar and of notifications.

use alloc::string::String;

/// For an element's content. Quotes are left alone, so it is not for an attribute.
pub fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
