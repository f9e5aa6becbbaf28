//! Which events a full inbox gives up. One busy session must not push out the few events of one that waits for you.

use super::inbox::Stamp;
use crate::{
    host::os::process::{self, namespace},
    model::input::Input,
};
use std::collections::HashMap;

/// How many of the oldest events are weighed. A hook has no time to read them all.
const WEIGHED: usize = 256;

/// How many go at once, so that few hooks have to weigh any.
pub const GIVEN_UP: usize = 64;

/// So many of a session's latest events are enough to tell its state, and what it waits for.
const TELLING: usize = 4;

/// First those that later events of their session stand in for, then those of sessions with no live process, and
/// among equals the oldest. `waiting` is oldest first.
pub fn least_needed(waiting: &[Stamp], read: impl Fn(Stamp) -> Option<Input>) -> Vec<Stamp> {
    let is_alive = |client| process::is_alive(namespace::local(client, None));
    let mut later = HashMap::new();
    let weigh = |&stamp: &Stamp| {
        let Some(input) = read(stamp) else { return (true, true, stamp) };
        let origin = if let Input::Event(_, origin) = &input { Some(origin) } else { None };
        let count = later.entry((input.session().map(String::from), origin.is_some())).or_insert(0);
        *count += 1;
        let is_telling = *count <= TELLING;
        (is_telling, is_telling && origin.and_then(|origin| origin.process).is_some_and(is_alive), stamp)
    };
    let mut weighed: Vec<_> = waiting.iter().take(WEIGHED).rev().map(weigh).collect();
    weighed.sort_unstable();
    weighed.into_iter().take(GIVEN_UP).map(|(.., stamp)| stamp).collect()
}
