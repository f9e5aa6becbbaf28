//! All that knows one agent, a folder for each. The host is handed this list, and names none of them.

pub mod claude;
pub mod claude_desktop;

use crate::model::{dialect::Dialects, settings::Settings};

pub const DIALECTS: Dialects = Dialects(&[&claude::DIALECT]);

/// The default settings, with every agent's dialect.
pub fn settings() -> Settings {
    Settings { dialects: DIALECTS, ..Settings::default() }
}
