//! Reads the config again when it is saved.

use crate::host::{
    ipc::handle::{Daemon, Gone, Message},
    sources::folders::Folders,
};
use std::time::Duration;

/// An editor may empty a file before it writes it, and an empty config is a valid one.
const SAVING_TIME: Duration = Duration::from_millis(30);

pub async fn on_save(daemon: Daemon) -> Result<(), Gone> {
    let mut folders = Folders::default();
    folders.watch_files(vec![daemon.paths.config_file(), daemon.paths.projects_file()]);
    loop {
        daemon.post(Message::Configure(Box::new(crate::agents::config(&daemon.paths)))).await?;
        folders.changed().await;
        tokio::time::sleep(SAVING_TIME).await;
    }
}
