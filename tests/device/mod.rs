//! The boards: their protocol, behaviour and pictures, on a clock that the tests move.

mod cube;
pub mod desk;
mod drawing;
mod figures;
mod grid;
pub mod hostile;
mod pictures;
mod protocol;
pub mod screens;
#[cfg(unix)]
mod simulator;
mod tab5;
