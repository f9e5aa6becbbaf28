//! Everything a board shows and does: bytes, touches, gravity and time in; pixels and replies out.
//!
//! A [`Device`] runs on a [`Board`](board::Board). It hands each input to its `face`, the cube's or the Tab5's, which
//! describes the screen as a `scene`; the `display` then paints whatever differs from the last one.

pub mod board;
#[cfg(feature = "chips")]
pub mod chips;
mod clock;
mod contact;
mod cube;
mod display;
pub mod draw;
mod face;
pub mod icon;
mod light;
mod link;
mod main_loop;
mod outbox;
pub mod pace;
pub mod protocol;
mod scene;
mod screenshot;
mod tab5;
mod tilt;
pub mod virtual_board;

pub use contact::DEBOUNCE;
pub use main_loop::Device;
