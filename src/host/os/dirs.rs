//! The directories that the environment names, and names derived from a directory.

use std::{
    env, io,
    path::{self, Path, PathBuf},
};

/// The file whose lock makes a process the daemon. It is alone in its folder, so that watching it sees no other writes.
pub fn lock_file(state_dir: &Path) -> PathBuf {
    state_dir.join("lock").join("daemon")
}

pub fn xdg_config_home() -> io::Result<PathBuf> {
    base_dir("XDG_CONFIG_HOME", ".config")
}

/// Where andon's config goes, and where its state does, unless `ANDON_HOME` says otherwise.
pub fn own_dirs() -> io::Result<(PathBuf, PathBuf)> {
    let (config, state) = (config_home()?.join("andon"), state_home()?.join("andon"));
    if !cfg!(windows) {
        return Ok((config, state));
    }
    let home = home()?;
    Ok((
        outside_app_data(home.join(r".config\andon"), config),
        outside_app_data(home.join(r".local\state\andon"), state),
    ))
}

/// Windows diverts a folder that a packaged app, or anything that it runs, makes in AppData to a store that no terminal
/// sees. So ours are made `in_profile`. One that 0.1.1 made `in_app_data` stays in use, since its hooks and its task name it.
pub fn outside_app_data(in_profile: PathBuf, in_app_data: PathBuf) -> PathBuf {
    if !in_profile.is_dir() && in_app_data.is_dir() { in_app_data } else { in_profile }
}

fn config_home() -> io::Result<PathBuf> {
    if cfg!(windows) { base_dir("APPDATA", r"AppData\Roaming") } else { xdg_config_home() }
}

pub fn state_home() -> io::Result<PathBuf> {
    if cfg!(windows) { base_dir("LOCALAPPDATA", r"AppData\Local") } else { base_dir("XDG_STATE_HOME", ".local/state") }
}

/// A directory that all programs share. An empty or relative value counts as unset, as the XDG specification says.
fn base_dir(variable: &str, under_home: &str) -> io::Result<PathBuf> {
    match env::var_os(variable).map(PathBuf::from) {
        Some(dir) if dir.is_absolute() => Ok(dir),
        _ => Ok(home()?.join(under_home)),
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

/// Windows takes forward slashes too, and Git Bash takes nothing else.
pub fn with_forward_slashes(path: &str) -> String {
    if cfg!(windows) { path.replace('\\', "/") } else { path.into() }
}

/// The home with forward slashes, if every shell takes `~` for it. On Windows they go by different variables, and a
/// company may point some of those at a network drive.
pub fn tilde() -> Option<String> {
    let home = home().ok()?;
    let on_drive = env::var("HOMEDRIVE").and_then(|drive| Ok(drive + &env::var("HOMEPATH")?));
    let mut others = env::var("HOME").into_iter().chain(on_drive);
    others
        .all(|other| one_spelling(other.as_ref()) == one_spelling(&home))
        .then(|| home.to_str().map(with_forward_slashes))?
}

/// `program` with the 8.3 name of each folder that exists and has one. Only Windows has such names.
pub fn short_path(#[cfg_attr(unix, expect(unused_variables))] program: &str) -> Option<String> {
    #[cfg(unix)]
    return None;
    #[cfg(windows)]
    return Path::new(program).ancestors().skip(1).find_map(|folder| {
        let short = super::windows::short_path(folder)?;
        Some(with_forward_slashes(short.join(Path::new(program).strip_prefix(folder).ok()?).to_str()?))
    });
}

/// The same text for the different ways of writing one path.
fn one_spelling(path: &Path) -> String {
    let text = with_forward_slashes(&path.components().collect::<PathBuf>().to_string_lossy());
    if cfg!(windows) { text.to_lowercase() } else { text }
}

/// The program with this name in `PATH`, or else in one of the `others`.
pub fn find_program(name: &str, others: impl IntoIterator<Item = PathBuf>) -> Option<PathBuf> {
    let names = || super::files::PROGRAM_EXTENSIONS.iter().map(|extension| Path::new(name).with_extension(extension));
    let directories = search_path().into_iter().chain(others);
    directories.flat_map(|directory| names().map(move |name| directory.join(name))).find(|program| program.is_file())
}

/// A short name for a directory that every version of andon works out alike, which std's hasher doesn't promise.
pub fn fingerprint(directory: &Path) -> String {
    const FNV_BASIS: u64 = 0xcbf2_9ce4_8422_2325;
    const FNV_PRIME: u64 = 0x0100_0000_01b3;
    let tidy = one_spelling(directory);
    format!("{:016x}", tidy.bytes().fold(FNV_BASIS, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(FNV_PRIME)))
}
