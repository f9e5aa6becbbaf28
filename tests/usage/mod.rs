//! Plan usage: the limits, the transcript scanner and `andon usage`.

mod accounts;
mod command;
mod figures;
mod forecast;
mod limits;
mod logins;
#[cfg(unix)]
mod refresh;
mod scanner;
mod scanner_properties;
mod tree;
