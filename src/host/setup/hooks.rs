//! The table of hooks that several agents have in a JSON file: under `hooks`, a list of groups for each event, and in
//! each group a list of handlers.

use super::json::{Item, Json, Span, quote};
use anyhow::Result;

pub struct Handler {
    pub event: String,
    pub group: Span,
    pub value: Span,
    /// The place of its group in the event's list, and its own in the group's.
    pub place: (usize, usize),
    /// The handler, and whatever would be left empty without it.
    pub extent: Item,
}

/// Every handler that the agent reads, whoever wrote it.
pub fn handlers(json: &Json) -> Vec<Handler> {
    let Some(all) = json.member(&json.root(), "hooks") else { return Vec::new() };
    let events = json.items(&all.value);
    // Of two members with one key the client reads the later, so removing that would bring the earlier to life.
    let twins = |item: &Item, siblings: &[Item]| siblings.iter().filter(|other| other.key == item.key).count() > 1;
    let is_read =
        |event: &Item| !events.iter().any(|later| later.key == event.key && later.value.start > event.value.start);
    let all_must_stay = twins(&all, &json.items(&json.root()));
    let mut found = Vec::new();
    for event in events.iter().filter(|event| is_read(event)) {
        let groups = json.elements(&event.value);
        for (group_place, group) in groups.iter().enumerate() {
            let handlers =
                json.member(&group.value, "hooks").map(|list| json.elements(&list.value)).unwrap_or_default();
            for (place, handler) in handlers.iter().enumerate() {
                let extent = if handlers.len() > 1 {
                    handler
                } else if groups.len() > 1 || twins(event, &events) {
                    group
                } else if events.len() > 1 || all_must_stay {
                    event
                } else {
                    &all
                };
                found.push(Handler {
                    event: event.key.clone().unwrap_or_default(),
                    group: group.value.clone(),
                    value: handler.value.clone(),
                    place: (group_place, place),
                    extent: extent.clone(),
                });
            }
        }
    }
    found
}

/// Adds a group of just this handler, after the event's others.
pub fn append(json: &mut Json, event: &str, matcher: Option<&str>, handler: &str) -> Result<()> {
    let matcher = matcher.map(|matcher| format!(r#""matcher": {}, "#, quote(matcher))).unwrap_or_default();
    let group = format!(r#"{{ {matcher}"hooks": [{handler}] }}"#);
    let all = json.object_in_root("hooks");
    json.expect(&all, '{', "`hooks`")?;
    match json.member(&all, event) {
        Some(groups) => {
            json.expect(&groups.value, '[', &format!("`hooks.{event}`"))?;
            json.append(&groups.value, &group);
        }
        None => json.append(&all, &format!("{}: [{group}]", quote(event))),
    }
    Ok(())
}
