//! Reads token counts out of Claude Code's transcripts, and weighs them by project.

mod entry;
mod reader;
mod roots;

use crate::{
    agents::claude::prices::{Prices, Rate},
    base::time::Millis,
    host::{
        agent::TokenQuery,
        json_lines::{json, shapes},
        sources::project_sums::{ProjectSums, Work},
        transcripts::{
            self,
            tally::{self, Standing},
        },
    },
    model::usage::{Period, ProjectUse},
};
use reader::Conversation;

pub type Scan = transcripts::Scan<Conversation>;
type File = transcripts::File<Conversation>;

impl Scan {
    pub fn tally(&self, prices: &Prices) -> Tally<'_> {
        let found = roots::find(&self.files, &self.aliases);
        let mut roots: Vec<_> = found.iter().map(|root| root.directory).collect();
        roots.dedup();
        roots.sort_unstable();
        roots.dedup();
        let mut known = Vec::new();
        let mut rate = |service| match known.iter().find(|(known, _)| *known == service) {
            Some(&(_, rate)) => rate,
            None => known.push_mut((service, prices.rate(service))).1,
        };
        let sources = self.files.iter().zip(found).map(|(file, root)| {
            let rates: Vec<_> = file.transcript.reader().services.iter().map(&mut rate).collect();
            let project = roots.partition_point(|&known| known < root.directory);
            let rank = (!root.native, file.listed.account, project);
            let standing = Standing { rank, project, is_itemised: !rates.iter().all(Rate::weighs_sums) };
            Source { root: above_own_worktree(root.directory), standing, rates }
        });
        Tally { files: &self.files, sources: sources.collect() }
    }
}

pub struct Tally<'a> {
    files: &'a [File],
    /// For each of those.
    sources: Vec<Source<'a>>,
}

struct Source<'a> {
    root: &'a str,
    standing: Standing,
    /// For each of its services.
    rates: Vec<Rate>,
}

impl Tally<'_> {
    /// See [`tally::for_each`].
    pub fn for_each(&self, cuts: &[Millis], mut each: impl FnMut(Work)) {
        let standing = |file: usize| self.sources[file].standing;
        tally::for_each(
            self.files,
            standing,
            cuts,
            |tally::Counted { home, time, tokens, service: (file, service) }| {
                let (account, root) = (self.files[home].listed.account, self.sources[home].root);
                let rate = &self.sources[file].rates[service];
                each(Work { account, root, time, tokens, weight: rate.weigh(&tokens), is_on_plan: rate.is_on_plan });
            },
        );
    }

    /// For each period, the projects that were used in it, heaviest first.
    pub fn by_project(&self, periods: &[Period], today: Millis) -> Vec<Vec<ProjectUse>> {
        let mut sums = ProjectSums::new(&TokenQuery { accounts: &[], periods, today, progress: &|_, _| () });
        self.for_each(&sums.cuts(), |work| sums.add_work(&work));
        sums.finish()
    }
}

/// The client's own worktrees are known by their place, since they are usually deleted long before their transcripts.
fn above_own_worktree(root: &str) -> &str {
    let own = ["/.claude/worktrees/", r"\.claude\worktrees\"].into_iter().find_map(|place| root.split_once(place));
    own.map_or(root, |(repository, _)| repository)
}
