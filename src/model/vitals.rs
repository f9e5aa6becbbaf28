//! A session's model, context and plan limits, as of its last response.

use super::{process::Process, usage::SessionUsage};
use crate::base::{text::Text, time::Millis};
use alloc::{format, string::String, vec::Vec};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Vitals {
    pub session: String,
    /// The pid of the client that reported them, where that is known. A session can be open in two.
    pub client: Option<u32>,
    /// The agent's config directory.
    pub account: Option<String>,
    pub model: Option<Text>,
    /// How full the context window is. Absent before the first response.
    pub context_percent: Option<f64>,
    /// When the provider forgets the conversation, after which the next reply costs much more.
    pub cache_expires_at: Option<Millis>,
    pub usage: SessionUsage,
}

impl Vitals {
    /// Whose totals its report has: each client of a session keeps its own.
    pub fn reporter(&self) -> String {
        self.client.map_or_else(|| self.session.clone(), |pid| format!("{} {pid}", self.session))
    }

    /// Whether it is from the client that its session follows.
    pub fn is_from(&self, followed: Option<Process>) -> bool {
        self.client.zip(followed).is_none_or(|(pid, followed)| pid == followed.pid)
    }

    /// The line to print, with `more` after the model and the context.
    pub fn line(&self, more: impl IntoIterator<Item = String>) -> Text {
        let model = self.model.as_deref().map(String::from);
        let context = self.context_percent.map(|percent| format!("ctx {}%", libm::round(percent)));
        model.into_iter().chain(context).chain(more).collect::<Vec<_>>().join(" · ").into()
    }
}
