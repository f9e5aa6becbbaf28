//! Adds up the responses of all transcripts, each once.

use super::{
    File,
    responses::{Response, Responses},
    roots,
};
use crate::model::{
    time::Millis,
    usage::{Prices, Rate, Tokens},
};

/// At this load under one response in sixteen shares its slot by chance.
const SLOTS_PER_RESPONSE: usize = 16;

/// A response as one transcript has it.
type Appearance<'a> = (Response, &'a Source<'a>);

/// One response at its final count.
pub struct Counted<'a> {
    /// An index into the accounts that were scanned.
    pub account: usize,
    /// An index into [`Tally::roots`].
    pub root: usize,
    /// When it began.
    pub time: Millis,
    pub tokens: &'a Tokens,
    rate: &'a Rate,
}

impl Counted<'_> {
    pub fn weight(&self) -> f64 {
        self.rate.weigh(self.tokens)
    }
}

pub struct Tally<'a> {
    /// The directories that sessions were started in, sorted.
    pub roots: Vec<&'a str>,
    sources: Vec<Source<'a>>,
}

struct Source<'a> {
    file: &'a File,
    root: usize,
    native: bool,
    rates: Vec<Rate>,
}

impl<'a> Tally<'a> {
    pub(super) fn new(files: &'a [File], prices: &Prices) -> Self {
        let found = roots::find(files);
        let mut roots: Vec<_> = found.iter().map(|root| root.directory).collect();
        roots.dedup();
        roots.sort_unstable();
        roots.dedup();
        let mut known = Vec::new();
        let mut rate = |service| match known.iter().find(|(known, _)| *known == service) {
            Some(&(_, rate)) => rate,
            None => known.push_mut((service, prices.rate(service))).1,
        };
        let sources = files.iter().zip(found).map(|(file, root)| Source {
            file,
            root: roots.partition_point(|&known| known < root.directory),
            native: root.native,
            rates: file.transcript.services.iter().map(&mut rate).collect(),
        });
        Self { sources: sources.collect(), roots }
    }

    /// Calls `each` with every response that began at `since` or later.
    ///
    /// Resumed sessions, forks and side questions copy earlier lines. A response belongs where it first appeared, and
    /// has the counts of its most complete line, so the order in which files were read makes no difference.
    pub fn for_each(&self, since: Millis, mut each: impl FnMut(Counted)) {
        let mut count = |(first, home): &Appearance, (fullest, source): &Appearance| {
            if first.time >= since {
                let (tokens, rate) = (&fullest.tokens, &source.rates[fullest.service as usize]);
                each(Counted { account: home.file.account, root: home.root, time: first.time, tokens, rate });
            }
        };
        // Nearly every response has one copy. Finding which leaves few to sort.
        let mut sightings = Sightings::new(self.lists().map(|(responses, _)| responses.most()).sum());
        self.lists().flat_map(|(responses, _)| responses.ids()).for_each(|id| sightings.add(id));
        let mut shared = Vec::new();
        for (responses, source) in self.lists() {
            for copy in responses.iter().map(|response| (response, source)) {
                if sightings.may_repeat(copy.0.id) { shared.push(copy) } else { count(&copy, &copy) }
            }
        }
        let mut shared: Vec<_> = shared.iter().map(|copy| (copy.0.id, copy)).collect();
        shared.sort_unstable_by_key(|&(id, _)| id);
        for copies in shared.chunk_by(|one, next| one.0 == next.0) {
            let copies = copies.iter().map(|&(_, copy)| copy);
            let place =
                |(response, source): &&Appearance| (response.time, !source.native, source.file.account, source.root);
            let fullest = copies.clone().max_by_key(|(response, _)| response.progress());
            if let Some((first, fullest)) = copies.min_by_key(place).zip(fullest) {
                count(first, fullest);
            }
        }
    }

    fn lists(&self) -> impl Iterator<Item = (&Responses, &Source<'_>)> {
        self.sources.iter().flat_map(|source| source.file.transcript.responses().map(|responses| (responses, source)))
    }
}

/// Two bits for each slot: whether an id has fallen in it, and whether another has.
struct Sightings(Vec<u8>);

impl Sightings {
    fn new(ids: usize) -> Self {
        Self(vec![0; (ids * SLOTS_PER_RESPONSE / 4).next_power_of_two()])
    }

    fn add(&mut self, id: u64) {
        let (byte, once) = self.slot(id);
        self.0[byte] |= once | (self.0[byte] & once) << 1;
    }

    fn may_repeat(&self, id: u64) -> bool {
        let (byte, once) = self.slot(id);
        self.0[byte] & once << 1 != 0
    }

    fn slot(&self, id: u64) -> (usize, u8) {
        ((id / 4) as usize & (self.0.len() - 1), 1 << (id % 4 * 2))
    }
}
