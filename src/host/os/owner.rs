//! Whose files andon makes when it runs in another user's home: under `sudo`, or as root in a container.

use std::{io, path::Path, process::Command};
#[cfg(unix)]
use {
    rustix::process::geteuid,
    std::{
        fs,
        os::unix::{fs::MetadataExt, process::CommandExt},
        sync::OnceLock,
    },
};

/// The user and group that we make files for while we remain root.
#[cfg(unix)]
static OWNER: OnceLock<(u32, u32)> = OnceLock::new();

/// If we are root and `directory` is another user's, or would be made in one of theirs, every file that this thread and
/// its later ones create is theirs too. On Linux root keeps its rights, which a container's client needs.
#[cfg(unix)]
pub fn create_files_for_owner_of(directory: &Path) {
    let owner = geteuid().is_root().then(|| nearest_existing(directory)).flatten();
    let Some(owner) = owner.filter(|owner| owner.uid() != 0) else { return };
    #[cfg(target_os = "linux")]
    if let Ok(rights) = rustix::thread::capabilities(None) {
        // SAFETY: The calls take plain numbers.
        let user = unsafe {
            libc::setfsgid(owner.gid());
            libc::setfsuid(owner.uid());
            // Only a second call tells whether the first has worked.
            libc::setfsuid(owner.uid())
        };
        if user.cast_unsigned() == owner.uid() {
            OWNER.get_or_init(|| (owner.uid(), owner.gid()));
        }
        // The change switches off root's rights over files. Without them we still have the owner's.
        rustix::thread::set_capabilities(None, rights).ok();
    }
    #[cfg(target_os = "macos")]
    // SAFETY: The calls take plain numbers, and a list of the length given.
    unsafe {
        libc::setgroups(1, &owner.gid());
        libc::setgid(owner.gid());
        libc::setuid(owner.uid());
    }
}

/// What a user's config names must not get root's rights, or leave root's files in their home.
#[cfg(unix)]
pub fn run_as_owner(command: &mut Command) {
    if let Some(&(user, group)) = OWNER.get() {
        command.uid(user).gid(group);
    }
}

/// Explains a refusal that comes of `socket` being root's. One that no daemon holds is merely stale, and can be replaced.
#[cfg(unix)]
pub fn explain(error: io::Error, socket: &Path, state_dir: &Path) -> io::Error {
    let is_roots = || nearest_existing(socket).is_some_and(|found| found.uid() == 0);
    if error.kind() != io::ErrorKind::PermissionDenied || geteuid().is_root() || !is_roots() {
        return error;
    }
    if fs::File::open(super::dirs::lock_file(state_dir)).is_ok_and(|lock| lock.try_lock_shared().is_ok()) {
        return io::ErrorKind::ConnectionRefused.into();
    }
    let remedy = format!("root owns files in {}; `sudo chown -R $USER` on it gives them back", state_dir.display());
    io::Error::new(error.kind(), remedy)
}

/// Fails if `directory` would be ours in the home of another user, who could then neither use nor remove it.
#[cfg(unix)]
pub fn check_may_create(directory: &Path) -> io::Result<()> {
    let user = geteuid().as_raw();
    let is_anothers = || nearest_existing(directory).is_some_and(|found| ![0, user].contains(&found.uid()));
    if user != 0 && is_anothers() && super::dirs::home().is_ok_and(|home| directory.starts_with(home)) {
        let advice = "it is in another user's home; set HOME or ANDON_HOME to a directory of your own";
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, advice));
    }
    Ok(())
}

/// Whether `peer` is our own user, or the two of us are root and the owner of `directory`.
#[cfg(unix)]
pub fn shares_with(peer: u32, directory: &Path) -> bool {
    let user = geteuid().as_raw();
    peer == user || (peer.min(user) == 0 && fs::metadata(directory).is_ok_and(|found| found.uid() == peer.max(user)))
}

#[cfg(unix)]
fn nearest_existing(path: &Path) -> Option<fs::Metadata> {
    path.ancestors().find_map(|ancestor| fs::metadata(ancestor).ok())
}

/// On Windows a new file takes its access from its folder, whoever makes it.
#[cfg(windows)]
pub fn create_files_for_owner_of(_directory: &Path) {}

#[cfg(windows)]
pub fn run_as_owner(_command: &mut Command) {}

#[cfg(windows)]
pub fn check_may_create(_directory: &Path) -> io::Result<()> {
    Ok(())
}
