//! How an agent's settings run andon: where they look for it, and the command line for each shell. Text in, text out.

use crate::host::shell::{self, Shell, is_andon};

/// Where andon's installers and set-up put it, under the home.
const USUAL_FOLDERS: [&str; 3] = [".local/bin", ".cargo/bin", ".local/state/andon/bin"];

const SEARCH_START: &str = "PATH=$PATH:";

/// A client shows what a hook prints, and reports one that fails or leaves its input unread.
const POSIX_QUIET_END: &str = " >/dev/null 2>&1 || cat >/dev/null";
const POWERSHELL_QUIET: [&str; 2] = ["try { & ", " *> $null } catch {}; exit 0"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Location {
    Path(String),
    /// On the `PATH`, or else in these folders, each as a POSIX shell's word. For settings that several machines share.
    Search(Vec<String>),
}

impl From<&str> for Location {
    fn from(path: &str) -> Self {
        Self::Path(path.into())
    }
}

impl Location {
    /// What finds `program` here, and andon on the other machines. It keeps the folders that they have added to
    /// `earlier`, so that set-up on one does not undo set-up on another.
    pub fn for_any_machine(shell: Shell, program: &str, home: &str, earlier: &[Self]) -> Self {
        if shell == Shell::PowerShell {
            return Self::Path(under_home(program, home).map_or_else(|| program.into(), |rest| format!("~/{rest}")));
        }
        let folder = program.rsplit_once('/').map_or("", |(folder, _)| folder);
        let own = match (under_home(folder, home), folder.split_once(":/")) {
            (Some(rest), _) => format!("~/{}", shell::word(rest)),
            // Git's shell on Windows writes `C:/tools` as `/C/tools`.
            (None, Some((drive, rest))) if drive.len() == 1 => shell::word(&format!("/{drive}/{rest}")),
            (None, _) => shell::word(folder),
        };
        if own.contains([':', ';']) {
            return program.into();
        }
        let added =
            earlier.iter().flat_map(|earlier| if let Self::Search(folders) = earlier { &folders[..] } else { &[] });
        let mut folders = Vec::new();
        for folder in USUAL_FOLDERS.map(|usual| format!("~/{usual}")).into_iter().chain(added.cloned()).chain([own]) {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        Self::Search(folders)
    }

    /// Whether it leaves the finding to each machine, as a path that starts with `~` or `$HOME` does too.
    pub fn suits_any_machine(&self) -> bool {
        match self {
            Self::Path(path) => path.starts_with(['~', '$']),
            Self::Search(_) => true,
        }
    }

    /// What a POSIX line must start with, and the word that then names the program.
    pub fn in_posix(&self) -> (String, String) {
        match self {
            Self::Path(path) => (String::new(), shell::word(path)),
            Self::Search(folders) => (format!("{SEARCH_START}{}; ", folders.join(":")), "andon".into()),
        }
    }

    /// The search that a POSIX line starts with, and the rest of the line.
    pub fn of_search(line: &str) -> Option<(Self, &str)> {
        let (folders, rest) = line.strip_prefix(SEARCH_START)?.split_once("; ")?;
        let is_one_word = shell::simple_words(folders)?.len() == 1;
        is_one_word.then(|| (Self::Search(folders.split(':').map(String::from).collect()), rest))
    }
}

/// The home of whoever has andon at `program`, if that is one of the usual places.
pub fn home_of(program: &str) -> Option<&str> {
    let (folder, _) = program.rsplit_once('/')?;
    USUAL_FOLDERS.iter().find_map(|usual| folder.strip_suffix(usual)?.strip_suffix('/'))
}

/// A line that runs andon with these `arguments`, prints nothing, and succeeds even where andon is missing.
pub fn quiet(shell: Shell, location: &Location, arguments: &str) -> String {
    match (shell, location) {
        (Shell::PowerShell, Location::Path(path)) => {
            let [start, end] = POWERSHELL_QUIET;
            format!("{start}{} {arguments}{end}", shell::powershell_quoted(path))
        }
        _ => {
            let (search, program) = location.in_posix();
            format!("{search}{program} {arguments}{POSIX_QUIET_END}")
        }
    }
}

/// Where a line finds andon, if it runs it with these `arguments` and does nothing else: plainly, or as [`quiet`] has it
/// for either shell.
pub fn read(line: &str, arguments: &str) -> Option<Location> {
    let [start, end] = POWERSHELL_QUIET;
    if let Some(rest) = line.strip_prefix(start) {
        let path = shell::powershell_unquoted(rest.strip_suffix(&format!(" {arguments}{end}"))?)?;
        let location = is_andon(&path).then_some(Location::Path(path))?;
        return (quiet(Shell::PowerShell, &location, arguments) == line).then_some(location);
    }
    if let Some((search, _)) = Location::of_search(line) {
        return (quiet(Shell::Posix, &search, arguments) == line).then_some(search);
    }
    let words = shell::simple_words(line.strip_suffix(POSIX_QUIET_END).unwrap_or(line))?;
    let (program, rest) = words.split_first()?;
    (is_andon(program) && rest.iter().eq(arguments.split(' '))).then(|| Location::Path(program.clone()))
}

/// A way to write `program` that needs no quotes, and so runs in PowerShell as well as in a POSIX shell. `home` is what
/// both take `~` for, and `short` is the path by the 8.3 names that most Windows disks keep.
pub fn for_either_shell(program: &str, home: Option<&str>, short: Option<&str>) -> Option<String> {
    let by_tilde = home.and_then(|home| under_home(program, home)).map(|rest| format!("~/{rest}"));
    [Some(program.into()), by_tilde, short.map(String::from)].into_iter().flatten().find(|path| shell::is_plain(path))
}

fn under_home<'a>(path: &'a str, home: &str) -> Option<&'a str> {
    path.strip_prefix(home.trim_end_matches('/'))?.strip_prefix('/')
}
