//! A session's latest events, each counted once however many routes it came by.

use crate::{
    base::time::Millis,
    model::{
        event::{Event, Fields, Route},
        view::EventView,
    },
};
use alloc::{collections::VecDeque, sync::Arc, vec::Vec};
use core::{
    hash::{Hash, Hasher},
    time::Duration,
};

/// As many as an inspector lists.
const KEPT_EVENTS: usize = 8;

/// The client runs an event's events together, so its copies come close behind each other.
const COPY_WINDOW: Duration = Duration::from_secs(3);

/// Parallel calls and subagents put other events between two copies.
const KEPT_ARRIVALS: usize = 16;

#[derive(Clone, Debug, Default)]
pub struct EventLog {
    /// Newest first.
    pub events: Vec<Arc<EventView>>,
    /// The fields of the newest event.
    pub fields: Fields,
    pub arrivals: VecDeque<Arrival>,
}

#[derive(Clone, Debug)]
pub struct Arrival {
    pub digest: u64,
    pub at: Millis,
    /// One bit for each route that it has come by.
    pub routes: u8,
}

impl EventLog {
    /// Adds an event, unless it is a copy. The same payload by the same route with others in
    /// between is a new event: an agent may well run the same command twice.
    pub fn add(&mut self, event: &Event, route: Route, now: Millis) -> Option<Arc<EventView>> {
        let (digest, route) = (digest(event), 1 << route as u8);
        self.arrivals.retain(|arrival| now.since(arrival.at) < COPY_WINDOW);
        let earlier = self.arrivals.iter_mut().enumerate().find(|(_, arrival)| arrival.digest == digest);
        if let Some((_, original)) = earlier.filter(|(age, arrival)| *age == 0 || arrival.routes & route == 0) {
            original.routes |= route;
            return None;
        }
        self.arrivals.truncate(KEPT_ARRIVALS - 1);
        self.arrivals.push_front(Arrival { digest, at: now, routes: route });

        let number = self.events.first().map_or(1, |newest| newest.number + 1);
        let listed = Arc::new(EventView { number, at: now, name: event.name.clone(), summary: event.summary() });
        self.events.truncate(KEPT_EVENTS - 1);
        self.events.insert(0, listed.clone());
        self.fields = event.fields.clone();
        Some(listed)
    }

    pub fn set_back(&mut self, by: Duration) {
        self.arrivals.clear();
        for event in &mut self.events {
            Arc::make_mut(event).at = event.at - by;
        }
    }
}

/// FNV-1a, since `core` has no hasher and a collision would only drop one event.
pub fn digest(value: &impl Hash) -> u64 {
    struct Fnv(u64);
    impl Hasher for Fnv {
        fn write(&mut self, bytes: &[u8]) {
            self.0 = bytes.iter().fold(self.0, |hash, byte| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3));
        }

        fn finish(&self) -> u64 {
            self.0
        }
    }
    let mut hasher = Fnv(0xcbf2_9ce4_8422_2325);
    value.hash(&mut hasher);
    hasher.finish()
}
