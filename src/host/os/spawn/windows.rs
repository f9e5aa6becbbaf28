//! Consoles, jobs and process trees.

use crate::host::os::{
    dirs,
    windows::{check, own, wide},
};
use std::{
    env,
    ffi::{OsStr, OsString},
    future, io,
    os::windows::{ffi::OsStrExt, process::CommandExt},
    path::PathBuf,
    process::{self, Command, Stdio},
    ptr,
    sync::atomic::{AtomicU32, Ordering},
    thread,
    time::Duration,
};
use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
pub use windows_sys::Win32::System::Threading::CREATE_NO_WINDOW;
use windows_sys::Win32::System::Threading::{
    CREATE_BREAKAWAY_FROM_JOB, CREATE_NEW_PROCESS_GROUP, CREATE_UNICODE_ENVIRONMENT, CreateProcessW,
    PROCESS_INFORMATION, STARTF_USESTDHANDLES, STARTUPINFOW,
};

/// `Command::spawn` passes on every inheritable handle, and the client waits until its hook's pipes are closed.
pub fn detach(command: &mut Command) -> io::Result<()> {
    let mut line = Vec::new();
    for word in [command.get_program()].into_iter().chain(command.get_args()) {
        line.extend(quoted(word).into_iter().chain([u16::from(b' ')]));
    }
    line.pop();
    line.push(0);
    let pairs = command.get_envs().filter_map(|(name, value)| Some([name, value?].join(OsStr::new("="))));
    let variables: Vec<u16> = pairs.flat_map(wide).chain([0, 0]).collect();
    let directory = wide(system_dir());

    let mut create = |flags: u32| {
        // Unless it is told to use these null handles, the system may still copy our standard ones.
        let startup = STARTUPINFOW {
            cb: size_of::<STARTUPINFOW>() as u32,
            dwFlags: STARTF_USESTDHANDLES,
            ..STARTUPINFOW::default()
        };
        let mut created = PROCESS_INFORMATION::default();
        // SAFETY: Each string ends in NUL, the command line is writable, and the two new handles are ours to close.
        unsafe {
            check(CreateProcessW(
                ptr::null(),
                line.as_mut_ptr(),
                ptr::null(),
                ptr::null(),
                0,
                // The hidden console is inherited in turn, so nothing that the daemon runs opens a window.
                flags | CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP | CREATE_UNICODE_ENVIRONMENT,
                variables.as_ptr().cast(),
                directory.as_ptr(),
                &startup,
                &mut created,
            ))?;
            own(created.hThread).and(own(created.hProcess)).map(drop)
        }
    };
    // A job ends its processes along with the client, but may forbid leaving it.
    create(CREATE_BREAKAWAY_FROM_JOB).or_else(|_| create(0))
}

/// Ends this process silently and with status 0 when the time is up, whatever it is blocked in.
/// A later call replaces the limit.
pub fn exit_after(limit: Duration) {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    let call = CALLS.fetch_add(1, Ordering::SeqCst) + 1;
    let timer = thread::Builder::new().spawn(move || {
        thread::sleep(limit);
        if CALLS.load(Ordering::SeqCst) == call {
            process::exit(0)
        }
    });
    drop(timer);
}

/// A command line of the user's, run by PowerShell. `cmd` would read a variable's value as more of the command.
pub fn shell(command: &str) -> Command {
    let mut shell = powershell("powershell.exe", command);
    // PowerShell 7 leaves a value that makes Windows PowerShell load modules which it can't run.
    shell.env_remove("PSModulePath");
    shell
}

fn powershell(program: &str, command: &str) -> Command {
    let mut shell = unattended(program);
    shell.args(["-NoProfile", "-NonInteractive", "-Command", command]);
    shell
}

/// Has a [`shell`] start in `directory`.
pub fn start_shell_in(shell: &mut Command, directory: Option<&std::path::Path>) {
    super::away_from_here(shell);
    if let Some(directory) = directory {
        shell.current_dir(directory);
    }
}

/// A program with a hidden console of its own, where it can't ask for a password.
pub fn unattended(program: &str) -> Command {
    let mut command = Command::new(program);
    command.creation_flags(CREATE_NO_WINDOW | CREATE_NEW_PROCESS_GROUP);
    command
}

/// A status line of the user's, run as the client would: by Git Bash if that is what started us, and otherwise
/// by PowerShell 7 if it is installed.
pub fn status_line_shell(command: &str) -> Command {
    // Git's bash has an `sh` beside it, unlike the `bash.exe` that starts WSL.
    let git = dirs::search_path().into_iter().find(|dir| dir.join("sh.exe").exists() && dir.join("bash.exe").exists());
    let Some(git) = git.filter(|_| env::var_os("MSYSTEM").is_some()) else {
        let newer = dirs::find_program("pwsh", []);
        return newer.map_or_else(|| shell(command), |pwsh| powershell(&pwsh.to_string_lossy(), command));
    };
    let mut bash = Command::new(git.join("bash.exe"));
    bash.args(["-c", command]);
    bash
}

/// Kills a process that [`shell`] or [`unattended`] started, and all that it started in turn.
pub fn kill_group(pid: u32) {
    let mut kill = Command::new(system_dir().join("taskkill.exe"));
    kill.args(["/F", "/T", "/PID", &pid.to_string()]).stdout(Stdio::null()).stderr(Stdio::null());
    kill.creation_flags(CREATE_NO_WINDOW).status().ok();
}

/// Ends when this process is asked to stop.
pub async fn termination() {
    let (Ok(mut interrupt), Ok(mut stop), Ok(mut close)) = (ctrl_c(), ctrl_break(), ctrl_close()) else {
        // With no handler, the request itself ends the process.
        return future::pending().await;
    };
    tokio::select! {
        _ = interrupt.recv() => {}
        _ = stop.recv() => {}
        _ = close.recv() => {}
    }
}

/// A bare name would also be looked for in the working directory, which is somebody's project.
pub fn system_dir() -> PathBuf {
    PathBuf::from(env::var_os("SYSTEMROOT").unwrap_or_else(|| OsString::from(r"C:\Windows"))).join("System32")
}

/// One word of a command line. Backslashes count as escapes only before a quote.
fn quoted(word: &OsStr) -> Vec<u16> {
    const QUOTE: u16 = b'"' as u16;
    const BACKSLASH: u16 = b'\\' as u16;
    if !word.is_empty() && !word.to_string_lossy().contains([' ', '\t', '"']) {
        return word.encode_wide().collect();
    }
    let (mut quoted, mut backslashes) = (vec![QUOTE], 0);
    for unit in word.encode_wide() {
        if unit == QUOTE {
            quoted.extend([BACKSLASH].repeat(backslashes + 1));
        }
        backslashes = if unit == BACKSLASH { backslashes + 1 } else { 0 };
        quoted.push(unit);
    }
    quoted.extend([BACKSLASH].repeat(backslashes));
    quoted.push(QUOTE);
    quoted
}
