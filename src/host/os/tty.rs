//! The terminal device of another process.

use super::process::search;
use std::{fs::File, io, path::PathBuf};

/// Such as `/dev/pts/3`. `None` if the process has no terminal, and on Windows.
pub fn name(pid: u32) -> Option<String> {
    let path = path(pid)?;
    Some(std::fs::read_link(&path).unwrap_or(path).to_str()?.into())
}

/// Opens it for writing, which then never blocks.
pub fn open(pid: u32) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOCTTY | libc::O_NONBLOCK);
    options.write(true).open(path(pid).ok_or_else(|| io::Error::other("it has no terminal"))?)
}

/// A container numbers its terminals afresh, so on Linux the way to one is through the process's own descriptors.
#[cfg(target_os = "linux")]
fn path(pid: u32) -> Option<PathBuf> {
    use std::{fs, os::unix::fs::MetadataExt};
    let device = search::terminal(pid)?;
    let descriptors = (0..3).map(|number| PathBuf::from(format!("/proc/{pid}/fd/{number}")));
    let mut devices = descriptors.filter(|path| fs::read_link(path).is_ok_and(|file| file.starts_with("/dev")));
    devices.find(|path| fs::metadata(path).is_ok_and(|file| file.rdev() == device))
}

#[cfg(not(target_os = "linux"))]
fn path(pid: u32) -> Option<PathBuf> {
    let minor = search::terminal(pid).filter(|_| cfg!(target_os = "macos"))? & 0xff_ffff;
    Some(format!("/dev/ttys{minor:03}").into())
}
