//! Processes on macOS, from libproc and kqueue. A start time is in microseconds since 1970.

use crate::{base::time::Millis, model::process::Process};
use rustix::{
    event::kqueue::{self, Event, EventFilter, EventFlags, ProcessEvents},
    process::Pid,
};
use std::{
    io, mem,
    os::fd::OwnedFd,
    path::{Path, PathBuf},
    ptr,
};

/// A client has a few dozen children at most. Any beyond these are not looked at.
const MOST_CHILDREN: usize = 1024;

/// Any descriptors of a process beyond these are not looked at.
const MOST_DESCRIPTORS: usize = 10_240;

/// More processes than macOS lets all users have together.
const MOST_PROCESSES: usize = 32_768;

pub fn start(pid: u32) -> io::Result<Option<u64>> {
    Ok(describe(pid).map(|process| process.pbi_start_tvsec * 1_000_000 + process.pbi_start_tvusec))
}

pub fn is_stopped(pid: u32) -> bool {
    describe(pid).is_some_and(|process| process.pbi_status == libc::SSTOP)
}

pub fn start_time(process: Process) -> Millis {
    Millis((process.start / 1000).cast_signed())
}

pub fn parent(pid: u32) -> Option<u32> {
    Some(outline(pid)?.pbsi_ppid)
}

pub fn name(pid: u32) -> Option<String> {
    Some(text(&outline(pid)?.pbsi_comm))
}

/// What is told of any user's process. A terminal starts its shells through `login`, which is root's.
fn outline(pid: u32) -> Option<libc::proc_bsdshortinfo> {
    // SAFETY: The structure is plain integers.
    let process: libc::proc_bsdshortinfo = unsafe { ask(pid, libc::PROC_PIDT_SHORTBSDINFO) }?;
    (process.pbsi_status != libc::SZOMB).then_some(process)
}

pub fn user(pid: u32) -> Option<u32> {
    Some(describe(pid)?.pbi_uid)
}

pub fn arguments(pid: u32) -> Vec<String> {
    arguments_and_environment(pid).0
}

/// Each variable as `NAME=value`. macOS hides those of its own programs.
pub fn environment(pid: u32) -> Vec<String> {
    arguments_and_environment(pid).1
}

fn arguments_and_environment(pid: u32) -> (Vec<String>, Vec<String>) {
    // The area holds the count, the program's path, NULs as padding, the arguments and then the environment.
    let area = argument_area(pid).unwrap_or_default();
    let Some((count, strings)) = area.split_first_chunk() else { return Default::default() };
    let words = strings.split(|&byte| byte == 0).skip(1).skip_while(|padding| padding.is_empty());
    let mut words = words.map(|word| String::from_utf8_lossy(word).into_owned());
    let arguments = words.by_ref().take(u32::from_ne_bytes(*count) as usize).collect();
    (arguments, words.filter(|pair| pair.contains('=')).collect())
}

/// Every process of ours, with its program's name.
pub fn names() -> Vec<(u32, String)> {
    let mut pids = vec![0_u32; MOST_PROCESSES];
    let size = size_of_val(&pids[..]) as libc::c_int;
    // SAFETY: The buffer is writable for `size` bytes.
    unsafe { libc::proc_listallpids(pids.as_mut_ptr().cast(), size) };
    pids.into_iter().filter(|&pid| pid != 0).filter_map(|pid| Some((pid, text(&describe(pid)?.pbi_comm)))).collect()
}

/// Another process's open files are not looked into here.
pub fn positions_in(_pid: u32, _name: &str) -> Vec<u64> {
    Vec::new()
}

/// Whether the process has the file open. `file` has no links in it.
pub fn has_open(pid: u32, file: &Path) -> bool {
    /// `PROC_PIDFDVNODEPATHINFO`, and its answer.
    const PATH_OF_DESCRIPTOR: libc::c_int = 2;
    #[repr(C)]
    struct Described {
        /// A `proc_fileinfo`.
        _state: [u64; 3],
        file: libc::vnode_info_path,
    }
    let Ok(pid) = libc::c_int::try_from(pid) else { return false };
    let mut listed = vec![libc::proc_fdinfo { proc_fd: 0, proc_fdtype: 0 }; MOST_DESCRIPTORS];
    let size = size_of_val(&listed[..]) as libc::c_int;
    // SAFETY: The buffer is writable for `size` bytes.
    let written = unsafe { libc::proc_pidinfo(pid, libc::PROC_PIDLISTFDS, 0, listed.as_mut_ptr().cast(), size) };
    listed.truncate(usize::try_from(written).unwrap_or(0) / size_of::<libc::proc_fdinfo>());
    listed.iter().filter(|open| open.proc_fdtype == libc::PROX_FDTYPE_VNODE.cast_unsigned()).any(|open| {
        let size = size_of::<Described>() as libc::c_int;
        // SAFETY: The structure is plain integers, and is writable for `size` bytes.
        let (written, answer) = unsafe {
            let mut answer: Described = mem::zeroed();
            (libc::proc_pidfdinfo(pid, open.proc_fd, PATH_OF_DESCRIPTOR, (&raw mut answer).cast(), size), answer)
        };
        written == size && Path::new(&text(answer.file.vip_path.as_flattened())) == file
    })
}

/// The process's working directory.
pub fn directory(pid: u32) -> Option<PathBuf> {
    // SAFETY: The structure is plain integers.
    let paths: libc::proc_vnodepathinfo = unsafe { ask(pid, libc::PROC_PIDVNODEPATHINFO) }?;
    Some(text(paths.pvi_cdir.vip_path.as_flattened())).filter(|path| !path.is_empty()).map(PathBuf::from)
}

/// The device number of the process's terminal, if it has one.
pub fn terminal(pid: u32) -> Option<u64> {
    Some(describe(pid)?.e_tdev).filter(|&device| device != u32::MAX).map(u64::from)
}

fn text(field: &[libc::c_char]) -> String {
    let bytes: Vec<_> = field.iter().map(|byte| byte.cast_unsigned()).take_while(|&byte| byte != 0).collect();
    String::from_utf8_lossy(&bytes).into_owned()
}

pub fn children(pid: u32) -> Vec<u32> {
    let mut children = vec![0_u32; MOST_CHILDREN];
    let size = size_of_val(&children[..]) as libc::c_int;
    // SAFETY: The buffer is writable for `size` bytes.
    unsafe { libc::proc_listchildpids(pid.cast_signed(), children.as_mut_ptr().cast(), size) };
    children.retain(|&child| child != 0);
    children
}

/// A descriptor that becomes readable when the process exits.
pub fn exit_descriptor(pid: Pid) -> io::Result<OwnedFd> {
    let queue = kqueue::kqueue()?;
    let exit = Event::new(EventFilter::Proc { pid, flags: ProcessEvents::EXIT }, EventFlags::ADD, ptr::null_mut());
    let mut no_events: [Event; 0] = [];
    // SAFETY: The event names no descriptor that could be closed.
    unsafe { kqueue::kevent(&queue, &[exit], &mut no_events, None) }?;
    Ok(queue)
}

/// `None` for a zombie, and for another user's process, which can't be one of ours.
fn describe(pid: u32) -> Option<libc::proc_bsdinfo> {
    // SAFETY: The structure is plain integers.
    let process: libc::proc_bsdinfo = unsafe { ask(pid, libc::PROC_PIDTBSDINFO) }?;
    (process.pbi_status != libc::SZOMB).then_some(process)
}

/// # Safety
///
/// Any bytes must make a valid `T`.
unsafe fn ask<T>(pid: u32, question: libc::c_int) -> Option<T> {
    let size = size_of::<T>() as libc::c_int;
    // SAFETY: The caller vouches for `T`, which is writable for `size` bytes.
    unsafe {
        let mut answer: T = mem::zeroed();
        let written = libc::proc_pidinfo(pid.try_into().ok()?, question, 0, (&raw mut answer).cast(), size);
        (written == size).then_some(answer)
    }
}

fn argument_area(pid: u32) -> Option<Vec<u8>> {
    let mut name = [libc::CTL_KERN, libc::KERN_PROCARGS2, pid.try_into().ok()?];
    let mut read = |buffer: *mut u8, size: &mut usize| {
        // SAFETY: The buffer is null, which asks for the size, or is writable for `size` bytes.
        (unsafe { libc::sysctl(name.as_mut_ptr(), 3, buffer.cast(), size, ptr::null_mut(), 0) } == 0).then_some(())
    };
    let mut size = 0;
    read(ptr::null_mut(), &mut size)?;
    // The estimate may leave out the program's path, and a short buffer gets the wrong end of the area.
    size += libc::PATH_MAX as usize;
    let mut area = vec![0; size];
    read(area.as_mut_ptr(), &mut size)?;
    area.truncate(size);
    Some(area)
}
