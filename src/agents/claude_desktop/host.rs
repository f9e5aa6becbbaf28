//! To the host, Claude Desktop is an agent with one task and some config keys.

use super::{DIALECT, config::Keys, notifications, rules::SESSION};
use crate::{
    host::{
        agent::{Agent, Task},
        config::{Config, Section},
        ipc::handle::Handle,
    },
    model::dialect::Dialect,
};

pub const AGENT: &dyn Agent = &ClaudeDesktop;

struct ClaudeDesktop;

impl Agent for ClaudeDesktop {
    fn dialect(&self) -> &'static Dialect {
        &DIALECT
    }

    fn config_section(&self) -> Option<Section> {
        Some(Section::of::<Keys>())
    }

    fn notifications(&self, config: &Config) -> Option<(&'static str, bool)> {
        Some((SESSION, super::config::of(config).database().is_some()))
    }

    fn task(&self, daemon: Handle) -> Option<Task> {
        Some(Box::pin(notifications::follow(daemon)))
    }
}
