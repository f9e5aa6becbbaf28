//! The channel as a named pipe.
//!
//! Its access list admits only our user. Anyone may create a pipe of any name, so both ends also check that this one
//! is owned by us, which another user can't fake.

use crate::host::os::{
    dirs,
    windows::{Allocation, User, check, is_code, own, wide},
};
use std::{
    fs::File,
    io::{self, Read, Write},
    mem,
    os::windows::{
        fs::OpenOptionsExt,
        io::{AsRawHandle, OwnedHandle},
    },
    path::Path,
    ptr,
    time::{Duration, Instant},
};
use tokio::net::windows::named_pipe::{NamedPipeServer, ServerOptions};
use windows_sys::{
    Win32::{
        Foundation::{ERROR_IO_PENDING, ERROR_OPERATION_ABORTED, ERROR_PIPE_BUSY, HANDLE, WAIT_OBJECT_0},
        Security::{
            Authorization::{ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1},
            SECURITY_ATTRIBUTES,
        },
        Storage::FileSystem::{FILE_FLAG_OVERLAPPED, ReadFile, SECURITY_IDENTIFICATION, WriteFile},
        System::{
            IO::{CancelIoEx, GetOverlappedResult, OVERLAPPED},
            Pipes::WaitNamedPipeW,
            Threading::{CreateEventW, INFINITE, WaitForSingleObject},
        },
    },
    core::BOOL,
};

pub type Stream = NamedPipeServer;

#[derive(Debug)]
pub struct Connection {
    pipe: File,
    /// Signalled when the read or write in progress has ended.
    finished: OwnedHandle,
    timeout: Option<Duration>,
}

/// Fails with `NotFound` when no daemon is listening.
pub fn connect(state_dir: &Path, timeout: Duration) -> io::Result<Connection> {
    let (user, began) = (User::current()?, Instant::now());
    let name = pipe_name(&user, state_dir);
    let mut options = File::options();
    // The other end may learn who we are, but not act as us.
    options.read(true).write(true).custom_flags(FILE_FLAG_OVERLAPPED).security_qos_flags(SECURITY_IDENTIFICATION);
    let pipe = loop {
        match options.open(&name) {
            Err(error) if is_code(&error, ERROR_PIPE_BUSY) => {
                let left = timeout.checked_sub(began.elapsed()).ok_or(io::ErrorKind::TimedOut)?;
                // SAFETY: The name ends in NUL.
                unsafe { WaitNamedPipeW(wide(&name).as_ptr(), millis(left)) };
            }
            opened => break opened?,
        }
    };
    if User::owning(&pipe)? != user {
        return Err(super::foreign_daemon());
    }
    // SAFETY: The call accepts null for both pointers, and returns a new handle or null.
    let finished = unsafe { own(CreateEventW(ptr::null(), 1, 0, ptr::null())) }?;
    Ok(Connection { pipe, finished, timeout: Some(timeout) })
}

pub fn peer(_stream: &Stream) -> io::Result<super::Peer> {
    Ok(super::Peer { is_visible: true, is_owner: false, is_guest: false })
}

impl Connection {
    pub fn sees_daemon(&self) -> bool {
        true
    }

    /// Bounds each later read and write. `None` waits for ever.
    pub fn set_timeout(&mut self, timeout: Option<Duration>) -> io::Result<()> {
        self.timeout = timeout;
        Ok(())
    }

    /// Begins a read or write, and doesn't return until the system has finished with its buffer.
    fn transfer(&mut self, begin: impl FnOnce(HANDLE, *mut OVERLAPPED) -> BOOL) -> io::Result<usize> {
        let pipe = self.pipe.as_raw_handle();
        let mut operation = OVERLAPPED { hEvent: self.finished.as_raw_handle(), ..OVERLAPPED::default() };
        let operation = &raw mut operation;
        match check(begin(pipe, operation)) {
            Err(error) if !is_code(&error, ERROR_IO_PENDING) => return Err(error),
            _ => {}
        }
        let mut length = 0;
        // SAFETY: The handles are open, and the last call waits for the operation to end, cancelled or not.
        let ended = unsafe {
            if WaitForSingleObject(self.finished.as_raw_handle(), self.timeout.map_or(INFINITE, millis))
                != WAIT_OBJECT_0
            {
                CancelIoEx(pipe, operation);
            }
            check(GetOverlappedResult(pipe, operation, &mut length, 1))
        };
        match ended {
            Err(error) if is_code(&error, ERROR_OPERATION_ABORTED) => Err(io::ErrorKind::TimedOut.into()),
            ended => ended.map(|()| length as usize),
        }
    }
}

impl Read for Connection {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let (start, size) = (buffer.as_mut_ptr(), u32::try_from(buffer.len()).unwrap_or(u32::MAX));
        // SAFETY: The buffer is writable for `size` bytes until `transfer` returns.
        match self.transfer(|pipe, operation| unsafe { ReadFile(pipe, start, size, ptr::null_mut(), operation) }) {
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(0),
            read => read,
        }
    }
}

impl Write for Connection {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let (start, size) = (bytes.as_ptr(), u32::try_from(bytes.len()).unwrap_or(u32::MAX));
        // SAFETY: The bytes are readable for `size` until `transfer` returns.
        self.transfer(|pipe, operation| unsafe { WriteFile(pipe, start, size, ptr::null_mut(), operation) })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[derive(Debug)]
pub struct Listener {
    user: User,
    name: String,
    /// The instance that the next caller gets. There is always one, or a caller would think that we had gone.
    next: NamedPipeServer,
}

impl Listener {
    /// The caller must hold the daemon's lock.
    pub fn bind(state_dir: &Path) -> io::Result<Self> {
        let user = User::current()?;
        let name = pipe_name(&user, state_dir);
        // Demanding to be the first instance would fail while a caller of the last daemon is still connected.
        let next = new_instance(&user, &name)?;
        if User::owning(&next)? != user {
            return Err(super::foreign_daemon());
        }
        Ok(Self { user, name, next })
    }

    /// Waits for the next caller. Safe to cancel.
    pub async fn accept(&mut self) -> io::Result<Stream> {
        let connected = self.next.connect().await;
        let stream = mem::replace(&mut self.next, new_instance(&self.user, &self.name)?);
        connected.map(|()| stream)
    }
}

/// A pipe lasts as long as its listener.
pub fn is_deleted(_state_dir: &Path) -> bool {
    false
}

fn pipe_name(user: &User, state_dir: &Path) -> String {
    format!(r"\\.\pipe\andon-{}-{}", user.as_str(), dirs::fingerprint(state_dir))
}

fn new_instance(user: &User, name: &str) -> io::Result<NamedPipeServer> {
    // Owned by the user, even when elevated; all access for that user; nothing inherited.
    let rules = wide(format!("O:{0}D:P(A;;GA;;;{0})", user.as_str()));
    let mut descriptor = Allocation::empty();
    // SAFETY: The rules end in NUL, and the descriptor outlives the attributes that point to it.
    unsafe {
        check(ConvertStringSecurityDescriptorToSecurityDescriptorW(
            rules.as_ptr(),
            SDDL_REVISION_1,
            &mut descriptor.0,
            ptr::null_mut(),
        ))?;
        let mut attributes = SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: descriptor.0,
            bInheritHandle: 0,
        };
        ServerOptions::new().create_with_security_attributes_raw(name, (&raw mut attributes).cast())
    }
}

/// Zero and the largest value have meanings of their own.
fn millis(span: Duration) -> u32 {
    u32::try_from(span.as_millis()).unwrap_or(u32::MAX).clamp(1, INFINITE - 1)
}
