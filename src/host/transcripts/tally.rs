//! Goes through the responses of all transcripts, each once.
//!
//! Resumed sessions, forks and side questions copy earlier lines. A response belongs where it first appeared, and has
//! the counts of its most complete line, so the order in which files were read makes no difference.

use super::{File, Reader, Response};
use crate::{base::time::Millis, model::usage::Tokens};

/// One response at its final count, or several of one transcript added up.
pub struct Counted {
    /// The file that it belongs to, by its place.
    pub home: usize,
    /// When the first began.
    pub time: Millis,
    pub tokens: Tokens,
    /// The file that has those counts, and their [`Response::service`] in it.
    pub service: (usize, usize),
}

/// What the agent knows of a file that bears on the tally.
#[derive(Clone, Copy, Default)]
pub struct Standing {
    /// Of copies from one instant, that in the file of the lowest rank is the original.
    pub rank: (bool, usize, usize),
    /// Equal for the files of one project.
    pub project: usize,
    /// Whether its responses must be given one by one.
    pub is_itemised: bool,
}

/// Calls `each` with every response. Those that began on the same side of all of `cuts` may come added up.
pub fn for_each<R: Reader>(
    files: &[File<R>],
    standing: impl Fn(usize) -> Standing,
    cuts: &[Millis],
    mut each: impl FnMut(Counted),
) {
    let (repeats, mut shared) = (Repeats::among(files), Vec::new());
    for (home, (file, &has_repeats)) in files.iter().zip(&repeats.in_file).enumerate() {
        let counted = |time, tokens, service: u32| Counted { home, time, tokens, service: (home, service as usize) };
        for responses in file.transcript.responses() {
            let Some(span) = &responses.span else { continue };
            let is_cut = cuts.iter().any(|cut| span.start() < cut && cut <= span.end());
            if !has_repeats && !is_cut && !standing(home).is_itemised {
                responses.sums.iter().for_each(|&(service, tokens)| each(counted(*span.start(), tokens, service)));
                continue;
            }
            for response in responses.iter() {
                match has_repeats && repeats.includes(response.id) {
                    true => shared.push(Appearance { response, home: home as u32, fullest: home as u32 }),
                    false => each(counted(response.time, response.tokens, response.service)),
                }
            }
        }
    }
    shared.sort_unstable_by_key(|it| it.response.id);
    for namesakes in shared.chunk_by_mut(|one, next| one.response.id == next.response.id) {
        for &Appearance { response, home, fullest } in distinct(namesakes, &standing) {
            let service = (fullest as usize, response.service as usize);
            each(Counted { home: home as usize, time: response.time, tokens: response.tokens, service });
        }
    }
}

/// A response as one or more files have it.
#[derive(Clone, Copy)]
struct Appearance {
    response: Response,
    home: u32,
    /// The file whose counts it has.
    fullest: u32,
}

/// The different responses among those that have one id. That is a single one, unless a gateway reuses the id.
fn distinct<'a>(all: &'a mut [Appearance], standing: &impl Fn(usize) -> Standing) -> &'a [Appearance] {
    all.sort_unstable_by_key(|it| (it.home, it.response.request));
    let has_two_in_a_file = all.array_windows().any(|[one, next]| {
        let is_one_request = one.response.request != 0 && one.response.request == next.response.request;
        one.home == next.home && one.response.line != next.response.line && !is_one_request
    });
    let all = merge(all, standing, |it| Some([it.response.line]));
    if all.len() == 1 {
        return all;
    }
    // A gateway may reuse a request's id too. A copy in another project keeps its time.
    let request = |it: &Response, mark: u64| (it.request != 0).then(|| [it.request, it.tokens.prompt(), mark]);
    let time = |it: &Appearance| it.response.time.0.cast_unsigned();
    let all = merge(all, standing, |it| request(&it.response, time(it)));
    let all = merge(all, standing, |it| request(&it.response, standing(it.home as usize).project as u64));
    // Those of one instant may still be copies that were given new marks, unless something shows that the id was reused.
    let mut prompts = all.iter().map(|it| it.response.tokens.prompt()).filter(|prompt| *prompt > 0);
    let has_two_sizes = prompts.next().is_some_and(|first| prompts.any(|prompt| prompt != first));
    let is_reused = has_two_in_a_file || has_two_sizes || all.iter().any(|it| it.response.is_doubtful);
    if is_reused { all } else { merge(all, standing, |it| Some([time(it)])) }
}

/// Makes one of those that have the same `key`, and returns what is left.
fn merge<'a, const N: usize>(
    all: &'a mut [Appearance],
    standing: &impl Fn(usize) -> Standing,
    key: impl Fn(&Appearance) -> Option<[u64; N]>,
) -> &'a mut [Appearance] {
    all.sort_unstable_by_key(|it| (key(it), it.response.time, standing(it.home as usize).rank));
    let mut kept = 0_usize;
    for place in 0..all.len() {
        let next = all[place];
        let is_same = |first: &&mut Appearance| key(&next).is_some_and(|it| key(first) == Some(it));
        match all[..kept].last_mut().filter(is_same) {
            Some(first) => {
                first.fullest = if first.response.absorb(&next.response) { next.fullest } else { first.fullest }
            }
            None => {
                all[kept] = next;
                kept += 1;
            }
        }
    }
    &mut all[..kept]
}

/// The few responses that may appear more than once, known by the upper half of their ids.
struct Repeats {
    /// Sorted.
    halves: Vec<u64>,
    in_file: Vec<bool>,
}

impl Repeats {
    fn among<R: Reader>(files: &[File<R>]) -> Self {
        // The file's place takes the lower half, since plain numbers sort fastest.
        let mut marks = Vec::new();
        for (file, place) in files.iter().zip(0_u32..) {
            for responses in file.transcript.responses() {
                marks.extend(responses.ids().map(|id| id >> 32 << 32 | u64::from(place)));
            }
        }
        marks.sort_unstable();
        let mut repeats = Self { halves: Vec::new(), in_file: vec![false; files.len()] };
        for alike in marks.chunk_by(|one, next| one >> 32 == next >> 32).filter(|alike| alike.len() > 1) {
            repeats.halves.push(alike[0] >> 32);
            alike.iter().for_each(|&mark| repeats.in_file[mark as u32 as usize] = true);
        }
        repeats
    }

    fn includes(&self, id: u64) -> bool {
        self.halves.binary_search(&(id >> 32)).is_ok()
    }
}
