//! The payload that the client hands to its status-line command.

use super::{json::Object, process::Process, secrets::display, usage::Report};
use crate::device::text::Text;
use alloc::{format, string::String, vec::Vec};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct StatusLine {
    pub session: String,
    /// The pid of the client that drew it, where that is known. A session can be open in two.
    pub client: Option<u32>,
    /// Claude's config directory.
    pub account: Option<String>,
    pub model: Option<Text>,
    /// How full the context window is. Absent before the first response.
    pub context_percent: Option<f64>,
    pub usage: Report,
}

impl StatusLine {
    pub fn decode(payload: &str, account: Option<String>) -> Option<Self> {
        let payload = Object::parse(payload)?;
        Some(Self {
            session: payload.string("session_id").unwrap_or_default(),
            client: None,
            account,
            model: payload.object("model").excerpt("display_name").map(|name| display(&name)),
            context_percent: payload.object("context_window").value("used_percentage").map(share),
            usage: Report::decode(&payload),
        })
    }

    /// Whose totals its report has: each client of a session keeps its own.
    pub fn reporter(&self) -> String {
        self.client.map_or_else(|| self.session.clone(), |pid| format!("{} {pid}", self.session))
    }

    /// Whether it is from the client that its session follows.
    pub fn is_from(&self, followed: Option<Process>) -> bool {
        self.client.zip(followed).is_none_or(|(pid, followed)| pid == followed.pid)
    }

    /// The line to print, with `more` after the parts that the payload itself gives.
    pub fn line(&self, more: impl IntoIterator<Item = String>) -> Text {
        let model = self.model.as_deref().map(String::from);
        let context = self.context_percent.map(|percent| format!("ctx {}%", libm::round(percent)));
        model.into_iter().chain(context).chain(more).collect::<Vec<_>>().join(" · ").into()
    }
}

/// Within bounds, and with so few digits that JSON carries it exactly.
fn share(percent: f64) -> f64 {
    libm::round(percent.clamp(0.0, 100.0) * 100.0) / 100.0
}
