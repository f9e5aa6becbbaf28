//! What a desktop notification says.

use crate::{
    base::{text::Text, time::Millis},
    model::{
        alert::{Alert, Trigger},
        state::State,
        usage::moment,
    },
};
use jiff::tz::TimeZone;

/// The title and the body.
pub fn words(alert: &Alert, trigger: &Trigger, names_agent: bool, now: Millis) -> (Text, Text) {
    let session = &alert.session;
    let (name, detail) = (session.title(), session.detail.to_string());
    let (news, body) = match trigger {
        Trigger::Died if detail.is_empty() || session.suspended => (format!("{name} died mid-turn"), String::new()),
        Trigger::Died => (format!("{name} died mid-turn"), format!("It was at: {detail}")),
        Trigger::Limit if alert.state == Some(State::Paused) => {
            let resets = session.resets_at.map(|at| format!("Resets {}", moment(at, now, &TimeZone::system())));
            (format!("{name} hit the plan limit"), resets.unwrap_or(detail))
        }
        Trigger::Limit => (format!("{name} can go on"), "The plan limit has reset".into()),
        _ => (session.news().to_string(), detail),
    };
    // A number does not say which session this is, and jobs have none. The task comes last, as a desktop cuts the end.
    let task = session.task.as_ref().filter(|_| session.number.is_some() || session.job);
    let parts = [Some(news.as_str()), names_agent.then_some(&*session.agent), task.map(Text::as_str)];
    (parts.into_iter().flatten().collect::<Vec<_>>().join(" · ").into(), body.into())
}
