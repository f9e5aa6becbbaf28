//! What a project is called.

use super::secrets::DISPLAY_CHARACTERS;
use crate::base::text::Text;
use alloc::{collections::BTreeMap, format, string::String, vec::Vec};

/// A second checkout of a repository.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Worktree {
    /// The root of the main checkout.
    pub repository: String,
    pub branch: Text,
}

/// The user's own names for projects, from `projects.json`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Nicknames(BTreeMap<String, Text>);

impl FromIterator<(String, Text)> for Nicknames {
    fn from_iter<I: IntoIterator<Item = (String, Text)>>(pairs: I) -> Self {
        let named = pairs.into_iter().filter(|(_, name)| !name.trim().is_empty());
        Self(named.map(|(root, name)| (comparable(&root), name.trim().into())).collect())
    }
}

impl Nicknames {
    /// The nickname, else the folder's name. A worktree reads as its repository and branch.
    pub fn project(&self, root: &str, worktree: Option<&Worktree>) -> Text {
        let nickname = (!self.0.is_empty()).then(|| self.0.get(&comparable(root))).flatten();
        match (nickname, worktree) {
            (Some(name), _) => name.clone(),
            (None, Some(tree)) => format!("{} ({})", self.project(&tree.repository, None), tree.branch).into(),
            (None, None) => {
                let folder = root.rsplit(['/', '\\']).find(|part| !part.is_empty()).unwrap_or(root);
                Text::new(folder).cut(DISPLAY_CHARACTERS)
            }
        }
    }

    /// A name for each of `roots`. Where two would read the same, each also gets the folders above it, up to the first
    /// that tells it from the others: `acme/backend` and `globex/backend`.
    pub fn projects<'a>(&self, roots: impl IntoIterator<Item = &'a str>) -> Vec<Text> {
        let folders = |root: &'a str| root.rsplit(['/', '\\']).filter(|part| !part.is_empty()).collect::<Vec<_>>();
        let plain: Vec<_> = roots.into_iter().map(|root| (self.project(root, None), folders(root))).collect();
        let mut namesakes = BTreeMap::<&str, Vec<&[&str]>>::new();
        plain.iter().for_each(|(name, path)| namesakes.entry(name).or_default().push(path));
        let distinct = |(name, path): &(Text, Vec<&str>)| {
            let shared = |other: &&[&str]| path.iter().zip(*other).take_while(|(own, other)| own == other).count();
            let others = namesakes[name.as_str()].iter().filter(|other| **other != path.as_slice());
            let Some(shared) = others.map(shared).max() else { return name.clone() };
            let end = path.iter().take(shared + 1).rev().copied().collect::<Vec<_>>().join("/");
            let is_nickname = path.first().is_none_or(|folder| name.as_str() != *folder);
            Text::from(if is_nickname { format!("{name} ({end})") } else { end }).cut(DISPLAY_CHARACTERS)
        };
        plain.iter().map(distinct).collect()
    }
}

/// Roots compare in any case and with either slash, as `projects.json` promises.
pub fn comparable(root: &str) -> String {
    root.replace('\\', "/").trim_end_matches('/').to_lowercase()
}

/// Whether `path` is `directory` or is under it.
pub fn is_within(path: &str, directory: &str) -> bool {
    comparable(path).strip_prefix(&comparable(directory)).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
