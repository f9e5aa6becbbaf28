//! What each system adds to a serial port: who may open it, and when one may have been plugged in.

use std::{path::Path, time::SystemTime};
use tokio_serial::SerialStream;

/// The chip ignores the rate, but every system wants one. macOS refuses any for a pseudo-terminal, and 0 skips it there.
pub fn baud_rate(port: &Path) -> u32 {
    if cfg!(target_os = "macos") && pseudo_terminal(port).is_some() { 0 } else { 115_200 }
}

/// Changes whenever a device comes or goes, and costs far less than listing the ports. `None` if there is no such sign.
pub fn plug_mark() -> Option<SystemTime> {
    cfg!(target_os = "linux").then(|| Path::new("/dev").metadata().and_then(|dev| dev.modified()).ok())?
}

/// Listing ports panics on a Linux without this directory, as in some containers.
pub fn can_list_ports() -> bool {
    !cfg!(target_os = "linux") || Path::new("/sys/class/tty").read_dir().is_ok()
}

/// Whether two names lead to one port.
pub fn is_same_port(one: &str, other: &str) -> bool {
    if cfg!(windows) {
        let [one, other] = [one, other].map(|name| name.trim_start_matches(r"\\.\"));
        return one.eq_ignore_ascii_case(other);
    }
    one == other || Path::new(one).canonicalize().is_ok_and(|one| Path::new(other).canonicalize().ok() == Some(one))
}

/// A device's name as it reads from any directory, since the daemon does not share ours. Other names stay as they are.
pub fn full_name(name: &str) -> std::io::Result<String> {
    #[cfg(unix)]
    if Path::new(name).metadata().is_ok_and(|file| std::os::unix::fs::FileTypeExt::is_char_device(&file.file_type())) {
        return Ok(std::path::absolute(name)?.display().to_string());
    }
    Ok(name.into())
}

/// Whether a shell or some other program runs in this pseudo-terminal. The name of a simulator that has stopped goes to
/// the next window that the user opens.
pub fn is_in_use_as_terminal(port: &Path) -> bool {
    pseudo_terminal(port).is_some_and(|port| controls_a_process(&port))
}

/// Opens a port so that no other daemon can.
pub fn open_alone(name: &str) -> serialport::Result<SerialStream> {
    let port = serialport::new(name, baud_rate(name.as_ref()));
    // A pseudo-terminal stays exclusive even after its opener is killed, which would shut the next daemon out of a
    // simulator for good. A lock goes with its holder.
    #[cfg(unix)]
    if pseudo_terminal(name.as_ref()).is_some() {
        use std::os::fd::AsRawFd;
        let stream = SerialStream::open(&port.exclusive(false))?;
        // SAFETY: The call takes no pointer, and the descriptor is open while `stream` lives.
        let locked = unsafe { libc::flock(stream.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) } == 0;
        return locked
            .then_some(stream)
            .ok_or_else(|| serialport::Error::new(serialport::ErrorKind::NoDevice, "it is in use"));
    }
    SerialStream::open(&port)
}

fn pseudo_terminal(port: &Path) -> Option<std::path::PathBuf> {
    let prefix = if cfg!(target_os = "macos") { "/dev/ttys" } else { "/dev/pts/" };
    port.canonicalize().ok().filter(|port| port.to_string_lossy().starts_with(prefix))
}

#[cfg(target_os = "linux")]
fn controls_a_process(terminal: &Path) -> bool {
    use std::{fs, os::unix::fs::MetadataExt};
    let Ok(device) = terminal.metadata().map(|terminal| terminal.rdev()) else { return false };
    let terminal_of = |process: fs::DirEntry| {
        let stat = fs::read_to_string(process.path().join("stat")).ok()?;
        stat.rsplit_once(") ")?.1.split(' ').nth(4)?.parse::<u64>().ok()
    };
    fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(terminal_of).any(|used| used == device)
}

#[cfg(not(target_os = "linux"))]
fn controls_a_process(terminal: &Path) -> bool {
    let mut ps = std::process::Command::new("/bin/ps");
    ps.args(["-o", "pid=", "-t"]).arg(terminal);
    super::spawn::output_within(&mut ps, std::time::Duration::from_secs(2)).is_ok_and(|pids| !pids.trim().is_empty())
}

/// What to do about a port that we were denied.
#[cfg(unix)]
pub fn how_to_get_access(port: &Path) -> String {
    use std::os::unix::fs::MetadataExt;
    let open_to_group = port.metadata().ok().filter(|port| port.mode() & 0o060 == 0o060 && port.gid() != 0);
    match open_to_group.map(|port| group_name(port.gid())) {
        Some(group) => {
            format!("join the group {group} with `sudo usermod -aG {group} $USER`, then log out and in again")
        }
        None => "no group may use it, so give yourself access with a udev rule".into(),
    }
}

/// Windows denies a port only while it is open elsewhere.
#[cfg(windows)]
pub fn how_to_get_access(_port: &Path) -> String {
    "close the program that is using it".into()
}

/// A group that is not a local one goes by its number, which `usermod` takes too.
#[cfg(unix)]
fn group_name(id: u32) -> String {
    let (groups, id) = (std::fs::read_to_string("/etc/group").unwrap_or_default(), id.to_string());
    let entry = groups.lines().find(|entry| entry.split(':').nth(2) == Some(&id));
    entry.and_then(|entry| entry.split(':').next()).unwrap_or(&id).into()
}
