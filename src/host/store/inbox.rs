//! Where a hook leaves an event that the daemon did not confirm. One small file each needs no
//! lock, so neither a locked or corrupt journal nor a hung daemon can lose one.

use super::{
    overflow,
    set_aside::{Kind, SetAside},
};
use crate::{
    base::time::Millis,
    host::{
        clock,
        os::{self, draft::Draft},
        paths::Paths,
    },
    model::input::Input,
};
use serde::{Deserialize, Serialize};
use std::{
    fs, io,
    path::{Path, PathBuf},
    time::{Duration, SystemTime, UNIX_EPOCH},
};

/// Hours of work with a daemon that can't start. Past it some of the oldest events make room.
const MOST_WAITING: usize = 10_000;

/// An event that was set aside longer ago than this is not taken back, as it would undo the events since.
const LONGEST_HANDOVER: Duration = Duration::from_mins(1);

/// How a file's name ends, after its stamp.
const SUFFIX: &str = ".json";

/// The same, for an event that is meant for the next daemon. Releases before 0.2 don't see such a file. They would take
/// the event just as they are replaced, and leave without firing its alerts.
const SUFFIX_FOR_NEXT: &str = ".next.json";

/// When and by whom an event was first seen. It names the event, and sorts by time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Stamp(pub i64);

impl Stamp {
    /// Microseconds, then enough of the pid to part two hooks that start in the same one.
    const PID_BITS: u32 = 10;

    pub fn now() -> Self {
        let micros = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_micros() as i64;
        Self(micros << Self::PID_BITS | i64::from(std::process::id() % (1 << Self::PID_BITS)))
    }

    fn named(file_name: &str) -> Option<Self> {
        file_name.strip_suffix(SUFFIX_FOR_NEXT).or(file_name.strip_suffix(SUFFIX))?.parse().ok().map(Self)
    }

    pub fn at(self) -> Millis {
        Millis((self.0 >> Self::PID_BITS) / 1000)
    }
}

pub struct Inbox(PathBuf);

impl Inbox {
    pub fn of(paths: &Paths) -> Self {
        Self(paths.state_dir.join("inbox"))
    }

    pub fn leave(&self, stamp: Stamp, input: &Input) -> io::Result<()> {
        self.write(stamp, SUFFIX, input)
    }

    /// For a daemon that is about to start, perhaps in an older one's place.
    pub fn leave_for_next(&self, stamp: Stamp, input: &Input) -> io::Result<()> {
        self.write(stamp, SUFFIX_FOR_NEXT, input)
    }

    /// Whether an inbox with so many events may have given some up.
    pub fn may_have_overflowed(waiting: usize) -> bool {
        waiting > MOST_WAITING - overflow::GIVEN_UP
    }

    fn write(&self, stamp: Stamp, suffix: &str, input: &Input) -> io::Result<()> {
        os::files::create_private_dir(&self.0)?;
        Draft::of(&self.0.join(format!("{}{suffix}", stamp.0)), serde_json::to_vec(input)?)?.replace()?;
        let waiting = self.waiting();
        if waiting.len() > MOST_WAITING {
            overflow::least_needed(&waiting, |stamp| self.read(stamp)).into_iter().for_each(|stamp| self.remove(stamp));
        }
        Ok(())
    }

    /// Oldest first.
    pub fn waiting(&self) -> Vec<Stamp> {
        let stamp = |entry: io::Result<fs::DirEntry>| Stamp::named(entry.ok()?.file_name().to_str()?);
        let mut stamps: Vec<_> = fs::read_dir(&self.0).into_iter().flatten().filter_map(stamp).collect();
        stamps.sort_unstable();
        stamps
    }

    pub fn read(&self, stamp: Stamp) -> Option<Input> {
        read(&self.path(stamp))
    }

    /// For an event that [`Self::read`] could make nothing of. Says whether it has left the inbox.
    pub fn set_aside(&self, stamp: Stamp, set_aside: &SetAside) -> bool {
        set_aside.take(Kind::Inbox, &self.path(stamp), &format!("{}.json", stamp.0)).is_ok()
    }

    /// Takes back what the daemon before this one could not read and this one can: a newer hook's, during an upgrade.
    pub fn take_back(&self, set_aside: &SetAside) {
        for (file, name) in set_aside.files(Kind::Inbox) {
            let recent = Stamp::named(&name).filter(|stamp| clock::now().since(stamp.at()) < LONGEST_HANDOVER);
            if let Some(stamp) = recent.filter(|_| read(&file).is_some()) {
                os::files::create_private_dir(&self.0).and_then(|()| fs::rename(file, self.path(stamp))).ok();
            }
        }
    }

    pub fn remove(&self, stamp: Stamp) {
        // A file that stays is recognised by its stamp the next time.
        fs::remove_file(self.path(stamp)).ok();
    }

    fn path(&self, stamp: Stamp) -> PathBuf {
        let [usual, for_next] = [SUFFIX, SUFFIX_FOR_NEXT].map(|suffix| self.0.join(format!("{}{suffix}", stamp.0)));
        if for_next.exists() { for_next } else { usual }
    }
}

fn read(file: &Path) -> Option<Input> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}
