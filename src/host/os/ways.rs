//! Tells when one of the folders and links on the way to a path is itself moved, deleted or replaced. What happens
//! inside those folders wakes nobody. Only Linux can do this.

pub use system::Ways;

#[cfg(target_os = "linux")]
mod system {
    use rustix::{
        fs::inotify::{self, CreateFlags, ReadFlags, Reader, WatchFlags},
        io::Errno,
    };
    use std::{collections::BTreeSet, mem::MaybeUninit, os::fd::OwnedFd, path::PathBuf};
    use tokio::io::{Interest, unix::AsyncFd};

    #[derive(Default)]
    pub struct Ways {
        inotify: Option<AsyncFd<OwnedFd>>,
        watches: BTreeSet<i32>,
    }

    impl Ways {
        /// Replaces what is watched. False if the system won't tell of changes, so that the caller must look.
        pub fn watch(&mut self, steps: BTreeSet<&PathBuf>) -> bool {
            let open = || {
                let inotify = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok()?;
                // SAFETY: An `OwnedFd` stays open, and the same descriptor, until the `AsyncFd` drops it.
                unsafe { AsyncFd::register_with_interest(inotify, Interest::READABLE) }.ok()
            };
            self.inotify = self.inotify.take().or_else(open);
            let Some(inotify) = &self.inotify else { return false };
            let flags = WatchFlags::MOVE_SELF | WatchFlags::DELETE_SELF | WatchFlags::DONT_FOLLOW;
            let added: Vec<_> = steps.into_iter().map(|step| inotify::add_watch(inotify, step, flags)).collect();
            let before = std::mem::replace(&mut self.watches, added.iter().flatten().copied().collect());
            for &watch in before.difference(&self.watches) {
                inotify::remove_watch(inotify, watch).ok();
            }
            // A folder that we may not read, as `/home` can be, is not one that its users move.
            added.iter().all(|added| matches!(added, Ok(_) | Err(Errno::ACCESS)))
        }

        /// Safe to cancel.
        pub async fn changed(&self) {
            while let Some(inotify) = &self.inotify
                && let Ok(mut ready) = inotify.readable().await
            {
                let mut buffer = [MaybeUninit::uninit(); 1024];
                let (mut events, mut changed) = (Reader::new(inotify, &mut buffer), false);
                while let Ok(event) = events.next() {
                    changed |= event.events() != ReadFlags::IGNORED;
                }
                ready.clear_ready();
                if changed {
                    return;
                }
            }
            std::future::pending().await
        }
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::{collections::BTreeSet, path::PathBuf};

    #[derive(Default)]
    pub struct Ways {}

    impl Ways {
        pub fn watch(&mut self, _steps: BTreeSet<&PathBuf>) -> bool {
            false
        }

        pub async fn changed(&self) {
            std::future::pending().await
        }
    }
}
