//! Starts and ends processes: the daemon, the user's commands, and this one.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
pub(super) mod system;
mod timeout;

pub use system::{exit_after, kill_group, shell, start_shell_in, status_line_shell, termination, unattended};
pub use timeout::{finish_within, output_within};

use std::{
    env,
    ffi::{OsStr, OsString},
    io,
    process::{Command, Stdio},
};

/// What a command needs to find the user's files, desktop, sound, keys and other machines. A hook's environment
/// also holds API keys and one session's pane, and the daemon must keep neither.
const KEPT_VARIABLES: &str = "\
    PATH HOME USER LOGNAME SHELL TMPDIR LANG LANGUAGE TZ TZDIR BROWSER \
    DISPLAY XAUTHORITY WAYLAND_DISPLAY DBUS_SESSION_BUS_ADDRESS DESKTOP_SESSION KDE_SESSION_VERSION PULSE_SERVER \
    SWAYSOCK I3SOCK NIRI_SOCKET HYPRLAND_INSTANCE_SIGNATURE \
    HTTPS_PROXY HTTP_PROXY NO_PROXY \
    SSH_AUTH_SOCK DOCKER_HOST DOCKER_CONTEXT KUBECONFIG WSL_DISTRO_NAME WSL_INTEROP \
    SYSTEMROOT SYSTEMDRIVE WINDIR COMSPEC PATHEXT TEMP TMP USERNAME USERDOMAIN USERPROFILE HOMEDRIVE HOMEPATH \
    APPDATA LOCALAPPDATA PROGRAMDATA PROGRAMFILES PROGRAMFILES(X86) PSMODULEPATH COMPUTERNAME";

const KEPT_PREFIXES: [&str; 3] = ["XDG_", "LC_", "ANDON_"];

/// Starts a process that outlives this one and holds on to nothing of it: no terminal, stream, directory or secret.
/// Variables set on `command` itself are passed on.
pub fn detached(command: &mut Command) -> io::Result<()> {
    let chosen: Vec<(OsString, OsString)> =
        command.get_envs().filter_map(|(name, value)| Some((name.to_owned(), value?.to_owned()))).collect();
    command.env_clear().envs(env::vars_os().filter(|(name, _)| is_kept(name)));
    command.envs(chosen).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    system::detach(command)
}

/// Lets `command` take this process's place: its pid too, where the system allows.
pub fn hand_over(command: &mut Command) -> io::Result<()> {
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(command));
    #[cfg(windows)]
    return command.status().map(drop);
}

/// Like [`termination`], and also ends when the terminal is closed. Not for the daemon, which may be under `nohup`.
pub async fn termination_or_hangup() {
    #[cfg(unix)]
    if let Ok(mut hangup) = tokio::signal::unix::signal(tokio::signal::unix::SignalKind::hangup()) {
        return tokio::select! {
            () = termination() => {}
            _ = hangup.recv() => {}
        };
    }
    termination().await;
}

fn is_kept(name: &OsStr) -> bool {
    // Windows ignores the case of a name.
    let name = name.to_string_lossy().to_ascii_uppercase();
    KEPT_VARIABLES.split(' ').any(|kept| kept == name) || KEPT_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Keeps a console program that the daemon runs from opening a window on Windows.
pub fn without_window(command: &mut Command) -> &mut Command {
    #[cfg(windows)]
    std::os::windows::process::CommandExt::creation_flags(command, system::CREATE_NO_WINDOW);
    command
}

/// Starts `command` outside our own working directory, which may be on a mount that has stopped answering.
pub fn away_from_here(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    let directory = "/";
    #[cfg(windows)]
    let directory = system::system_dir();
    // Shells and tmux look at the directories that these name.
    command.current_dir(directory).env_remove("PWD").env_remove("OLDPWD")
}
