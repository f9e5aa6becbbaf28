//! Counts tokens by project. Every step's row has its own, subagents' and compactions' too.

use super::database::{self, Database};
use crate::{
    host::{
        agent::{TokenCount, TokenQuery},
        sources::project_sums::ProjectSums,
    },
    model::usage::ScanReport,
};
use std::{collections::BTreeSet, time::Instant};

pub fn count(wanted: &TokenQuery) -> TokenCount {
    let (began, mut sums, mut counted) = (Instant::now(), ProjectSums::new(wanted), BTreeSet::new());
    let (mut scan, mut problem) = (ScanReport::default(), None);
    for (account, home) in wanted.accounts.iter().enumerate() {
        for path in database::all_with_named(home) {
            let read = Database::open_briefly(&path).and_then(|database| {
                database.steps(sums.since(), |directory, step| {
                    // A fork copies its original's steps under new ids.
                    if step.tokens.total() > 0 && counted.insert((step.created_at, step.completed_at, step.tokens)) {
                        sums.add(account, directory, step.created_at, step.tokens);
                    }
                })
            });
            match read {
                Ok(broken) => (scan.files, scan.broken_lines) = (scan.files + 1, scan.broken_lines + broken),
                Err(database::Unreadable::Missing) => {}
                Err(unreadable) => {
                    scan.skipped_files += 1;
                    problem = Some(format!("{} {unreadable}", path.display()).into());
                }
            }
        }
    }
    scan.milliseconds = began.elapsed().as_millis() as u64;
    TokenCount { projects: sums.finish(), scan, problem }
}
