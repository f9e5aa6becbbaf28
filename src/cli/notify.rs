//! `andon notify`.

use super::print;
use crate::{
    agents::AGENTS,
    host::{
        ipc::{client, request},
        os::notifications::TIMEOUT,
        paths::Paths,
    },
};

/// The daemon sends it, since its environment is the one that counts.
pub fn run(paths: &Paths) -> anyhow::Result<()> {
    // It may try three ways, one after another.
    let way = client::with_daemon(paths, || client::ask_running(paths, &request::Notify, 3 * TIMEOUT))?;
    let mut report = format!("Sent a test notification through {way}.\n");
    if !AGENTS.config(paths).notify {
        let file = paths.config_file();
        report += &format!("Notifications are off. Put `notify = true` at the top of {}.\n", file.display());
    }
    Ok(print::out(&report)?)
}
