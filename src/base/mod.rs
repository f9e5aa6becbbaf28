//! Text, time and how both are written, which every other part uses.

pub mod format;
pub mod markup;
pub mod text;
#[cfg(feature = "model")]
pub mod time;
