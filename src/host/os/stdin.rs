//! Standard input that does not keep a hook waiting, and a look at it that takes nothing from the next reader.

use std::{
    fs::File,
    io::{self, Read, Seek},
    time::{Duration, Instant},
};

/// How much of the input [`peek`] shows. Any pipe holds this much.
const PEEK_BYTES: usize = 4096;

/// A read that would have to wait past the deadline fails, or on Windows ends the process silently. What has
/// already arrived is still read, however late a starved process comes to it.
pub struct Until(#[cfg(unix)] Instant);

impl Until {
    #[cfg(unix)]
    pub fn new(deadline: Instant) -> Self {
        Self(deadline)
    }

    #[cfg(windows)]
    pub fn new(deadline: Instant) -> Self {
        super::spawn::exit_after(deadline.saturating_duration_since(Instant::now()));
        Self()
    }
}

impl Read for Until {
    #[cfg(unix)]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        wait_for_input(self.0.saturating_duration_since(Instant::now()))?;
        Ok(rustix::io::read(rustix::stdio::stdin(), buffer)?)
    }

    #[cfg(windows)]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        io::stdin().read(buffer)
    }
}

/// Returns when there is input, or it has ended.
#[cfg(unix)]
fn wait_for_input(timeout: Duration) -> io::Result<()> {
    use rustix::event::{PollFd, PollFlags, poll};
    let stdin = rustix::stdio::stdin();
    match poll(&mut [PollFd::new(&stdin, PollFlags::IN)], Some(&timeout.try_into().map_err(io::Error::other)?))? {
        0 => Err(io::ErrorKind::TimedOut.into()),
        _ => Ok(()),
    }
}

/// The start of the input, which stays there to be read. Empty for a terminal, a device, an input that has ended and a
/// file that is partly read. `None` if nothing comes in time, or the system can't show it, as with a pipe on macOS.
#[cfg(unix)]
pub fn peek(timeout: Duration) -> Option<Vec<u8>> {
    use rustix::{
        fs::{FileType, fstat},
        net::{RecvFlags, recv},
    };
    let stdin = rustix::stdio::stdin();
    match fstat(stdin).map(|status| FileType::from_raw_mode(status.st_mode)) {
        Ok(FileType::RegularFile) => peek_file(stdin.try_clone_to_owned().ok()?.into()).ok(),
        Ok(FileType::Fifo) => wait_for_input(timeout).and_then(|()| peek_pipe()).ok(),
        Ok(FileType::Socket) => {
            wait_for_input(timeout).ok()?;
            let mut start = [0; PEEK_BYTES];
            let (length, _) = recv(stdin, &mut start[..], RecvFlags::PEEK | RecvFlags::DONTWAIT).ok()?;
            Some(start[..length].to_vec())
        }
        _ => Some(Vec::new()),
    }
}

#[cfg(target_os = "linux")]
fn peek_pipe() -> io::Result<Vec<u8>> {
    use std::os::fd::AsRawFd;
    let ((mut copy, writer), mut start) = (io::pipe()?, Vec::new());
    // SAFETY: The call takes no pointer, and both descriptors are open.
    if unsafe { libc::tee(libc::STDIN_FILENO, writer.as_raw_fd(), PEEK_BYTES, libc::SPLICE_F_NONBLOCK) } < 0 {
        return Err(io::Error::last_os_error());
    }
    drop(writer);
    copy.read_to_end(&mut start).map(|_| start)
}

/// The system tells only whether the pipe is empty.
#[cfg(target_os = "macos")]
fn peek_pipe() -> io::Result<Vec<u8>> {
    match rustix::io::ioctl_fionread(rustix::stdio::stdin())? {
        0 => Ok(Vec::new()),
        _ => Err(io::ErrorKind::Unsupported.into()),
    }
}

/// As on Unix. Windows can show what any pipe holds, but can't wait for it.
#[cfg(windows)]
pub fn peek(timeout: Duration) -> Option<Vec<u8>> {
    use std::{
        os::windows::io::{AsHandle, AsRawHandle},
        ptr, thread,
    };
    use windows_sys::Win32::{
        Storage::FileSystem::{FILE_TYPE_DISK, FILE_TYPE_PIPE, GetFileType},
        System::Pipes::PeekNamedPipe,
    };
    const POLL_INTERVAL: Duration = Duration::from_millis(5);

    let (stdin, began) = (io::stdin(), Instant::now());
    // SAFETY: The call takes no pointer, and fails for a handle that is not open.
    match unsafe { GetFileType(stdin.as_raw_handle()) } {
        FILE_TYPE_DISK => return peek_file(stdin.as_handle().try_clone_to_owned().ok()?.into()).ok(),
        FILE_TYPE_PIPE => {}
        _ => return Some(Vec::new()),
    }
    let (mut start, mut length) = ([0_u8; PEEK_BYTES], 0_u32);
    loop {
        let (buffer, size) = (start.as_mut_ptr().cast(), PEEK_BYTES as u32);
        // SAFETY: The buffer has the size given, and each other pointer is null or to a live value.
        let has_ended = unsafe {
            PeekNamedPipe(stdin.as_raw_handle(), buffer, size, &raw mut length, ptr::null_mut(), ptr::null_mut()) == 0
        };
        if has_ended || length > 0 {
            return Some(start[..length as usize].to_vec());
        }
        if began.elapsed() > timeout {
            return None;
        }
        thread::sleep(POLL_INTERVAL);
    }
}

/// `file` shares its position with whoever gave it to us.
fn peek_file(mut file: File) -> io::Result<Vec<u8>> {
    let mut start = Vec::new();
    if file.stream_position()? == 0 {
        let read = (&file).take(PEEK_BYTES as u64).read_to_end(&mut start);
        file.rewind().and(read)?;
    }
    Ok(start)
}
