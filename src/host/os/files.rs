//! Files that only their owner can read.
//!
//! On Windows they inherit that from the user's profile folders, so there is no mode to set.

use std::{
    fs::{self, File},
    io,
    path::Path,
};
#[cfg(unix)]
use std::{
    os::unix::fs::{DirBuilderExt, OpenOptionsExt, PermissionsExt},
    sync::OnceLock,
};

/// What a program's file name may end in. npm installs its commands as batch files on Windows.
pub const PROGRAM_EXTENSIONS: &[&str] = if cfg!(windows) { &["exe", "cmd"] } else { &[""] };

/// The mask that andon was started with, which the user's own commands get back.
#[cfg(unix)]
pub(super) static USERS_UMASK: OnceLock<rustix::fs::Mode> = OnceLock::new();

/// Makes private every file that this process creates from now on, SQLite's among them.
pub fn restrict_new_files() {
    #[cfg(unix)]
    USERS_UMASK.get_or_init(|| rustix::process::umask(rustix::fs::Mode::from_raw_mode(0o077)));
}

/// Creates the directory and its parents. If it is already there, closes it to other users.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    super::owner::check_may_create(path)?;
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    builder.mode(0o700);
    builder.recursive(true).create(path)?;
    #[cfg(unix)]
    if fs::metadata(path)?.permissions().mode() & 0o077 != 0 {
        fs::set_permissions(path, fs::Permissions::from_mode(0o700))?;
    }
    Ok(())
}

/// Creates the directory only if its parent is there.
pub fn create_private_subdir(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return fs::DirBuilder::new().mode(0o700).create(path);
    #[cfg(windows)]
    return fs::create_dir(path);
}

/// Makes a symbolic link. Windows keeps that for administrators, so there it fails.
#[cfg_attr(windows, expect(unused_variables))]
pub fn link(target: &Path, link: &Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(windows)]
    return Err(io::ErrorKind::Unsupported.into());
}

/// Fails if the path exists.
pub fn create_private_file(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    options.mode(0o600);
    options.read(true).write(true).create_new(true).open(path)
}

/// Says whether there was a file to remove.
pub fn remove_if_present(path: &Path) -> io::Result<bool> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(false),
        removed => removed.map(|()| true),
    }
}

/// Gives a file the mode and, where we may, the owner of the one that it will replace.
pub fn copy_access(original: &fs::Metadata, replacement: &File) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(replacement, Some(original.uid()), Some(original.gid())).ok();
    }
    replacement.set_permissions(original.permissions())
}

/// Tells a file that is open from a later one of the same name. Windows keeps a directory with open files in its place,
/// so there all are alike.
#[derive(PartialEq, Eq)]
pub struct Identity(#[cfg(unix)] (u64, u64));

#[cfg(unix)]
pub fn identity(file: &fs::Metadata) -> Identity {
    use std::os::unix::fs::MetadataExt;
    Identity((file.dev(), file.ino()))
}

#[cfg(windows)]
pub fn identity(_: &fs::Metadata) -> Identity {
    Identity()
}

/// A file's length, which file it is, and when it last changed, in the system's own unit. Copying a file's times to
/// another does not carry that last one over.
#[cfg(unix)]
pub fn version(_path: &Path, file: &fs::Metadata) -> io::Result<(u64, u64, i64)> {
    use std::os::unix::fs::MetadataExt;
    Ok((file.len(), file.ino(), file.ctime().wrapping_mul(1_000_000_000).wrapping_add(file.ctime_nsec())))
}

/// The file is opened, for no access, since its directory names no id and lags behind a writer that has it open.
#[cfg(windows)]
pub fn version(path: &Path, _: &fs::Metadata) -> io::Result<(u64, u64, i64)> {
    use super::windows::check;
    use std::os::windows::{fs::OpenOptionsExt, io::AsRawHandle};
    use windows_sys::Win32::Storage::FileSystem::{
        BY_HANDLE_FILE_INFORMATION, FILE_BASIC_INFO, FileBasicInfo, GetFileInformationByHandle,
        GetFileInformationByHandleEx,
    };
    let file = File::options().access_mode(0).open(path)?;
    let (mut about, mut times) = (BY_HANDLE_FILE_INFORMATION::default(), FILE_BASIC_INFO::default());
    let (handle, size) = (file.as_raw_handle(), size_of_val(&times) as u32);
    // SAFETY: The handle is open, and each call is given the structure that it fills.
    unsafe {
        check(GetFileInformationByHandle(handle, &raw mut about))?;
        check(GetFileInformationByHandleEx(handle, FileBasicInfo, (&raw mut times).cast(), size))?;
    }
    let join = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    // FAT keeps no time of change.
    let changed = times.ChangeTime.max(times.LastWriteTime);
    Ok((join(about.nFileSizeHigh, about.nFileSizeLow), join(about.nFileIndexHigh, about.nFileIndexLow), changed))
}
