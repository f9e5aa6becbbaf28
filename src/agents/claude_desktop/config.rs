//! Claude Desktop's keys in `config.toml`.

use super::rules::Rules;
use crate::host::{
    config::{Config, duration},
    os,
};
use serde::Deserialize;
use std::{path::PathBuf, time::Duration};

#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Keys {
    desktop_notifications: bool,
    desktop_database: Option<PathBuf>,
    desktop_phrases: Vec<String>,
    #[serde(deserialize_with = "duration")]
    desktop_wait: Duration,
    #[serde(deserialize_with = "duration")]
    desktop_linger: Duration,
}

pub fn of(config: &Config) -> Keys {
    config.section()
}

impl Default for Keys {
    fn default() -> Self {
        let Rules { phrases: desktop_phrases, wait: desktop_wait, linger: desktop_linger } = Rules::default();
        Self { desktop_notifications: false, desktop_database: None, desktop_phrases, desktop_wait, desktop_linger }
    }
}

impl Keys {
    pub fn rules(&self) -> Rules {
        Rules { phrases: self.desktop_phrases.clone(), wait: self.desktop_wait, linger: self.desktop_linger }
    }

    /// Where the notifications are to be read, if they are, and if this system keeps any.
    pub fn database(&self) -> Option<PathBuf> {
        let chosen = self.desktop_database.as_deref().map(os::dirs::expand_home);
        chosen.or_else(os::desktop::notification_database).filter(|_| self.desktop_notifications)
    }
}
