//! Sums a tally by project. Work in a worktree counts under its repository.

use super::Tally;
use crate::{
    base::time::Millis,
    host::sources::projects::repositories,
    model::usage::{Period, ProjectUse},
};
use std::collections::BTreeMap;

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
        let used = self.roots.iter().enumerate().filter(|(index, _)| sums.iter().any(|sums| sums[*index].is_some()));
        let repositories = repositories(used.map(|(_, root)| above_own_worktree(root)));
        sums.into_iter().map(|sums| self.merge_worktrees(sums, &repositories)).collect()
    }

    fn merge_worktrees(
        &self,
        sums: Vec<Option<ProjectUse>>,
        repositories: &BTreeMap<String, String>,
    ) -> Vec<ProjectUse> {
        let mut projects = BTreeMap::<String, ProjectUse>::new();
        for (root, sum) in self.roots.iter().zip(sums).filter_map(|(root, sum)| Some((above_own_worktree(root), sum?)))
        {
            let project = repositories.get(root).map_or(root, String::as_str);
            projects.entry(project.into()).or_default().add(sum.tokens, sum.weight, sum.weight_today);
        }
        let mut projects: Vec<_> = projects.into_iter().map(|(root, sum)| ProjectUse { root, ..sum }).collect();
        projects.sort_by(|one, other| other.weight.total_cmp(&one.weight));
        projects
    }
}

/// The client's own worktrees are known by their place, since they are usually deleted long before their transcripts.
fn above_own_worktree(root: &str) -> &str {
    let own = ["/.claude/worktrees/", r"\.claude\worktrees\"].into_iter().find_map(|place| root.split_once(place));
    own.map_or(root, |(repository, _)| repository)
}
