//! All that knows one agent, a folder for each. Other code takes the list, and names none of them.

pub mod claude;
pub mod claude_desktop;

use crate::model::{dialect::Dialects, settings::Settings};

/// The first is the default agent.
#[cfg(feature = "host")]
pub const ALL: &[&dyn crate::host::agent::Agent] = &[&claude::host::Claude];

pub const DIALECTS: Dialects = Dialects(&[&claude::DIALECT]);

/// The default settings, with every agent's dialect.
pub fn settings() -> Settings {
    Settings { dialects: DIALECTS, ..Settings::default() }
}
