//! Sums a tally by project. Work in a worktree counts under its repository.

use super::Tally;
use crate::{
    base::time::Millis,
    host::sources::project_sums::by_repository,
    model::usage::{Period, ProjectUse},
};

impl Tally<'_> {
    /// For each period, the projects that were used in it, heaviest first.
    pub fn by_project(&self, periods: &[Period], midnight: Millis) -> Vec<Vec<ProjectUse>> {
        let mut sums = vec![vec![None::<ProjectUse>; self.roots.len()]; periods.len()];
        let cuts: Vec<_> = periods.iter().map(|period| period.since).chain([midnight]).collect();
        self.for_each(&cuts, |counted| {
            let weight = counted.weight();
            let weight_today = if counted.time >= midnight { weight } else { 0.0 };
            for (period, sums) in periods.iter().zip(&mut sums) {
                if counted.time >= period.since && period.account.is_none_or(|account| account == counted.account) {
                    sums[counted.root].get_or_insert_default().add(*counted.tokens, weight, weight_today);
                }
            }
        });
        let named =
            |(root, sum): (&&str, Option<_>)| Some(ProjectUse { root: above_own_worktree(root).into(), ..sum? });
        by_repository(sums.into_iter().map(|sums| self.roots.iter().zip(sums).filter_map(named).collect()).collect())
    }
}

/// The client's own worktrees are known by their place, since they are usually deleted long before their transcripts.
fn above_own_worktree(root: &str) -> &str {
    let own = ["/.claude/worktrees/", r"\.claude\worktrees\"].into_iter().find_map(|place| root.split_once(place));
    own.map_or(root, |(repository, _)| repository)
}
