//! Claude Desktop runs no hooks for Cowork and scheduled tasks, but it does show notifications. Its state is decided
//! here and reported whole, as another machine's would be.

#[cfg(feature = "host")]
pub mod config;
#[cfg(feature = "host")]
pub mod notifications;
pub mod rules;
