//! Reads the config again when it is saved.

use super::main_loop::{Order, Orders};
use crate::host::{agent::Agents, paths::Paths, sources::folders::Folders};
use std::{sync::Arc, time::Duration};

/// An editor may empty a file before it writes it, and an empty config is a valid one.
const SAVING_TIME: Duration = Duration::from_millis(30);

pub async fn on_save(paths: Arc<Paths>, agents: Agents, orders: Orders) {
    let mut folders = Folders::default();
    let files = [paths.config_file(), paths.projects_file()];
    folders.watch_files(files.to_vec());
    loop {
        let config = agents.config(&paths);
        // What has only now come to be watched may have changed since it was read.
        let is_outdated = folders.watch_files(files.iter().chain(&config.awaited).cloned().collect());
        if orders.send(Order::Configure(Box::new(config))).is_err() {
            return;
        } else if !is_outdated {
            folders.changed().await;
            tokio::time::sleep(SAVING_TIME).await;
        }
    }
}
