//! A session of each agent besides the default one, made of whichever events its dialect says begin and end a turn.

use super::Step;
use crate::{
    base::time::Millis,
    host::scenario::directory,
    model::{
        dialect::{Dialect, Signal},
        event::{Event, Origin},
        input::Input,
    },
};
use std::time::Duration;

struct Part {
    project: &'static str,
    title: &'static str,
    prompt: &'static str,
    reply: &'static str,
    seconds_of_work: u64,
}

/// The agents take these in turn.
const PARTS: [Part; 3] = [
    Part {
        project: "billing",
        title: "Partial refunds",
        prompt: "Let support refund part of an order",
        reply: "Partial refunds work, and have tests.",
        seconds_of_work: 86,
    },
    Part {
        project: "search",
        title: "Rank by recency",
        prompt: "Rank newer pages higher",
        reply: "Newer pages now come first.",
        seconds_of_work: 14,
    },
    Part {
        project: "firmware",
        title: "Display flicker",
        prompt: "Find the cause of the flicker",
        reply: "The backlight's timer was too slow. Fixed.",
        seconds_of_work: 140,
    },
];

/// An agent whose events don't tell of turns is left out.
pub fn steps(agents: &[&Dialect], start: Millis, end: Millis) -> Vec<Step> {
    let cast = agents.iter().filter_map(|dialect| {
        let prompt = event_meaning(dialect, |signal| signal == Signal::Prompted { by_user: true })?;
        Some((dialect, prompt, event_meaning(dialect, Signal::ends_turn)?))
    });
    let play = |((dialect, prompt, reply), part): ((&&Dialect, &str, &str), &Part)| {
        let replied_at = start + Duration::from_secs(part.seconds_of_work);
        [(start, prompt, part.prompt), (replied_at, reply, part.reply), (end, dialect.end_event, "")].map(
            |(at, name, text)| {
                let event = Event {
                    session: format!("{}-{}", part.project, dialect.name),
                    name: name.into(),
                    text: text.into(),
                    title: Some(part.title.into()),
                    cwd: Some(directory(part.project)),
                    ..Event::default()
                };
                (at, Input::Event(Box::new(event), Origin { agent: dialect.name.into(), ..Origin::default() }))
            },
        )
    };
    cast.zip(PARTS.iter().cycle()).flat_map(play).collect()
}

fn event_meaning(dialect: &Dialect, is_wanted: fn(Signal) -> bool) -> Option<&'static str> {
    let signal = |name: &str| (dialect.signal)(&Event { name: name.into(), ..Event::default() });
    dialect.events.iter().copied().find(|name| signal(name).is_some_and(is_wanted))
}
