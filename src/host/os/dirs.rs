//! The directories that the environment names, and names derived from a directory.

use std::{
    env, io,
    path::{self, Path, PathBuf},
};

/// The file whose lock makes a process the daemon. It is alone in its folder, so that watching it sees no other writes.
pub fn lock_file(state_dir: &Path) -> PathBuf {
    state_dir.join("lock").join("daemon")
}

/// A directory that all programs share, such as `~/.config`.
pub struct BaseDir {
    pub variable: &'static str,
    pub under_home: &'static str,
}

impl BaseDir {
    /// An empty or relative value counts as unset, as the XDG specification says.
    pub fn find(&self) -> io::Result<PathBuf> {
        match env::var_os(self.variable).map(PathBuf::from) {
            Some(dir) if dir.is_absolute() => Ok(dir),
            _ => Ok(home()?.join(self.under_home)),
        }
    }
}

pub fn home() -> io::Result<PathBuf> {
    env::home_dir()
        .filter(|home| home.is_absolute())
        .ok_or_else(|| io::Error::new(io::ErrorKind::NotFound, "there is no home directory; set HOME"))
}

/// `path`, with a leading `~` as the home directory.
pub fn expand_home(path: &Path) -> PathBuf {
    match (path.strip_prefix("~"), home()) {
        (Ok(rest), Ok(home)) => home.join(rest),
        _ => path.into(),
    }
}

/// The directory that a variable names, made absolute so that it means the same to the daemon.
pub fn named_dir(variable: &str) -> io::Result<Option<PathBuf>> {
    env::var_os(variable).filter(|value| !value.is_empty()).map(path::absolute).transpose()
}

/// The absolute directories in `PATH`.
pub fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).filter(|directory| directory.is_absolute()).collect()
}

/// A short name for a directory that every version of andon works out alike, which std's hasher doesn't promise.
pub fn fingerprint(directory: &Path) -> String {
    const FNV_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const FNV_PRIME: u64 = 0x0100_0000_01b3;
    let tidy = super::files::one_spelling(directory);
    format!("{:016x}", tidy.bytes().fold(FNV_BASIS, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME)))
}
