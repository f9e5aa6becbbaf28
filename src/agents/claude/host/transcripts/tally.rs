//! Adds up the responses of all transcripts, each once.

use super::{File, responses::Response, roots};
use crate::{
    agents::claude::prices::{Prices, Rate},
    base::time::Millis,
    model::usage::Tokens,
};

/// A response as one transcript has it.
type Appearance<'a> = (Response, &'a Source<'a>);

/// One response at its final count, or several of one transcript added up.
pub struct Counted<'a> {
    /// An index into the accounts that were scanned.
    pub account: usize,
    /// An index into [`Tally::roots`].
    pub root: usize,
    /// When the first began.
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

    /// Calls `each` with every response, once. Those that began on the same side of all of `cuts` may come added up.
    ///
    /// Resumed sessions, forks and side questions copy earlier lines. A response belongs where it first appeared, and
    /// has the counts of its most complete line, so the order in which files were read makes no difference.
    pub fn for_each(&self, cuts: &[Millis], mut each: impl FnMut(Counted)) {
        let mut count = |home: &Source, time, tokens: &Tokens, rate: &Rate| {
            each(Counted { account: home.file.account, root: home.root, time, tokens, rate });
        };
        let (repeats, mut shared) = (Repeats::among(&self.sources), Vec::new());
        for (source, &has_repeats) in self.sources.iter().zip(&repeats.in_source) {
            for responses in source.file.transcript.responses() {
                let Some(span) = &responses.span else { continue };
                let is_cut = cuts.iter().any(|cut| span.start() < cut && cut <= span.end());
                if !has_repeats && !is_cut && source.rates.iter().all(Rate::weighs_sums) {
                    for (service, tokens) in &responses.sums {
                        count(source, *span.start(), tokens, &source.rates[*service as usize]);
                    }
                    continue;
                }
                for response in responses.iter() {
                    match has_repeats && repeats.includes(response.id) {
                        true => shared.push((response, source)),
                        false => {
                            count(source, response.time, &response.tokens, &source.rates[response.service as usize])
                        }
                    }
                }
            }
        }
        shared.sort_unstable_by_key(|(response, _)| response.id);
        for copies in shared.chunk_by(|one, next| one.0.id == next.0.id) {
            let place =
                |(response, source): &&Appearance| (response.time, !source.native, source.file.account, source.root);
            let fullest = copies.iter().max_by_key(|(response, _)| response.progress());
            if let Some(((first, home), (fullest, source))) = copies.iter().min_by_key(place).zip(fullest) {
                count(home, first.time, &fullest.tokens, &source.rates[fullest.service as usize]);
            }
        }
    }
}

/// The few responses that may appear more than once, known by the upper half of their ids.
struct Repeats {
    /// Sorted.
    halves: Vec<u64>,
    in_source: Vec<bool>,
}

impl Repeats {
    fn among(sources: &[Source]) -> Self {
        // The source's place takes the lower half, since plain numbers sort fastest.
        let mut marks = Vec::new();
        for (source, place) in sources.iter().zip(0_u32..) {
            for responses in source.file.transcript.responses() {
                marks.extend(responses.ids().map(|id| id >> 32 << 32 | u64::from(place)));
            }
        }
        marks.sort_unstable();
        let mut repeats = Self { halves: Vec::new(), in_source: vec![false; sources.len()] };
        for alike in marks.chunk_by(|one, next| one >> 32 == next >> 32).filter(|alike| alike.len() > 1) {
            repeats.halves.push(alike[0] >> 32);
            alike.iter().for_each(|&mark| repeats.in_source[mark as u32 as usize] = true);
        }
        repeats
    }

    fn includes(&self, id: u64) -> bool {
        self.halves.binary_search(&(id >> 32)).is_ok()
    }
}
