//! Finds out what a project directory is: a git worktree or not.

use crate::{
    device::text::Text,
    host::text_file,
    model::{input::Input, names::Worktree},
};
use std::path::{Component, Path, PathBuf};

/// `.git`, `commondir` and `HEAD` each hold one line.
const LARGEST_FILE: u64 = 8 << 10;

pub fn located(root: &str) -> Input {
    Input::Located { root: root.into(), worktree: locate(root.as_ref()) }
}

/// The repository and branch, if `root` is in a linked worktree. Reads git's files rather than running git.
pub fn locate(root: &Path) -> Option<Worktree> {
    let read = |path: PathBuf| text_file::read(&path, LARGEST_FILE).ok().map(|text| text.trim().to_owned());
    let checkout = root.ancestors().take_while(|dir| dir.is_absolute()).find(|dir| dir.join(".git").exists())?;
    let git_dir = checkout.join(read(checkout.join(".git"))?.strip_prefix("gitdir:")?.trim());
    // A submodule's `.git` is a file too, but names a directory with no `commondir`.
    let common = normalise(&git_dir.join(read(git_dir.join("commondir"))?));
    let hidden = common.file_name()?.to_str()?.starts_with('.');
    let repository = if hidden { common.parent()?.to_str()? } else { common.to_str()?.trim_end_matches(".git") };
    let head = read(git_dir.join("HEAD")).unwrap_or_default();
    // Where git keeps its refs in a reftable, this file only holds a placeholder.
    let branch = head.strip_prefix("ref: refs/heads/").filter(|branch| *branch != ".invalid");
    let branch = branch.or_else(|| checkout.file_name()?.to_str())?;
    Some(Worktree { repository: repository.into(), branch: Text::new(branch).cut(80) })
}

/// Resolves `..` without following links, so that the path reads as the user's other sessions' do.
fn normalise(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
        plain
    })
}
