//! OpenCode, through stand-in processes and a database and log that the tests write as it does.

mod commands;
mod decoding;
mod recorded;
mod rules;
mod stand_in;
mod watched;
