//! Where in a terminal a session lives.

use crate::base::text::Text;
use alloc::string::String;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pane {
    /// The name of a terminal that andon knows, or any other word given to `andon update`.
    pub terminal: Text,
    /// Such as `%3` or `7`.
    pub id: Text,
    /// Which of that terminal's servers, in its own words, since pane ids repeat between servers.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub server: Option<String>,
}
