//! A path to this program that will still work after an upgrade, a `cargo clean` or a restart.

use crate::host::{
    os::dirs,
    paths::Paths,
    program_copy::{self, file_name},
};
use anyhow::{Context, Result};
use std::{
    env, fs,
    path::{self, Path, PathBuf},
};

pub struct Program {
    pub path: PathBuf,
    /// The running binary, when it has yet to be copied to `path`.
    pub source: Option<PathBuf>,
}

impl Program {
    pub fn find(paths: &Paths) -> Result<Self> {
        let running = env::current_exe().context("can't tell where this program is")?;
        // A package manager's link outlives the versioned folder that it points into.
        // A bare name was found on `PATH`, and is not looked for in the working directory, which may not answer.
        let invoked = env::args_os()
            .next()
            .filter(|name| Path::new(name).components().count() > 1)
            .and_then(|name| path::absolute(name).ok());
        let mut names = on_path().chain(invoked).chain([running.clone()]);
        let lasting = names.find(|name| name.ends_with(file_name()) && is_same_file(name, &running));
        let copy = program_copy::path(paths);
        Ok(match lasting.filter(|_| !program_copy::IS_ALWAYS_USED && !is_short_lived(&running)) {
            Some(path) => Self { path, source: None },
            None => Self { source: (fs::read(&copy).ok() != Some(fs::read(&running)?)).then_some(running), path: copy },
        })
    }

    /// The path as settings hold it.
    pub fn as_text(&self) -> Result<String> {
        let text = self.path.to_str().with_context(|| format!("{} is not a Unicode path", self.path.display()))?;
        Ok(dirs::with_forward_slashes(text))
    }

    pub fn copy_from(&self, source: &Path) -> Result<()> {
        program_copy::renew(&self.path, source)
            .with_context(|| format!("can't copy {} to {}", source.display(), self.path.display()))
    }
}

pub fn is_on_path() -> bool {
    on_path().any(|name| name.is_file())
}

fn on_path() -> impl Iterator<Item = PathBuf> {
    dirs::search_path().into_iter().map(|directory| directory.join(file_name()))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    fs::canonicalize(one).is_ok_and(|one| fs::canonicalize(other).is_ok_and(|other| one == other))
}

/// Whether the binary is in one of Cargo's build folders, the downloads or the temporary directory.
fn is_short_lived(binary: &Path) -> bool {
    let Ok(binary) = fs::canonicalize(binary) else { return true };
    let is_in = |directory: &Path| fs::canonicalize(directory).is_ok_and(|directory| binary.starts_with(directory));
    let home = dirs::home().unwrap_or_default();
    // Cargo leaves a note in `target`, and a binary is at most in `target/<triple>/<profile>`.
    binary.with_file_name("deps").is_dir()
        || binary.ancestors().skip(2).take(2).any(|folder| folder.join(".rustc_info.json").exists())
        || is_in(&home.join("Downloads"))
        || (is_in(&env::temp_dir()) && (!is_in(&home) || env::temp_dir().starts_with(&home)))
}
