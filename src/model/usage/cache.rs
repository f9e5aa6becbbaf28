//! What an agent keeps on disk about the account and its usage.

use super::limit::Limit;
use crate::base::{text::Text, time::Millis};
use alloc::{string::String, vec::Vec};
use serde::{Deserialize, Serialize};

/// Several times as many limits, or apps, as an account reports.
pub const MOST_ROWS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Cache {
    /// The id of whoever is signed in.
    pub login: Option<String>,
    pub plan: Option<Plan>,
    /// When the client fetched what follows.
    pub fetched_at: Option<Millis>,
    pub limits: Vec<Limit>,
    pub apps: Vec<App>,
    pub extra: Option<Extra>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub name: Text,
    pub since: Option<Millis>,
}

/// One app's share of the week's usage. The shares add up to about 100.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct App {
    pub key: Text,
    pub label: Text,
    pub percent: f32,
}

/// Paid usage beyond the plan.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "lowercase")]
pub enum Extra {
    Off,
    On(Spend),
    /// The monthly limit has been reached.
    Full(Spend),
}

/// Amounts have two decimals.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Spend {
    pub currency: Text,
    pub used: Text,
    pub limit: Option<Text>,
}

impl Cache {
    pub(super) fn is_another_login(&self, read: &Self) -> bool {
        self.login.is_some() && read.login.is_some() && self.login != read.login
    }

    /// What is known once the file reads as `read`. A reply with no limits, like a file that has lost its cache, takes
    /// no figures away.
    pub(super) fn updated(&self, read: &Self) -> Self {
        let figures = if read.limits.is_empty() && !self.is_another_login(read) { self } else { read };
        Self { login: read.login.clone().or(self.login.clone()), plan: read.plan.clone(), ..figures.clone() }
    }
}
