//! What goes out. Each output draws the `View` or acts on an effect, and works out no state.

pub mod alerts;
pub mod bar;
pub mod boards;
pub mod click;
pub mod dashboard;
pub mod evidence;
mod filter;
pub mod jump;
pub mod notifications;
pub mod resume;
pub mod session_json;
pub mod shorten;
mod status_hooks;
pub mod table;
pub mod terminal_view;
mod user_command;
mod withdrawn;
