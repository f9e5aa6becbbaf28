//! The channel as a Unix socket.

use super::Peer;
use crate::host::os::{files, owner};
use rustix::net::{AddressFamily, SocketAddrUnix, SocketType};
use std::{
    fs,
    io::{self, Read, Write},
    os::unix::{fs::PermissionsExt, net::UnixStream},
    path::{Path, PathBuf},
    time::Duration,
};

const SOCKET: &str = "daemon.sock";

/// A socket's address holds 104 bytes on macOS and 108 on Linux, with the final NUL.
const LONGEST_ADDRESS: usize = 103;

pub type Stream = tokio::net::UnixStream;

#[derive(Debug)]
pub struct Connection {
    socket: UnixStream,
    sees_daemon: bool,
}

/// Fails with `NotFound` or `ConnectionRefused` when no daemon is listening.
pub fn connect(state_dir: &Path, timeout: Duration) -> io::Result<Connection> {
    let mut connection = Connection { socket: new_socket()?, sees_daemon: true };
    // Linux applies the write timeout to a connect that waits on a full backlog. macOS refuses at once.
    connection.set_timeout(Some(timeout))?;
    with_address(state_dir, |path| Ok(rustix::net::connect(&connection.socket, &SocketAddrUnix::new(path)?)?))
        .map_err(|error| owner::explain(name_timeout(error), &state_dir.join(SOCKET), state_dir))?;
    let (user, is_visible) = credentials(&connection.socket)?;
    if !owner::shares_with(user, state_dir) {
        return Err(super::foreign_daemon());
    }
    Ok(Connection { sees_daemon: is_visible, ..connection })
}

/// Who is calling on a stream that a [`Listener`] accepted.
pub fn peer(stream: &Stream) -> io::Result<Peer> {
    let ((user, is_visible), own) = (credentials(stream)?, rustix::process::geteuid().as_raw());
    Ok(Peer { is_visible, is_owner: own == 0 && user != 0, is_guest: own != 0 && user == 0 })
}

impl Connection {
    /// Whether the daemon is in our PID namespace, or in one inside it.
    pub fn sees_daemon(&self) -> bool {
        self.sees_daemon
    }

    /// Bounds each later read and write. `None` waits for ever.
    pub fn set_timeout(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        // To the system, zero would mean no timeout.
        let timeout = timeout.map(|timeout| timeout.max(Duration::from_micros(1)));
        match self.socket.set_read_timeout(timeout).and_then(|()| self.socket.set_write_timeout(timeout)) {
            // macOS refuses every option once the other end has closed, after which nothing blocks.
            Err(error) if cfg!(target_os = "macos") && error.raw_os_error() == Some(libc::EINVAL) => Ok(()),
            set => set,
        }
    }
}

impl Read for Connection {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.socket.read(buffer).map_err(name_timeout)
    }
}

impl Write for Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.socket.write(bytes).map_err(name_timeout)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Whether the socket's file is missing, which a listener is not told.
pub fn is_deleted(state_dir: &Path) -> bool {
    matches!(state_dir.join(SOCKET).try_exists(), Ok(false))
}

#[derive(Debug)]
pub struct Listener {
    socket: tokio::net::UnixListener,
    state_dir: PathBuf,
}

impl Listener {
    /// Replaces a socket that an earlier daemon left, so the caller must hold the daemon's lock.
    pub fn bind(state_dir: &Path) -> io::Result<Self> {
        with_address(state_dir, |path| {
            files::remove_if_present(path)?;
            let listener = tokio::net::UnixListener::bind(path)?;
            fs::set_permissions(path, fs::Permissions::from_mode(0o600))?;
            Ok(Self { socket: listener, state_dir: state_dir.into() })
        })
    }

    /// Waits for the next caller that shares the state directory with us. Safe to cancel.
    pub async fn accept(&mut self) -> io::Result<Stream> {
        loop {
            let (stream, _) = self.socket.accept().await?;
            if credentials(&stream).is_ok_and(|(user, _)| owner::shares_with(user, &self.state_dir)) {
                return Ok(stream);
            }
        }
    }
}

/// A blocking socket reports a timeout as `WouldBlock`.
fn name_timeout(error: io::Error) -> io::Error {
    if error.kind() == io::ErrorKind::WouldBlock { io::ErrorKind::TimedOut.into() } else { error }
}

/// Calls `act` with a path to the socket that is short enough to be its address.
fn with_address<T>(state_dir: &Path, act: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let direct = state_dir.join(SOCKET);
    if direct.as_os_str().len() <= LONGEST_ADDRESS {
        return act(&direct);
    }
    if cfg!(target_os = "linux") {
        let directory = fs::File::open(state_dir)?;
        act(Path::new(&format!("/proc/self/fd/{}/{SOCKET}", std::os::fd::AsRawFd::as_raw_fd(&directory))))
    } else {
        let private = tempfile::tempdir_in("/tmp")?;
        let link = private.path().join("state");
        std::os::unix::fs::symlink(state_dir, &link)?;
        act(&link.join(SOCKET))
    }
}

#[cfg(target_os = "linux")]
fn new_socket() -> io::Result<UnixStream> {
    Ok(rustix::net::socket_with(AddressFamily::UNIX, SocketType::STREAM, rustix::net::SocketFlags::CLOEXEC, None)?
        .into())
}

#[cfg(target_os = "macos")]
fn new_socket() -> io::Result<UnixStream> {
    let socket = rustix::net::socket(AddressFamily::UNIX, SocketType::STREAM, None)?;
    rustix::io::fcntl_setfd(&socket, rustix::io::FdFlags::CLOEXEC)?;
    rustix::net::sockopt::set_socket_nosigpipe(&socket, true)?;
    Ok(socket.into())
}

/// The other end's user, and whether it has a pid in our namespace.
#[cfg(target_os = "linux")]
fn credentials(socket: &impl std::os::fd::AsRawFd) -> io::Result<(libc::uid_t, bool)> {
    // rustix's wrapper can't hold the pid 0 that a peer in another pid namespace has.
    let mut peer = libc::ucred { pid: 0, uid: libc::uid_t::MAX, gid: 0 };
    let mut size = size_of_val(&peer) as libc::socklen_t;
    // SAFETY: `peer` is writable for `size` bytes.
    let status = unsafe {
        libc::getsockopt(socket.as_raw_fd(), libc::SOL_SOCKET, libc::SO_PEERCRED, (&raw mut peer).cast(), &mut size)
    };
    if status == 0 { Ok((peer.uid, peer.pid != 0)) } else { Err(io::Error::last_os_error()) }
}

#[cfg(target_os = "macos")]
fn credentials(socket: &impl std::os::fd::AsRawFd) -> io::Result<(libc::uid_t, bool)> {
    let (mut user, mut group) = (libc::uid_t::MAX, 0);
    // SAFETY: Both pointers are to live integers.
    let status = unsafe { libc::getpeereid(socket.as_raw_fd(), &mut user, &mut group) };
    if status == 0 { Ok((user, true)) } else { Err(io::Error::last_os_error()) }
}
