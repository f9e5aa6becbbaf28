//! Sessions, process groups and signals.

use crate::host::os::{files::USERS_UMASK, owner, process::USERS_DESCRIPTOR_LIMIT};
use rustix::process::{Pid, Resource, Signal};
use std::{
    fs, future, io, mem,
    os::{fd::RawFd, unix::process::CommandExt},
    path::Path,
    process::Command,
    ptr,
    time::Duration,
};
use tokio::signal::unix::{SignalKind, signal};

pub fn detach(command: &mut Command) -> io::Result<()> {
    let inherited: Vec<RawFd> = fs::read_dir(if cfg!(target_os = "linux") { "/proc/self/fd" } else { "/dev/fd" })?
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .filter(|&descriptor| descriptor > libc::STDERR_FILENO)
        .collect();
    restore_users_settings(command);
    // SAFETY: The closure allocates nothing, and makes only calls that are safe between fork and exec.
    unsafe {
        command.pre_exec(move || {
            for &descriptor in &inherited {
                libc::fcntl(descriptor, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            rustix::process::setsid()?;
            // A second fork leaves no child for us to reap, or for the client to end along with its hook.
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => Ok(()),
                _ => libc::_exit(0),
            }
        });
    }
    command.current_dir("/").spawn()?.wait().map(drop)
}

/// Ends this process silently and with status 0 when the time is up, whatever it is blocked in.
/// A later call replaces the limit.
pub fn exit_after(limit: Duration) {
    extern "C" fn exit_silently(_signal: libc::c_int) {
        // SAFETY: `_exit` may be called from a signal handler.
        unsafe { libc::_exit(0) }
    }

    // Zero would switch the timer off.
    let limit = limit.max(Duration::from_micros(1));
    let timer = libc::itimerval {
        it_interval: libc::timeval { tv_sec: 0, tv_usec: 0 },
        it_value: libc::timeval {
            tv_sec: i32::try_from(limit.as_secs()).unwrap_or(i32::MAX).into(),
            tv_usec: limit.subsec_micros() as _,
        },
    };
    // SAFETY: The handler is async-signal-safe, and every pointer is null or to a live value.
    unsafe {
        libc::signal(libc::SIGALRM, exit_silently as *const () as libc::sighandler_t);
        // A signal that the parent blocked is blocked here too.
        let mut alarm = mem::zeroed();
        libc::sigemptyset(&mut alarm);
        libc::sigaddset(&mut alarm, libc::SIGALRM);
        libc::pthread_sigmask(libc::SIG_UNBLOCK, &alarm, ptr::null_mut());
        libc::setitimer(libc::ITIMER_REAL, &timer, ptr::null_mut());
    }
}

/// A command line of the user's, run by `sh` in a process group of its own.
pub fn shell(command: &str) -> Command {
    let mut shell = status_line_shell(&format!("[ $# = 0 ] || {{ cd \"$1\"; shift; }}\n{command}"));
    restore_users_settings(shell.process_group(0));
    owner::run_as_owner(&mut shell);
    shell
}

/// Has a [`shell`] enter `directory` by itself, where a timeout can end it. A child that hung there before its `exec`
/// would hold up whoever started it, and keep the daemon's lock and socket open.
pub fn start_shell_in(shell: &mut Command, directory: Option<&Path>) {
    super::away_from_here(shell);
    if let Some(directory) = directory {
        shell.arg("sh").arg(directory);
    }
}

/// A status line of the user's, run as the client would. It stays in our group, so the client can cancel both.
pub fn status_line_shell(command: &str) -> Command {
    let mut shell = Command::new("/bin/sh");
    shell.arg("-c").arg(command);
    shell
}

/// A program in a session of its own, where it has no terminal on which to ask for a password.
pub fn unattended(program: &str) -> Command {
    let mut command = Command::new(program);
    restore_users_settings(&mut command);
    owner::run_as_owner(&mut command);
    // SAFETY: The closure makes one system call and allocates nothing.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
    command
}

/// Kills a process that [`shell`] or [`unattended`] started, and all that it started in turn.
pub fn kill_group(pid: u32) {
    // To `kill`, group 1 would mean every process.
    if let Some(group) = i32::try_from(pid).ok().filter(|&pid| pid > 1).and_then(Pid::from_raw) {
        rustix::process::kill_process_group(group, Signal::KILL).ok();
    }
}

/// Ends when this process is asked to stop.
pub async fn termination() {
    let (Ok(mut terminate), Ok(mut interrupt)) = (signal(SignalKind::terminate()), signal(SignalKind::interrupt()))
    else {
        // With no handler, the signal itself ends the process.
        return future::pending().await;
    };
    tokio::select! {
        _ = terminate.recv() => {}
        _ = interrupt.recv() => {}
    }
}

/// Our own umask and descriptor limit would surprise a browser or a script.
fn restore_users_settings(command: &mut Command) {
    let (umask, limit) = (USERS_UMASK.get().copied(), USERS_DESCRIPTOR_LIMIT.get().copied());
    // SAFETY: The closure makes two system calls and allocates nothing.
    unsafe {
        command.pre_exec(move || {
            umask.map(rustix::process::umask);
            limit.map(|limit| rustix::process::setrlimit(Resource::Nofile, limit));
            Ok(())
        });
    }
}
