//! Where andon's and Claude Code's files are. Every hook comes through here, so it reads next to nothing.

use super::{machine, os};
use std::{
    env, io,
    path::{self, PathBuf},
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Paths {
    /// What the user writes: `config.toml` and `projects.json`.
    pub config_dir: PathBuf,
    /// What andon writes on this machine: the journal, the log and the socket.
    pub state_dir: PathBuf,
    pub claude_dir: PathBuf,
}

impl Paths {
    /// From here on, root makes its files for the user whose home this is. Call it before starting a thread.
    pub fn from_env() -> io::Result<Self> {
        let (config_dir, state_dir) = match named_dir("ANDON_HOME")? {
            // The config is watched, so the journal's writes are kept out of its directory.
            Some(root) => (root.clone(), root.join("state")),
            None => (os::files::CONFIG_HOME.find()?.join("andon"), os::files::STATE_HOME.find()?.join("andon")),
        };
        let claude_dir = named_dir("CLAUDE_CONFIG_DIR")?.map_or_else(usual_claude_dir, Ok)?;
        os::owner::create_files_for_owner_of(&state_dir);
        Ok(Self { config_dir, state_dir: machine::state_dir(state_dir), claude_dir })
    }

    /// For what goes with the agents' settings, which all machines that mount this home share.
    pub fn shared_state_dir(&self) -> &path::Path {
        let others = self.state_dir.parent().filter(|parent| parent.ends_with(machine::OTHERS));
        others.and_then(path::Path::parent).unwrap_or(&self.state_dir)
    }

    pub fn config_file(&self) -> PathBuf {
        self.config_dir.join("config.toml")
    }

    pub fn projects_file(&self) -> PathBuf {
        self.config_dir.join("projects.json")
    }

    /// The installed Claude Code client.
    pub fn claude_program(&self) -> Option<PathBuf> {
        let names =
            || os::files::PROGRAM_EXTENSIONS.iter().map(|extension| PathBuf::from("claude").with_extension(extension));
        // The client's own installers use these two, and a shell may know the second only by an alias.
        let usual = home().map(|home| home.join(".local/bin")).into_iter().chain([self.claude_dir.join("local")]);
        (search_path().into_iter().chain(usual))
            .flat_map(|directory| names().map(move |name| directory.join(name)))
            .find(|program| program.is_file())
    }

    pub fn create_state_dir(&self) -> io::Result<()> {
        os::files::create_private_dir(&self.state_dir)
    }
}

/// The file whose lock makes a process the daemon. It is alone in its folder, so that watching it sees no other writes.
pub fn lock_file(state_dir: &path::Path) -> PathBuf {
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

pub fn usual_claude_dir() -> io::Result<PathBuf> {
    Ok(home()?.join(".claude"))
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
pub fn fingerprint(directory: &path::Path) -> String {
    const FNV_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const FNV_PRIME: u64 = 0x0100_0000_01b3;
    let tidy = os::files::one_spelling(directory);
    format!("{:016x}", tidy.bytes().fold(FNV_BASIS, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME)))
}
