//! Processes on Windows. A start time is in units of 100 ns since 1601.

use crate::{
    base::time::Millis,
    host::os::windows::{LONGEST_STRING, check, is_code, open_process, own, program},
    model::process::Process,
};
use std::{
    ffi::c_void,
    fs::OpenOptions,
    io, mem,
    os::windows::{
        fs::OpenOptionsExt,
        io::{AsRawHandle, OwnedHandle},
    },
    path::{Path, PathBuf},
    ptr, slice,
    sync::Arc,
};
use tokio::sync::Notify;
use windows_sys::{
    Wdk::System::Threading::{
        NtQueryInformationProcess, PROCESSINFOCLASS, ProcessBasicInformation, ProcessCommandLineInformation,
    },
    Win32::{
        Foundation::{
            ERROR_ACCESS_DENIED, ERROR_INVALID_PARAMETER, FILETIME, HANDLE, INVALID_HANDLE_VALUE, UNICODE_STRING,
            WAIT_OBJECT_0,
        },
        Storage::FileSystem::FILE_READ_ATTRIBUTES,
        System::{
            Diagnostics::{
                Debug::ReadProcessMemory,
                ToolHelp::{
                    CreateToolhelp32Snapshot, PROCESSENTRY32W, Process32FirstW, Process32NextW, TH32CS_SNAPPROCESS,
                },
            },
            Threading::{
                GetProcessTimes, INFINITE, OpenProcess, PROCESS_QUERY_LIMITED_INFORMATION, PROCESS_VM_READ,
                RegisterWaitForSingleObject, UnregisterWaitEx, WT_EXECUTEONLYONCE, WaitForSingleObject,
            },
        },
    },
};

pub fn start(pid: u32) -> io::Result<Option<u64>> {
    let process = match open_process(pid) {
        // There is no such pid, or it has passed to another user.
        Err(error) if is_code(&error, ERROR_INVALID_PARAMETER) || is_code(&error, ERROR_ACCESS_DENIED) => {
            return Ok(None);
        }
        opened => opened?,
    };
    let [mut created, mut exited, mut kernel, mut user] = [FILETIME::default(); 4];
    // SAFETY: The handle is open, and the pointers are to live values.
    unsafe {
        // A process that has ended can be opened for as long as anyone holds a handle to it.
        if WaitForSingleObject(process.as_raw_handle(), 0) == WAIT_OBJECT_0 {
            return Ok(None);
        }
        check(GetProcessTimes(process.as_raw_handle(), &mut created, &mut exited, &mut kernel, &mut user))?;
    }
    Ok(Some(u64::from(created.dwHighDateTime) << 32 | u64::from(created.dwLowDateTime)))
}

/// Whether the process exists but can't be opened: another user's, or an elevated one of ours from another logon.
pub fn refuses_us(pid: u32) -> bool {
    open_process(pid).is_err_and(|error| is_code(&error, ERROR_ACCESS_DENIED))
}

/// The start time from the system's list of all processes, which needs no access to this one but takes milliseconds.
pub fn listed_start(pid: u32) -> Option<u64> {
    /// `SystemProcessInformation`. An entry begins with the distance to the next, and 64-bit Windows has the start time
    /// and the pid at these bytes of it.
    const ALL_PROCESSES: i32 = 5;
    const START: usize = 32;
    const PID: usize = 80;
    #[link(name = "ntdll")]
    unsafe extern "system" {
        fn NtQuerySystemInformation(class: i32, answer: *mut u64, size: u32, needed: *mut u32) -> i32;
    }
    let mut needed = 0;
    // SAFETY: With no buffer, the call only writes the size that it needs.
    unsafe { NtQuerySystemInformation(ALL_PROCESSES, ptr::null_mut(), 0, &mut needed) };
    // Twice that, for the processes that start meanwhile.
    let mut words = vec![0_u64; needed as usize / 4];
    let size = size_of_val(&words[..]) as u32;
    // SAFETY: The buffer is aligned, and writable for `size` bytes.
    if unsafe { NtQuerySystemInformation(ALL_PROCESSES, words.as_mut_ptr(), size, &mut needed) } < 0 {
        return None;
    }
    let list: Vec<u8> = words.into_iter().flat_map(u64::to_le_bytes).collect();
    let word = |at: usize| Some(u64::from_le_bytes(*list.get(at..)?.first_chunk()?));
    let next = |&entry: &usize| Some(entry + word(entry)? as u32 as usize).filter(|next| *next > entry);
    word(std::iter::successors(Some(0), next).find(|entry| word(entry + PID) == Some(pid.into()))? + START)
}

pub fn start_time(process: Process) -> Millis {
    Millis::from_file_time(process.start.cast_signed())
}

pub fn parent(pid: u32) -> Option<u32> {
    // `PROCESS_BASIC_INFORMATION` is six words, the last of them the parent's pid.
    let mut words = [0; 6];
    query(&open_process(pid).ok()?, ProcessBasicInformation, &mut words)?;
    let parent = u32::try_from(words[5]).ok()?;
    // The number stays after the parent has gone, and may since have been reused.
    (start(parent).ok()?? <= start(pid).ok()??).then_some(parent)
}

pub fn arguments(pid: u32) -> Vec<String> {
    let Ok(process) = open_process(pid) else { return Vec::new() };
    command_line(&process).map_or_else(|| program(&process).into_iter().collect(), |line| split(&line))
}

pub fn name(pid: u32) -> Option<String> {
    program(&open_process(pid).ok()?)
}

pub fn children(pid: u32) -> Vec<u32> {
    let children = entries().into_iter().filter(|entry| entry.th32ParentProcessID == pid);
    children.map(|entry| entry.th32ProcessID).filter(|&child| parent(child) == Some(pid)).collect()
}

/// Every process, with its program's name.
pub fn names() -> Vec<(u32, String)> {
    let name = |units: &[u16]| String::from_utf16_lossy(units.split(|&unit| unit == 0).next().unwrap_or_default());
    entries().iter().map(|entry| (entry.th32ProcessID, name(&entry.szExeFile))).collect()
}

fn entries() -> Vec<PROCESSENTRY32W> {
    let mut entries = Vec::new();
    let mut entry = PROCESSENTRY32W { dwSize: size_of::<PROCESSENTRY32W>() as u32, ..PROCESSENTRY32W::default() };
    // SAFETY: The snapshot is a new handle, and `entry` states its own size.
    unsafe {
        let Ok(snapshot) = own(CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0)) else { return entries };
        let mut found = Process32FirstW(snapshot.as_raw_handle(), &mut entry);
        while found != 0 {
            entries.push(entry);
            found = Process32NextW(snapshot.as_raw_handle(), &mut entry);
        }
    }
    entries
}

/// Another process's open files are not looked into here.
pub fn positions_in(_pid: u32, _name: &str) -> Vec<u64> {
    Vec::new()
}

/// The process's working directory.
pub fn directory(pid: u32) -> Option<PathBuf> {
    let parameters = Parameters::of(pid)?;
    // A `UNICODE_STRING` is two words: the length in bytes is the low 16 bits of the first, and the second points.
    let [length, text] = [0, 8].map(|word| parameters.word(Parameters::DIRECTORY + word));
    let path = String::from_utf16_lossy(&read_memory(&parameters.process, text?, (length? & 0xffff) / 2)?);
    // Collecting the parts drops the final backslash.
    Some(Path::new(&path).components().collect())
}

/// Each variable as `NAME=value`.
pub fn environment(pid: u32) -> Vec<String> {
    /// Far more than any shell passes on.
    const MOST_BYTES: usize = 1 << 20;
    let block = Parameters::of(pid).and_then(|parameters| {
        let size = parameters.word(Parameters::ENVIRONMENT_SIZE)?.min(MOST_BYTES);
        read_memory::<u16>(&parameters.process, parameters.word(Parameters::ENVIRONMENT)?, size / 2)
    });
    let block = block.unwrap_or_default();
    block.split(|&unit| unit == 0).take_while(|pair| !pair.is_empty()).map(String::from_utf16_lossy).collect()
}

/// Whether the process has the file open.
pub fn has_open(pid: u32, file: &Path) -> bool {
    /// `FileProcessIdsUsingFileInformation`. Its answer is a count, and then that many pids, a word each.
    const USERS_OF_FILE: i32 = 47;
    #[link(name = "ntdll")]
    unsafe extern "system" {
        fn NtQueryInformationFile(file: HANDLE, status: *mut usize, answer: *mut usize, size: u32, class: i32) -> i32;
    }
    // Access to the attributes alone conflicts with no lock and no other program's way of sharing.
    let Ok(file) = OpenOptions::new().access_mode(FILE_READ_ATTRIBUTES).open(file) else { return false };
    let (mut status, mut answer) = ([0_usize; 2], [0_usize; 64]);
    let size = size_of_val(&answer) as u32;
    // SAFETY: `status` has the size of an `IO_STATUS_BLOCK`, and `answer` is writable for `size` bytes.
    let outcome = unsafe {
        NtQueryInformationFile(file.as_raw_handle(), status.as_mut_ptr(), answer.as_mut_ptr(), size, USERS_OF_FILE)
    };
    outcome >= 0 && answer[1..].iter().take(answer[0] as u32 as usize).any(|user| *user == pid as usize)
}

/// The handle of the process's console, if it has one. Unlike a Unix device number it means nothing to another process.
pub fn terminal(pid: u32) -> Option<u64> {
    // Zero and small negative numbers stand for the ways of having no console.
    Parameters::of(pid)?.word(Parameters::CONSOLE).filter(|handle| handle.cast_signed() > 0).map(|handle| handle as u64)
}

/// Where a process keeps what it was started with: its `RTL_USER_PROCESS_PARAMETERS`, as 64-bit Windows lays them out.
struct Parameters {
    process: OwnedHandle,
    address: usize,
}

impl Parameters {
    /// Where the process environment block points to them.
    const POINTER: usize = 0x20;
    const CONSOLE: usize = 0x10;
    const DIRECTORY: usize = 0x38;
    const ENVIRONMENT: usize = 0x80;
    const ENVIRONMENT_SIZE: usize = 0x3f0;

    fn of(pid: u32) -> Option<Self> {
        // SAFETY: The call takes no pointer, and returns a new handle or null.
        let process = unsafe { own(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ, 0, pid)) }.ok()?;
        // The second word of `PROCESS_BASIC_INFORMATION` is the address of the process environment block.
        let mut words = [0; 6];
        query(&process, ProcessBasicInformation, &mut words)?;
        let block = Self { process, address: words[1] };
        Some(Self { address: block.word(Self::POINTER)?, ..block })
    }

    fn word(&self, offset: usize) -> Option<usize> {
        read_memory(&self.process, self.address.checked_add(offset)?, 1)?.pop()
    }
}

/// Reads `count` integers from another process.
fn read_memory<T: From<u16> + Copy>(process: &OwnedHandle, address: usize, count: usize) -> Option<Vec<T>> {
    let mut values = vec![T::from(0); count];
    let (from, size) = (ptr::without_provenance(address), size_of_val(&values[..]));
    // SAFETY: The handle is open, the buffer is integers and as long as stated, and the system checks the address.
    check(unsafe {
        ReadProcessMemory(process.as_raw_handle(), from, values.as_mut_ptr().cast(), size, ptr::null_mut())
    })
    .ok()?;
    Some(values)
}

/// A wait in the system's thread pool, which serves any number of processes.
pub struct ExitWatch {
    registration: HANDLE,
    exited: Arc<Notify>,
    _process: OwnedHandle,
}

// SAFETY: A wait may be unregistered from any thread.
unsafe impl Send for ExitWatch {}

impl ExitWatch {
    pub fn new(pid: u32) -> io::Result<Self> {
        unsafe extern "system" fn wake(exited: *mut c_void, _timed_out: u8) {
            // SAFETY: The watch keeps the `Notify` until no callback can run.
            unsafe { &*exited.cast::<Notify>() }.notify_one();
        }

        let (process, exited, mut registration) = (open_process(pid)?, Arc::new(Notify::new()), ptr::null_mut());
        let (handle, context) = (process.as_raw_handle(), Arc::as_ptr(&exited).cast());
        // SAFETY: The handle and the context both outlive the registration.
        check(unsafe {
            RegisterWaitForSingleObject(&mut registration, handle, Some(wake), context, INFINITE, WT_EXECUTEONLYONCE)
        })?;
        Ok(Self { registration, exited, _process: process })
    }

    pub async fn wait(self) -> io::Result<()> {
        self.exited.notified().await;
        Ok(())
    }
}

impl Drop for ExitWatch {
    fn drop(&mut self) {
        // SAFETY: The registration is live. With this argument the call also waits for a callback in progress.
        unsafe { UnregisterWaitEx(self.registration, INVALID_HANDLE_VALUE) };
    }
}

fn query(process: &OwnedHandle, class: PROCESSINFOCLASS, buffer: &mut [usize]) -> Option<()> {
    let (start, size) = (buffer.as_mut_ptr().cast(), size_of_val(buffer) as u32);
    // SAFETY: The handle is open, and the buffer is aligned and as long as stated.
    (unsafe { NtQueryInformationProcess(process.as_raw_handle(), class, start, size, ptr::null_mut()) } >= 0)
        .then_some(())
}

fn command_line(process: &OwnedHandle) -> Option<String> {
    let mut buffer = vec![0; (size_of::<UNICODE_STRING>() + 2 * LONGEST_STRING) / size_of::<usize>()];
    query(process, ProcessCommandLineInformation, &mut buffer)?;
    // SAFETY: The buffer now starts with a `UNICODE_STRING` that points into the rest of it, unless it is empty.
    unsafe {
        let line = &*buffer.as_ptr().cast::<UNICODE_STRING>();
        (line.Length > 0)
            .then(|| String::from_utf16_lossy(slice::from_raw_parts(line.Buffer, (line.Length / 2).into())))
    }
}

/// Splits at spaces outside quotes, which is exact enough to recognise a command.
/// The system's own function is in shell32, which every hook would then have to load.
fn split(line: &str) -> Vec<String> {
    let (mut words, mut word, mut quoted) = (Vec::new(), String::new(), false);
    for character in line.chars().chain([' ']) {
        match character {
            '"' if !word.ends_with('\\') => quoted = !quoted,
            ' ' if !quoted => words.extend(Some(mem::take(&mut word)).filter(|word| !word.is_empty())),
            _ => word.push(character),
        }
    }
    words
}
