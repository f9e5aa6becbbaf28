//! Adds up an agent's tokens by project, for each period that is asked for. Work in a worktree counts under its repository.

use super::projects::repositories;
use crate::{
    base::time::Millis,
    host::agent::TokenQuery,
    model::usage::{Period, ProjectUse, Tokens},
};
use std::collections::{BTreeMap, BTreeSet};

pub struct ProjectSums<'a> {
    periods: &'a [Period],
    today: Millis,
    /// For each period, by the directory that the work was done in.
    sums: Vec<BTreeMap<String, ProjectUse>>,
}

impl<'a> ProjectSums<'a> {
    pub fn new(wanted: &TokenQuery<'a>) -> Self {
        Self { periods: wanted.periods, today: wanted.today, sums: vec![BTreeMap::new(); wanted.periods.len()] }
    }

    /// Responses before this count in no period.
    pub fn since(&self) -> Millis {
        self.periods.iter().map(|period| period.since).min().unwrap_or(self.today)
    }

    /// Counts one response, at [typical prices](Tokens::typical_weight). `account` is a place in the query's accounts.
    pub fn add(&mut self, account: usize, root: &str, time: Millis, tokens: Tokens) {
        let weight = tokens.typical_weight();
        for (period, sums) in self.periods.iter().zip(&mut self.sums) {
            if time >= period.since && period.account.is_none_or(|own| own == account) {
                sums.entry(root.into()).or_default().add(tokens, weight, if time >= self.today { weight } else { 0.0 });
            }
        }
    }

    /// For each period, the projects that were used in it, heaviest first.
    pub fn finish(self) -> Vec<Vec<ProjectUse>> {
        let named = |(root, sum)| ProjectUse { root, ..sum };
        by_repository(self.sums.into_iter().map(|sums| sums.into_iter().map(named).collect()).collect())
    }
}

/// In each list, merges the projects of one repository and puts the heaviest first.
pub fn by_repository(lists: Vec<Vec<ProjectUse>>) -> Vec<Vec<ProjectUse>> {
    let roots: BTreeSet<_> = lists.iter().flatten().map(|used| used.root.as_str()).collect();
    let repositories = repositories(roots);
    let merge = |list: Vec<ProjectUse>| {
        let mut projects = BTreeMap::<String, ProjectUse>::new();
        for used in list {
            let root = repositories.get(&used.root).cloned().unwrap_or(used.root);
            projects.entry(root).or_default().add(used.tokens, used.weight, used.weight_today);
        }
        let mut projects: Vec<_> = projects.into_iter().map(|(root, sum)| ProjectUse { root, ..sum }).collect();
        projects.sort_by(|one, other| other.weight.total_cmp(&one.weight));
        projects
    };
    lists.into_iter().map(merge).collect()
}
