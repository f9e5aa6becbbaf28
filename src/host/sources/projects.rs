//! Finds out what a project directory is: a git worktree or not. A project may be on a mount that has stopped
//! answering, so every look at one is bounded.

use crate::{
    base::text::Text,
    host::{
        os::{
            bounded::{self, Files},
            dirs,
            place::{self, Place},
        },
        text_file,
    },
    model::{input::Input, names::Worktree},
};
use std::{
    collections::{BTreeMap, BTreeSet},
    io::{self, ErrorKind},
    path::{Component, Path, PathBuf},
    time::Duration,
};

/// `.git`, `commondir` and `HEAD` each hold one line.
const LARGEST_FILE: u64 = 8 << 10;

/// The folders that macOS asks the user about when a background program first looks inside.
pub fn guarded_by_macos(home: &Path) -> Vec<PathBuf> {
    let personal = ["Desktop", "Documents", "Downloads", "Library/Mobile Documents", "Library/CloudStorage"];
    personal.into_iter().map(|folder| home.join(folder)).chain(["/Volumes".into()]).collect()
}

/// For the daemon and its scan, which nobody has asked to look at a project.
pub fn avoid_privacy_prompts() {
    if cfg!(target_os = "macos")
        && let Ok(home) = dirs::home()
    {
        bounded::keep_out_of(guarded_by_macos(&home));
    }
}

/// What each of `roots` is, for those that answer within `timeout`. An answer that comes later is given to `late`.
pub fn locate<'a>(
    roots: impl IntoIterator<Item = &'a str>,
    timeout: Duration,
    late: impl FnOnce(Input) + Clone + Send + 'static,
) -> Vec<Input> {
    let roots: BTreeSet<String> = roots.into_iter().map(String::from).collect();
    let looks = roots.into_iter().map(|root| {
        move |files: &Files| match worktree(root.as_ref(), files) {
            Err(error) if error.kind() == ErrorKind::TimedOut => None,
            found => Some(Input::Located { root, worktree: found.unwrap_or_default() }),
        }
    });
    bounded::each(timeout, looks, |input| input.map_or((), late)).into_iter().flatten().collect()
}

/// The project that work in each of `roots` counts under, which for a worktree is its repository, and where that is.
/// Those that don't answer in time are left out.
pub fn identify<'a>(roots: impl IntoIterator<Item = &'a str>) -> BTreeMap<String, (String, Place)> {
    let looks = roots.into_iter().filter(|root| Path::new(root).is_absolute()).map(String::from).map(|root| {
        move |files: &Files| {
            let real = files.touch(root.as_ref(), place::real).ok()?;
            // A link may lead into a worktree. Otherwise the path stays as the user knows it.
            let mut spellings = vec![Path::new(&root), &real];
            spellings.dedup();
            let tree = spellings.into_iter().find_map(|path| worktree(path, files).ok()?);
            let project = tree.map_or_else(|| root.clone(), |tree| tree.repository);
            let place = files.touch(project.as_ref(), Place::of).ok()?;
            Some((root, (project, place)))
        }
    });
    bounded::each(bounded::TIMEOUT, looks, drop).into_iter().flatten().collect()
}

/// The repository and branch, if `root` is in a linked worktree. Reads git's files rather than running git.
fn worktree(root: &Path, files: &Files) -> io::Result<Option<Worktree>> {
    let read = |path: PathBuf| -> io::Result<String> {
        Ok(files.touch(&path, |path| text_file::read(path, LARGEST_FILE))??.trim().to_owned())
    };
    for checkout in root.ancestors().take_while(|dir| dir.is_absolute()) {
        let link = match read(checkout.join(".git")) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => continue,
            link => link?,
        };
        let Some(git_dir) = link.strip_prefix("gitdir:").map(|dir| checkout.join(dir.trim())) else { break };
        // A submodule's `.git` is a file too, but names a directory with no `commondir`.
        let common = normalise(&git_dir.join(read(git_dir.join("commondir"))?));
        return Ok(name(checkout, &common, &read(git_dir.join("HEAD")).unwrap_or_default()));
    }
    Ok(None)
}

fn name(checkout: &Path, common: &Path, head: &str) -> Option<Worktree> {
    let hidden = common.file_name()?.to_str()?.starts_with('.');
    let repository = if hidden { common.parent()?.to_str()? } else { common.to_str()?.trim_end_matches(".git") };
    // Where git keeps its refs in a reftable, this file only holds a placeholder.
    let branch = head.strip_prefix("ref: refs/heads/").filter(|branch| *branch != ".invalid");
    let branch = branch.or_else(|| checkout.file_name()?.to_str())?;
    Some(Worktree { repository: repository.into(), branch: Text::new(branch).cut(80) })
}

/// Resolves `..` without following links, so that the path reads as the user's other sessions' do.
pub fn normalise(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut plain, part| {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
        plain
    })
}
