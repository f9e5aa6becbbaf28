//! What the other modules share of the Windows API: errors, strings, handles and users.

use std::{
    ffi::{OsStr, c_void},
    io,
    os::windows::{
        ffi::OsStrExt,
        io::{AsRawHandle, FromRawHandle, OwnedHandle},
    },
    path::{Path, PathBuf},
    ptr, slice,
};
use windows_sys::{
    Win32::{
        Foundation::{HANDLE, INVALID_HANDLE_VALUE, LocalFree},
        Security::{
            Authorization::{ConvertSidToStringSidW, GetSecurityInfo, SE_KERNEL_OBJECT},
            GetTokenInformation, OWNER_SECURITY_INFORMATION, PSID, TOKEN_QUERY, TOKEN_USER, TokenUser,
        },
        Storage::FileSystem::GetShortPathNameW,
        System::Threading::{
            GetCurrentProcess, OpenProcess, OpenProcessToken, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_SYNCHRONIZE,
            QueryFullProcessImageNameW,
        },
    },
    core::BOOL,
};

/// A command line or a path has at most this many UTF-16 units.
pub const LONGEST_STRING: usize = 32_768;

pub fn check(succeeded: BOOL) -> io::Result<()> {
    if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

pub fn is_code(error: &io::Error, code: u32) -> bool {
    error.raw_os_error() == Some(code.cast_signed())
}

/// UTF-16 with a final NUL.
pub fn wide(text: impl AsRef<OsStr>) -> Vec<u16> {
    text.as_ref().encode_wide().chain([0]).collect()
}

/// # Safety
///
/// `handle` must be what a call has just returned: a new handle, or its way of saying that it failed.
pub unsafe fn own(handle: HANDLE) -> io::Result<OwnedHandle> {
    if handle.is_null() || handle == INVALID_HANDLE_VALUE {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: The handle is open, and the caller says that nothing else owns it.
    Ok(unsafe { OwnedHandle::from_raw_handle(handle) })
}

/// Enough access to ask about the process and wait for it, which even an elevated process of ours allows.
pub fn open_process(pid: u32) -> io::Result<OwnedHandle> {
    // SAFETY: The call takes no pointer, and returns a new handle or null.
    unsafe { own(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_SYNCHRONIZE, 0, pid)) }
}

/// The path of the program that a process runs.
pub fn program(process: &OwnedHandle) -> Option<String> {
    let (mut path, mut length) = (vec![0; LONGEST_STRING], LONGEST_STRING as u32);
    // SAFETY: The handle is open, and the buffer is as long as stated.
    check(unsafe { QueryFullProcessImageNameW(process.as_raw_handle(), 0, path.as_mut_ptr(), &mut length) }).ok()?;
    Some(String::from_utf16_lossy(path.get(..length as usize)?))
}

/// `None` if the path does not exist. A part that has no 8.3 name keeps its own.
pub fn short_path(path: &Path) -> Option<PathBuf> {
    let (long, mut short) = (wide(path.components().collect::<PathBuf>()), vec![0; LONGEST_STRING]);
    // SAFETY: The path ends in NUL, and the buffer is as long as stated.
    let length = unsafe { GetShortPathNameW(long.as_ptr(), short.as_mut_ptr(), LONGEST_STRING as u32) };
    String::from_utf16(short.get(..length as usize).filter(|short| !short.is_empty())?).ok().map(PathBuf::from)
}

/// Memory that the system allocated for us.
pub struct Allocation(pub *mut c_void);

impl Allocation {
    pub fn empty() -> Self {
        Self(ptr::null_mut())
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: The pointer is null or came from `LocalAlloc`, and is freed only here.
        unsafe { LocalFree(self.0) };
    }
}

/// A security identifier, such as `S-1-5-21-…-1001`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct User(String);

impl User {
    pub fn current() -> io::Result<Self> {
        // SAFETY: The call has no preconditions.
        Self::of_process(unsafe { GetCurrentProcess() })
    }

    pub fn of_pid(pid: u32) -> io::Result<Self> {
        Self::of_process(open_process(pid)?.as_raw_handle())
    }

    pub fn owning(object: &impl AsRawHandle) -> io::Result<Self> {
        let (mut owner, mut descriptor) = (ptr::null_mut(), Allocation::empty());
        // SAFETY: The handle is open. `owner` points into `descriptor`, which outlives its use.
        unsafe {
            match GetSecurityInfo(
                object.as_raw_handle(),
                SE_KERNEL_OBJECT,
                OWNER_SECURITY_INFORMATION,
                &mut owner,
                ptr::null_mut(),
                ptr::null_mut(),
                ptr::null_mut(),
                &mut descriptor.0,
            ) {
                0 => Self::from_sid(owner),
                code => Err(io::Error::from_raw_os_error(code.cast_signed())),
            }
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn of_process(process: HANDLE) -> io::Result<Self> {
        // A `TOKEN_USER` and the longest identifier take 84 bytes.
        let mut buffer = [0_usize; 32];
        let (mut token, mut length) = (ptr::null_mut(), 0);
        // SAFETY: The buffer is aligned and as long as stated, and on success starts with a `TOKEN_USER`.
        unsafe {
            check(OpenProcessToken(process, TOKEN_QUERY, &mut token))?;
            let (token, size) = (own(token)?, size_of_val(&buffer) as u32);
            check(GetTokenInformation(
                token.as_raw_handle(),
                TokenUser,
                buffer.as_mut_ptr().cast(),
                size,
                &mut length,
            ))?;
            Self::from_sid((*buffer.as_ptr().cast::<TOKEN_USER>()).User.Sid)
        }
    }

    /// # Safety
    ///
    /// `sid` must be null or point to a security identifier.
    unsafe fn from_sid(sid: PSID) -> io::Result<Self> {
        let mut text = ptr::null_mut();
        // SAFETY: On success, `text` is a string that ends in NUL and is ours to free.
        unsafe {
            check(ConvertSidToStringSidW(sid, &mut text))?;
            let _freed = Allocation(text.cast());
            let length = (0..).take_while(|&at| *text.add(at) != 0).count();
            Ok(Self(String::from_utf16_lossy(slice::from_raw_parts(text, length))))
        }
    }
}
