//! All that knows one agent, a folder for each. Other code takes the list, and names none of them.

pub mod claude;
pub mod claude_desktop;
pub mod codex;
pub mod gemini;
pub mod opencode;

#[cfg(feature = "host")]
use crate::host::agent::Agent;
#[cfg(feature = "host")]
use crate::host::agent::Agents;
use crate::model::{dialect::Dialects, settings::Settings};

/// Each folder has a `DIALECT`, which a build without the host also has, and a `host::AGENT`.
macro_rules! register {
    ($($folder:ident),*) => {
        #[cfg(feature = "host")]
        pub const ALL: &[&dyn Agent] = &[$($folder::host::AGENT),*];
        pub const DIALECTS: Dialects = Dialects(&[$(&$folder::DIALECT),*]);
    };
}

// The first is the default agent.
register!(claude, codex, gemini, claude_desktop, opencode);

#[cfg(feature = "host")]
pub const AGENTS: Agents = Agents { all: ALL, dialects: DIALECTS };

/// The default settings, with every agent's dialect.
pub fn settings() -> Settings {
    Settings { dialects: DIALECTS, ..Settings::default() }
}
