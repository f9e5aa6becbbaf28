//! Adds up an agent's tokens by project, for each period that is asked for. One folder is one project, however it is
//! spelt or linked, and work in a worktree counts under its repository.

use super::projects::identify;
use crate::{
    base::time::Millis,
    host::{agent::TokenQuery, os::place::Place},
    model::usage::{Period, ProjectUse, Tokens},
};
use foldhash::HashMap;
use std::collections::{BTreeMap, BTreeSet};

/// One response, or several that lie on the same side of all the [cuts](ProjectSums::cuts).
pub struct Work<'a> {
    /// A place in the query's accounts.
    pub account: usize,
    /// The directory that its session was started in.
    pub root: &'a str,
    pub time: Millis,
    pub tokens: Tokens,
    pub weight: f64,
    /// Whether it drew on the account's plan, and not on a cloud's or another maker's bill.
    pub is_on_plan: bool,
}

pub struct ProjectSums<'a> {
    periods: &'a [Period],
    today: Millis,
    /// By the directory that the work was done in, for each period.
    sums: HashMap<String, Vec<Option<ProjectUse>>>,
}

impl<'a> ProjectSums<'a> {
    pub fn new(wanted: &TokenQuery<'a>) -> Self {
        Self { periods: wanted.periods, today: wanted.today, sums: HashMap::default() }
    }

    /// Responses before this count in no period.
    pub fn since(&self) -> Millis {
        self.periods.iter().map(|period| period.since).min().unwrap_or(self.today)
    }

    /// The instants at which it matters whether a response came before or after.
    pub fn cuts(&self) -> Vec<Millis> {
        self.periods.iter().map(|period| period.since).chain([self.today]).collect()
    }

    /// Counts one response, at [typical prices](Tokens::typical_weight).
    pub fn add(&mut self, account: usize, root: &str, time: Millis, tokens: Tokens) {
        self.add_work(&Work { account, root, time, tokens, weight: tokens.typical_weight(), is_on_plan: true });
    }

    pub fn add_work(&mut self, &Work { account, root, time, tokens, weight, is_on_plan }: &Work) {
        let weight_if = |holds: bool| if holds { weight } else { 0.0 };
        let (weight_off_plan, weight_today) = (weight_if(!is_on_plan), weight_if(is_on_plan && time >= self.today));
        let used = ProjectUse { root: String::new(), tokens, weight, weight_off_plan, weight_today };
        let sums = match self.sums.get_mut(root) {
            Some(sums) => sums,
            None => self.sums.entry(root.into()).or_insert(vec![None; self.periods.len()]),
        };
        for (period, sum) in self.periods.iter().zip(sums) {
            if time >= period.since && period.account.is_none_or(|own| own == account) {
                sum.get_or_insert_default().add(&used);
            }
        }
    }

    /// For each period, the projects that were used in it, heaviest first.
    pub fn finish(self) -> Vec<Vec<ProjectUse>> {
        let sums: BTreeMap<_, _> = self.sums.into_iter().filter(|(_, sums)| sums.iter().any(Option::is_some)).collect();
        let mut found = identify(sums.keys().map(String::as_str));
        let mut projects = BTreeMap::<Place, (BTreeSet<String>, Vec<_>)>::new();
        for (root, sums) in sums {
            let (spelling, place) = found.remove(&root).unwrap_or_else(|| (root.clone(), Place::as_written(&root)));
            let (spellings, parts) = projects.entry(place).or_default();
            spellings.insert(spelling);
            parts.push(sums);
        }
        let mut lists = vec![Vec::new(); self.periods.len()];
        for (place, (spellings, parts)) in &projects {
            // The folder's own name is better than a link's, and a plain spelling than one with more in it.
            let best = spellings.iter().min_by_key(|it| (Place::as_written(it) != *place, it.len()));
            for (period, list) in lists.iter_mut().enumerate() {
                let mut parts = parts.iter().filter_map(|sums| sums[period].as_ref()).peekable();
                if let Some(root) = best.filter(|_| parts.peek().is_some()) {
                    let project = list.push_mut(ProjectUse { root: root.clone(), ..ProjectUse::default() });
                    parts.for_each(|part| project.add(part));
                }
            }
        }
        lists.iter_mut().for_each(|list| list.sort_by(|one, other| other.weight.total_cmp(&one.weight)));
        lists
    }
}
