//! Finds the transcripts in an account's folders, without reading any. Links are followed, and each file is listed once.

use super::parallel::in_parallel;
use crate::host::os::{self, bounded, place};
use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use std::{
    fs::{self, DirEntry},
    io, mem,
    path::{Path, PathBuf},
};

/// Enough of a file's metadata to tell whether it changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub length: u64,
    identity: u64,
    changed: i64,
}

impl Stamp {
    fn of(path: &Path, file: &fs::Metadata) -> io::Result<Self> {
        os::files::version(path, file).map(|(length, identity, changed)| Self { length, identity, changed })
    }

    pub fn grew_from(self, earlier: Self) -> bool {
        self.identity == earlier.identity && self.length > earlier.length
    }
}

pub struct Listed {
    /// With no link in it.
    pub path: PathBuf,
    /// A place in the accounts that were scanned.
    pub account: usize,
    /// The name of the directory that it is in at any depth, of those in the account's folder.
    pub folder: String,
    pub stamp: Stamp,
}

/// Another name that a [`Listed::folder`] goes by.
pub struct Alias {
    pub directory: PathBuf,
    pub folder: String,
}

/// A directory or link that has yet to be looked into.
struct Branch {
    path: PathBuf,
    account: usize,
    folder: String,
    /// How far below the account's folder it is.
    depth: usize,
}

#[derive(Default)]
pub struct Listing {
    pub files: Vec<Listed>,
    pub aliases: Vec<Alias>,
    /// Pipes, broken links and what could not be listed.
    pub skipped: u64,
    links: Vec<Branch>,
}

impl Listing {
    /// Lists the `folders` of each account, but for the directories in them that have an `ignored` name.
    pub fn of(accounts: &[PathBuf], folders: &[&str], ignored: &[&str]) -> Self {
        let (mut all, mut covered, mut branches) = (Self::default(), Vec::<PathBuf>::new(), Vec::new());
        let named = accounts.iter().enumerate().flat_map(|account| folders.iter().map(move |folder| (account, folder)));
        let top = |((account, directory), folder): ((usize, &PathBuf), &&str)| {
            let path = place::real(&directory.join(folder));
            (path != place::real(directory).join(folder), Branch { path, account, folder: (*folder).into(), depth: 0 })
        };
        let mut tops: Vec<_> = named.map(top).collect();
        // A shared folder is the account's that really holds it.
        tops.sort_by_key(|(is_link, _)| *is_link);
        for (_, top) in tops {
            if !covered.contains(&top.path) {
                covered.push(top.path.clone());
                all.add_level(&top, ignored, &mut branches);
            }
        }
        let tops = covered.len();
        while !(branches.is_empty() && all.links.is_empty()) {
            all.add_trees(mem::take(&mut branches), ignored);
            let links = mem::take(&mut all.links).into_iter();
            branches.extend(links.filter_map(|link| all.follow(link, &mut covered)));
        }
        // One link may lead above where an earlier one did.
        if covered.len() > tops {
            let mut seen = HashSet::default();
            all.files.retain(|file| seen.insert(file.path.clone()));
        }
        all
    }

    fn add_trees(&mut self, tops: Vec<Branch>, ignored: &[&str]) {
        let mut trees: Vec<_> = tops.into_iter().map(|top| (vec![top], Self::default())).collect();
        in_parallel(
            trees.iter_mut().collect(),
            || (),
            |(), (pending, listing)| {
                while let Some(directory) = pending.pop() {
                    listing.add_level(&directory, ignored, pending);
                }
            },
        );
        for (_, tree) in trees {
            self.files.extend(tree.files);
            self.links.extend(tree.links);
            self.skipped += tree.skipped;
        }
    }

    /// Lists the transcripts in `directory` itself, and adds the directories in it to `pending`.
    fn add_level(&mut self, directory: &Branch, ignored: &[&str], pending: &mut Vec<Branch>) {
        match fs::read_dir(&directory.path) {
            Ok(entries) => {
                for entry in entries {
                    if let Err(error) = entry.and_then(|entry| self.add_entry(directory, &entry, ignored, pending)) {
                        self.skip(&error);
                    }
                }
            }
            Err(error) => self.skip(&error),
        }
    }

    fn add_entry(
        &mut self,
        above: &Branch,
        entry: &DirEntry,
        ignored: &[&str],
        pending: &mut Vec<Branch>,
    ) -> io::Result<()> {
        let (kind, path, account) = (entry.file_type()?, entry.path(), above.account);
        if kind.is_dir() || kind.is_symlink() {
            let name = entry.file_name().to_string_lossy().into_owned();
            if !ignored.contains(&name.as_str()) {
                let folder = if above.depth == 0 { name } else { above.folder.clone() };
                let list = if kind.is_dir() { pending } else { &mut self.links };
                list.push(Branch { path, account, folder, depth: above.depth + 1 });
            }
        } else if is_transcript(&path) && kind.is_file() {
            let stamp = Stamp::of(&path, &entry.metadata()?)?;
            self.files.push(Listed { path, account, folder: above.folder.clone(), stamp });
        } else {
            self.skipped += u64::from(is_transcript(&path));
        }
        Ok(())
    }

    /// Lists the file that `link` leads to, or returns the directory, unless that is in one of the `covered`.
    fn follow(&mut self, link: Branch, covered: &mut Vec<PathBuf>) -> Option<Branch> {
        // It may lead to a mount that has stopped answering.
        let look = |path: &Path| io::Result::Ok((path.canonicalize()?, path.metadata()?));
        let Ok(Ok((path, target))) = bounded::within(bounded::TIMEOUT, &link.path, look) else {
            self.skipped += u64::from(link.depth == 1 || is_transcript(&link.path));
            return None;
        };
        if target.is_dir() && link.depth == 1 {
            let names = [link.folder.clone(), path.file_name().unwrap_or_default().to_string_lossy().into()];
            self.aliases.extend(names.map(|folder| Alias { directory: path.clone(), folder }));
        }
        // A link to a directory above itself would take in a whole home, or disk.
        let is_new = !link.path.starts_with(&path) && !covered.iter().any(|known| path.starts_with(known));
        if !is_new || !(target.is_dir() || is_transcript(&link.path)) {
            return None;
        }
        covered.push(path.clone());
        if target.is_dir() {
            return Some(Branch { path, ..link });
        }
        match Stamp::of(&path, &target).ok().filter(|_| target.is_file()) {
            Some(stamp) => self.files.push(Listed { path, account: link.account, folder: link.folder, stamp }),
            None => self.skipped += 1,
        }
        None
    }

    /// What was deleted a moment ago was not skipped: it is gone.
    fn skip(&mut self, error: &io::Error) {
        self.skipped += u64::from(error.kind() != io::ErrorKind::NotFound);
    }
}

fn is_transcript(path: &Path) -> bool {
    path.as_os_str().as_encoded_bytes().ends_with(b".jsonl")
}
