//! The parts of Claude Code that need the operating system: its files, processes and settings.

pub mod fallback;
pub mod other_clients;
pub mod session_files;
pub mod statusline;
pub mod transcripts;
pub mod usage;
pub mod usage_cache;
pub mod usage_probe;

use super::DIALECT;
use crate::{host::agent::Agent, model::dialect::Dialect};

pub struct Claude;

impl Agent for Claude {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }
}
