//! What is kept on disk: the journal with its checkpoint, the inbox, the log of turns, and what could not be read.

pub mod database;
pub mod inbox;
pub mod journal;
pub mod overflow;
pub mod set_aside;
pub mod turns;
