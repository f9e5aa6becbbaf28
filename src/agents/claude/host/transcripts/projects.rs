//! Sums a tally by project. Work in a worktree counts under its repository.

use super::Tally;
use crate::{
    base::time::Millis,
    host::{
        agent::TokenQuery,
        sources::project_sums::{ProjectSums, Work},
    },
    model::usage::{Period, ProjectUse},
};

impl Tally<'_> {
    /// For each period, the projects that were used in it, heaviest first.
    pub fn by_project(&self, periods: &[Period], today: Millis) -> Vec<Vec<ProjectUse>> {
        let mut sums = ProjectSums::new(&TokenQuery { accounts: &[], periods, today, progress: &|_, _| () });
        let roots: Vec<_> = self.roots.iter().map(|root| above_own_worktree(root)).collect();
        self.for_each(&sums.cuts(), |it| {
            let (root, weight) = (roots[it.root], it.weight());
            sums.add_work(&Work {
                account: it.account,
                root,
                time: it.time,
                tokens: *it.tokens,
                weight,
                is_on_plan: true,
            });
        });
        sums.finish()
    }
}

/// The client's own worktrees are known by their place, since they are usually deleted long before their transcripts.
fn above_own_worktree(root: &str) -> &str {
    let own = ["/.claude/worktrees/", r"\.claude\worktrees\"].into_iter().find_map(|place| root.split_once(place));
    own.map_or(root, |(repository, _)| repository)
}
