//! The SSH agents that the user's shells have, for links from a daemon that was started without them.
//!
//! An agent that a shell starts is known only to that shell's children, and its socket moves at each login. So each
//! hook and command leaves a link to its own in the state directory. Windows has one agent, at a fixed address.

use super::{
    os::{dirs, files},
    paths::Paths,
};
use std::{cmp::Reverse, env, fs, io::ErrorKind, path::PathBuf};

pub const VARIABLE: &str = "SSH_AUTH_SOCK";

/// Each that lacks the key costs a failed login, and a host may ban an address for a handful of those.
const MOST_TRIED: usize = 3;

pub fn own() -> Option<PathBuf> {
    env::var_os(VARIABLE).map(PathBuf::from).filter(|socket| socket.is_absolute())
}

/// Notes this process's agent. That takes one system call if it is known already. It makes no state directory.
pub fn note(paths: &Paths) {
    let Some(socket) = own() else { return };
    let name = folder(paths).join(dirs::fingerprint(&socket));
    let make = || files::link(&socket, &name);
    // Our own stays even if its agent has ended, as in an old tmux, or each hook there would make and remove it.
    let has_ended = |link: &PathBuf| *link != name && !link.exists();
    match make().map_err(|error| error.kind()) {
        Ok(()) => links(paths).filter(has_ended).for_each(|ended| drop(fs::remove_file(ended))),
        Err(ErrorKind::NotFound) => drop(files::create_private_subdir(&folder(paths)).and_then(|()| make())),
        Err(_) => {}
    }
}

/// The sockets of those that are still there, the latest to be noted first.
pub fn noted(paths: &Paths) -> Vec<PathBuf> {
    let dated = |link: PathBuf| Some((link.symlink_metadata().ok()?.modified().ok()?, link.read_link().ok()?));
    let mut sockets: Vec<_> = links(paths).filter(|link| link.exists()).filter_map(dated).collect();
    sockets.sort_by_key(|(noted_at, _)| Reverse(*noted_at));
    sockets.into_iter().map(|(_, socket)| socket).take(MOST_TRIED).collect()
}

fn folder(paths: &Paths) -> PathBuf {
    paths.state_dir.join("ssh-agents")
}

fn links(paths: &Paths) -> impl Iterator<Item = PathBuf> {
    fs::read_dir(folder(paths)).into_iter().flatten().flatten().map(|entry| entry.path())
}
