//! What is kept on disk: the journal with its checkpoint, the inbox, and what could not be read.

pub mod inbox;
pub mod journal;
pub mod overflow;
pub mod set_aside;
