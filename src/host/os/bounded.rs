//! File work that may never end, as on a network mount that has stopped answering.
//!
//! The work runs on a thread that the caller can leave behind. Only one thread at a time is let into a *place*: a whole
//! network mount, or elsewhere a single path. So a dead mount keeps one thread however many projects are on it, and
//! once that thread is overdue, the others are turned away at once.

use super::mounts::{self, Mount};
use std::{
    collections::BTreeMap,
    fs,
    io::{self, ErrorKind},
    path::{Component, Path, PathBuf},
    sync::{
        Arc, Condvar, LazyLock, Mutex, OnceLock, PoisonError,
        mpsc::{self, SendError},
    },
    thread,
    time::{Duration, Instant},
};

/// A timeout that suits a command which a person is waiting for.
pub const TIMEOUT: Duration = Duration::from_secs(1);

/// A place that has kept a thread for this long is taken to be dead, until that thread comes back.
const OVERDUE: Duration = Duration::from_millis(500);

/// How long one piece of work runs alone before the next is started beside it.
const HEAD_START: Duration = Duration::from_millis(10);

/// Past this many threads at once, work is not started.
const MOST_THREADS: usize = 256;

/// More links than this on one path are a loop.
const MOST_LINKS: usize = 40;

/// Each thread holds a clone, which counts them.
static THREADS: LazyLock<Arc<()>> = LazyLock::new(Arc::default);

/// The places that have a thread in them, and since when.
static OCCUPIED: Mutex<BTreeMap<PathBuf, Instant>> = Mutex::new(BTreeMap::new());
static VACATED: Condvar = Condvar::new();

static FORBIDDEN: OnceLock<Vec<PathBuf>> = OnceLock::new();

/// From now on, work on a path that leads into one of `folders` fails without touching it.
pub fn keep_out_of(folders: Vec<PathBuf>) {
    FORBIDDEN.get_or_init(|| folders);
}

/// Does `work` on `path`, or fails with [`ErrorKind::TimedOut`]. For several paths, see [`each`].
pub fn within<T: Send + 'static>(
    timeout: Duration,
    path: &Path,
    work: impl FnOnce(&Path) -> T + Send + 'static,
) -> io::Result<T> {
    let path = path.to_owned();
    each(timeout, [move |files: &Files| files.touch(&path, work)], drop).pop().unwrap_or_else(|| Err(no_answer()))
}

/// Does all of `works`, and returns the results that come within `timeout` of the last one's start, in no set order.
/// A result that comes later is given to `late`, on another thread.
pub fn each<T: Send + 'static>(
    timeout: Duration,
    works: impl IntoIterator<Item = impl FnOnce(&Files) -> T + Send + 'static>,
    late: impl FnOnce(T) + Clone + Send + 'static,
) -> Vec<T> {
    let mut works = works.into_iter().peekable();
    if works.peek().is_none() {
        return Vec::new();
    }
    // With no buffer, a result is either received or handed back to its thread.
    let (sender, receiver) = mpsc::sync_channel(0);
    let (mut results, mounts) = (Vec::new(), Arc::new(OnceLock::new()));
    for work in works.take_while(|_| Arc::strong_count(&THREADS) <= MOST_THREADS) {
        let (counted, sender, late, files) = (THREADS.clone(), sender.clone(), late.clone(), Files(mounts.clone()));
        let started = thread::Builder::new().spawn(move || {
            let _counted = counted;
            if let Err(SendError(result)) = sender.send(work(&files)) {
                late(result);
            }
        });
        results.extend(started.ok().and_then(|_| receiver.recv_timeout(HEAD_START).ok()));
        results.extend(receiver.try_iter());
    }
    drop(sender);
    let deadline = Instant::now() + timeout;
    while let Ok(result) = receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        results.push(result);
    }
    results
}

/// How work that was given to [`each`] reaches files.
pub struct Files(Arc<OnceLock<Vec<Mount>>>);

impl Files {
    /// Does `work` on `path`, unless the way there is through a dead or forbidden place. `work` must keep to that path.
    pub fn touch<T>(&self, path: &Path, work: impl FnOnce(&Path) -> T) -> io::Result<T> {
        let mounts = self.0.get_or_init(mounts::networked);
        let mut stay: Option<Stay> = None;
        follow_links(path, |step| {
            if FORBIDDEN.get().is_some_and(|folders| is_in_any(step, folders)) {
                return Err(io::Error::new(ErrorKind::PermissionDenied, "the system would ask the user first"));
            }
            let mount = mounts.iter().filter(|mount| step.starts_with(&mount.path)).max_by_key(|mount| &mount.path);
            let place = mount.map_or(step, |mount| mount.id.as_ref());
            if stay.as_ref().is_none_or(|stay| stay.0 != place) {
                stay = None;
                stay = Some(Stay::begin(place)?);
                mount.inspect(|mount| mount.wait_for_answer(path));
            }
            Ok(())
        })?;
        Ok(work(path))
    }
}

/// Whether `path` is in one of `folders`, in any case of letters, as macOS compares names.
pub fn is_in_any(path: &Path, folders: &[PathBuf]) -> bool {
    let lower = |path: &Path| PathBuf::from(path.as_os_str().to_ascii_lowercase());
    folders.iter().any(|folder| lower(path).starts_with(lower(folder)))
}

/// Walks `path` as the system would, and calls `before` with each name on the way before touching it. A name is given
/// as an absolute path with no link above it. Returns where the path leads, whether or not anything is there.
pub fn follow_links(path: &Path, mut before: impl FnMut(&Path) -> io::Result<()>) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    'path: for _ in 0..MOST_LINKS {
        let (mut reached, mut parts) = (PathBuf::new(), path.components());
        while let Some(part) = parts.next() {
            match part {
                Component::ParentDir => drop(reached.pop()),
                Component::Normal(name) => {
                    let step = reached.join(name);
                    before(&step)?;
                    if let Ok(target) = fs::read_link(&step) {
                        path = reached.join(target).join(parts.as_path());
                        continue 'path;
                    }
                    reached = step;
                }
                _ => reached.push(part),
            }
        }
        return Ok(reached);
    }
    Err(io::Error::other("its links form a loop"))
}

/// A thread's time in a place.
struct Stay(PathBuf);

impl Stay {
    fn begin(place: &Path) -> io::Result<Self> {
        let mut occupied = OCCUPIED.lock().unwrap_or_else(PoisonError::into_inner);
        while let Some(since) = occupied.get(place) {
            let left = OVERDUE.checked_sub(since.elapsed()).ok_or_else(no_answer)?;
            occupied = VACATED.wait_timeout(occupied, left).unwrap_or_else(PoisonError::into_inner).0;
        }
        occupied.insert(place.into(), Instant::now());
        Ok(Self(place.into()))
    }
}

impl Drop for Stay {
    fn drop(&mut self) {
        OCCUPIED.lock().unwrap_or_else(PoisonError::into_inner).remove(&self.0);
        VACATED.notify_all();
    }
}

fn no_answer() -> io::Error {
    io::Error::new(ErrorKind::TimedOut, "its file system does not answer")
}
