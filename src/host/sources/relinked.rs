//! Remembers where an account's directory led before a link was pointed elsewhere, as account switchers do.
//!
//! A client from before may still write its self-report there, or may never do so again. So the old place is watched,
//! but a file in it counts only once it has been written anew.

use crate::model::monitor::Known;
use std::{collections::BTreeSet, path::PathBuf};

/// More than anyone switches between.
const MOST_PLACES: usize = 32;

/// Where the accounts have led, latest first.
#[derive(Default)]
pub struct Relinked(Vec<PathBuf>);

impl Relinked {
    /// The directories that none of `accounts` leads to now, but did, or that hold a self-report which is in use.
    pub fn former_places(&mut self, accounts: &[PathBuf], known: Known) -> BTreeSet<PathBuf> {
        let present: Vec<_> = accounts.iter().filter_map(|account| account.canonicalize().ok()).collect();
        self.0.retain(|place| !present.contains(place) && place.is_dir());
        self.0.truncate(MOST_PLACES);
        self.0.splice(..0, present.iter().cloned());
        let in_use = known.reports().map(|(_, file)| PathBuf::from(&file.account));
        let places = self.0.iter().cloned().chain(in_use);
        places.filter(|place| !present.contains(place) && !accounts.contains(place)).collect()
    }
}
