//! An agent's use by project, as a scan of the transcripts found it.

use super::tokens::Tokens;
use crate::base::time::Millis;
use alloc::{format, string::String, vec::Vec};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Split {
    /// When the week that was added up began.
    pub since: Millis,
    /// Set if that is this many local days ago, for want of a weekly limit.
    pub days: Option<u32>,
    /// The local midnight at which the `today` figures stop being today's.
    pub today_ends: Millis,
    /// Heaviest first.
    pub projects: Vec<ProjectUse>,
    pub scan: ScanReport,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ProjectUse {
    /// For work in a worktree, the root of its repository.
    pub root: String,
    pub tokens: Tokens,
    /// The tokens weighted by price.
    pub weight: f64,
    /// The part of that which was paid for in another way than by the plan, and has no share of its limit.
    pub weight_off_plan: f64,
    /// The plan's part since local midnight.
    pub weight_today: f64,
}

impl ProjectUse {
    pub fn weight_on_plan(&self) -> f64 {
        (self.weight - self.weight_off_plan).max(0.0)
    }

    pub fn add(&mut self, more: &Self) {
        self.tokens += more.tokens;
        self.weight += more.weight;
        self.weight_off_plan += more.weight_off_plan;
        self.weight_today += more.weight_today;
    }
}

/// What a scan read, and what it had to leave out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ScanReport {
    pub files: u64,
    /// Only what no earlier scan had read.
    pub bytes_read: u64,
    pub milliseconds: u64,
    /// Broken links, pipes, and files or folders that could not be read.
    pub skipped_files: u64,
    pub broken_lines: u64,
    /// Last lines that are cut short. They count once their writer finishes them.
    pub unfinished_lines: u64,
}

impl ScanReport {
    /// `12 files read in 3 ms; skipped 1 broken line`.
    pub fn words(&self) -> String {
        let counted = |count: u64, thing: &str| format!("{count} {thing}{}", if count == 1 { "" } else { "s" });
        let skipped = [
            (self.skipped_files, "unreadable file"),
            (self.broken_lines, "broken line"),
            (self.unfinished_lines, "unfinished line"),
        ];
        let skipped: Vec<_> =
            skipped.iter().filter(|(count, _)| *count > 0).map(|(count, thing)| counted(*count, thing)).collect();
        let lead = if skipped.is_empty() { "" } else { "; skipped " };
        format!("{} read in {} ms{lead}{}", counted(self.files, "file"), self.milliseconds, skipped.join(", "))
    }
}

/// Which responses to add up.
#[derive(Clone, Copy)]
pub struct Period {
    /// An index into the accounts that were scanned; `None` for all of them.
    pub account: Option<usize>,
    pub since: Millis,
}
