//! Claude Desktop runs no hooks for Cowork and scheduled tasks, but it does show notifications. Its state is decided
//! here and reported whole, as another machine's would be.

#[cfg(feature = "host")]
pub mod config;
#[cfg(feature = "host")]
pub mod host;
#[cfg(feature = "host")]
pub mod notifications;
pub mod rules;

use crate::model::dialect::Dialect;

/// It sends no events.
pub static DIALECT: Dialect = Dialect { name: "claude-desktop", title: "Claude Desktop", ..Dialect::SILENT };
