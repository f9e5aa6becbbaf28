//! What tells this machine from another. Each is empty where the system doesn't say, and on Windows, where andon's
//! state is in a folder that is never shared.

use std::path::Path;

/// The same in every container on this kernel, and different after a restart.
pub fn boot_id() -> String {
    #[cfg(target_os = "linux")]
    return first_line("/proc/sys/kernel/random/boot_id").unwrap_or_default();
    #[cfg(target_os = "macos")]
    {
        let mut text = [0_u8; 64];
        let (name, mut size) = (c"kern.bootsessionuuid".as_ptr(), text.len());
        // SAFETY: The name ends in NUL, and the buffer is writable for `size` bytes.
        unsafe { libc::sysctlbyname(name, text.as_mut_ptr().cast(), &mut size, std::ptr::null_mut(), 0) };
        String::from_utf8_lossy(&text).trim_end_matches('\0').to_owned()
    }
    #[cfg(windows)]
    String::new()
}

/// Outlasts a restart. Machines cloned from one image may share it.
pub fn id() -> String {
    #[cfg(target_os = "linux")]
    return first_line("/etc/machine-id").unwrap_or_default();
    #[cfg(target_os = "macos")]
    {
        let (mut id, timeout) = ([0_u8; 16], libc::timespec { tv_sec: 1, tv_nsec: 0 });
        // SAFETY: The call writes 16 bytes, and only reads the timeout.
        unsafe { libc::gethostuuid(id.as_mut_ptr(), &timeout) };
        format!("{:032x}", u128::from_be_bytes(id))
    }
    #[cfg(windows)]
    String::new()
}

pub fn host_name() -> String {
    #[cfg(unix)]
    return rustix::system::uname().nodename().to_string_lossy().into_owned();
    #[cfg(windows)]
    String::new()
}

/// Whether the directory is on a file system that is made for several machines to mount.
#[cfg(target_os = "linux")]
pub fn is_on_network(directory: &Path) -> bool {
    /// NFS, SMB in three forms, AFS in two, Ceph, Lustre, GPFS, BeeGFS, GFS2, OCFS2, 9P, VirtualBox's
    /// shared folders, and FUSE, which is how sshfs, GlusterFS and virtiofs appear.
    const KINDS: [u32; 15] = [
        0x6969,
        0x517b,
        0xff53_4d42,
        0xfe53_4d42,
        0x5346_414f,
        0x6b41_4653,
        0x00c3_6400,
        0x0bd0_0bd0,
        0x4750_4653,
        0x1983_0326,
        0x0116_1970,
        0x7461_636f,
        0x0102_1997,
        0x786f_4256,
        0x6573_5546,
    ];
    rustix::fs::statfs(directory).is_ok_and(|system| KINDS.contains(&(system.f_type as u32)))
}

/// Only clones need this, and on the other systems no two machines have one id.
#[cfg(not(target_os = "linux"))]
pub fn is_on_network(_directory: &Path) -> bool {
    false
}

#[cfg(target_os = "linux")]
fn first_line(path: &str) -> Option<String> {
    let mut buffer = [0; 64];
    let length = std::io::Read::read(&mut std::fs::File::open(path).ok()?, &mut buffer).ok()?;
    Some(str::from_utf8(&buffer[..length]).ok()?.lines().next()?.to_owned())
}
