//! The copy of andon that set-up keeps for the hooks and the daemon.

use super::{
    os::{self, draft::Draft},
    paths::Paths,
};
use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

/// Whether they always run the copy, so that the installed file can be replaced in any way. Windows won't overwrite a
/// program that is running, and macOS kills at each start one that has been overwritten in place.
pub const IS_ALWAYS_USED: bool = !cfg!(target_os = "linux");

pub fn path(paths: &Paths) -> PathBuf {
    paths.shared_state_dir().join("bin").join(file_name())
}

pub fn file_name() -> PathBuf {
    Path::new("andon").with_extension(env::consts::EXE_EXTENSION)
}

/// Hooks that start meanwhile run either the old copy or the new one. It gets the date of `source`.
pub fn renew(copy: &Path, source: &Path) -> io::Result<()> {
    copy.parent().map(os::files::create_private_dir).transpose()?;
    let (draft, original) = (Draft::of(copy, fs::read(source)?)?, fs::metadata(source)?);
    draft.file().set_modified(original.modified()?)?;
    draft.file().set_permissions(original.permissions())?;
    draft.replace_program()
}

/// What to start the daemon from in place of `own`, which is this program: the copy, if there is one and it is no later
/// build. It is renewed first, so that installing a new andon upgrades the hooks as well.
pub fn standing_in_for(own: PathBuf, copy: PathBuf) -> PathBuf {
    let stamp = |file: &Path| fs::metadata(file).and_then(|file| Ok((file.modified()?, file.len()))).ok();
    match stamp(&own).zip(stamp(&copy)) {
        Some((ours, its)) if ours == its || (ours.0 >= its.0 && renew(&copy, &own).is_ok()) => copy,
        _ => own,
    }
}
