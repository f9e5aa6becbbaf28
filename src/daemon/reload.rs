//! Reads the config again when it is saved.

use super::main_loop::{Order, Orders};
use crate::host::{agent::Agents, paths::Paths, sources::folders::Folders};
use std::{sync::Arc, time::Duration};

/// An editor may empty a file before it writes it, and an empty config is a valid one.
const SAVING_TIME: Duration = Duration::from_millis(30);

pub async fn on_save(paths: Arc<Paths>, agents: Agents, orders: Orders) {
    let mut folders = Folders::default();
    folders.watch_files(vec![paths.config_file(), paths.projects_file()]);
    while orders.send(Order::Configure(Box::new(agents.config(&paths)))).is_ok() {
        folders.changed().await;
        tokio::time::sleep(SAVING_TIME).await;
    }
}
