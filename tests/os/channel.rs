use super::{TIMEOUT, block_on};
use andon::host::os::channel::{Listener, connect};
use std::{
    io::{ErrorKind, Read, Write},
    path::Path,
    thread,
    time::Duration,
};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

/// More than any socket or pipe buffers.
const LARGE: usize = 2 << 20;
const BRIEF: Duration = Duration::from_millis(20);

/// Has `callers` threads each send `size` bytes at once, and read them back up to the end of the stream.
fn echo(state_dir: &Path, callers: u8, size: usize) {
    block_on(async {
        let mut listener = Listener::bind(state_dir).unwrap();
        let call = |byte| {
            let state_dir = state_dir.to_owned();
            tokio::task::spawn_blocking(move || {
                let mut connection = connect(&state_dir, TIMEOUT).unwrap();
                connection.write_all(&vec![byte; size]).unwrap();
                let mut reply = Vec::new();
                connection.read_to_end(&mut reply).unwrap();
                assert!(reply == vec![byte; size], "got {} bytes", reply.len());
            })
        };
        let calls: Vec<_> = (0..callers).map(call).collect();
        for _ in 0..callers {
            let (mut stream, mut request) = (listener.accept().await.unwrap(), vec![0; size]);
            stream.read_exact(&mut request).await.unwrap();
            stream.write_all(&request).await.unwrap();
        }
        for call in calls {
            call.await.unwrap();
        }
    });
}

#[test]
fn a_large_message_goes_both_ways() {
    echo(tempfile::tempdir().unwrap().path(), 1, LARGE);
}

#[test]
fn callers_that_come_together_are_all_served() {
    echo(tempfile::tempdir().unwrap().path(), 20, 100);
}

#[test]
fn a_directory_too_long_for_a_socket_works() {
    let home = tempfile::tempdir().unwrap();
    let state_dir = home.path().join("ü ".repeat(40) + "end");
    std::fs::create_dir(&state_dir).unwrap();
    echo(&state_dir, 1, 100);
}

#[test]
fn a_new_daemon_replaces_what_the_last_one_left() {
    let home = tempfile::tempdir().unwrap();
    let is_absent = || {
        let refusal = connect(home.path(), TIMEOUT).err();
        refusal.is_some_and(|error| matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused))
    };
    assert!(is_absent());
    echo(home.path(), 1, 1);
    // Another test's child may hold a copy of the listener for a moment, between its fork and its exec.
    let began = std::time::Instant::now();
    while !is_absent() {
        assert!(began.elapsed() < TIMEOUT);
        thread::yield_now();
    }
    echo(home.path(), 1, 1);
}

#[test]
fn a_reply_is_still_read_if_the_timeout_is_changed_after_the_daemon_has_gone() {
    let home = tempfile::tempdir().unwrap();
    let mut connection = block_on(async {
        let mut listener = Listener::bind(home.path()).unwrap();
        let connection = connect(home.path(), TIMEOUT).unwrap();
        listener.accept().await.unwrap().write_all(b"r").await.unwrap();
        connection
    });
    let mut reply = [0];
    connection.set_timeout(None).and_then(|()| connection.read_exact(&mut reply)).unwrap();
    assert_eq!(&reply, b"r");
}

#[test]
fn a_hung_daemon_times_out_reads_writes_and_connects() {
    let home = tempfile::tempdir().unwrap();
    block_on(async {
        let _listener = Listener::bind(home.path()).unwrap();
        let mut connection = connect(home.path(), TIMEOUT).unwrap();
        connection.set_timeout(Some(BRIEF)).unwrap();
        assert_eq!(connection.read(&mut [0]).unwrap_err().kind(), ErrorKind::TimedOut);
        assert_eq!(connection.write_all(&vec![0; LARGE]).unwrap_err().kind(), ErrorKind::TimedOut);

        // A caller that has gone keeps its place in the backlog.
        let refusal = (0..100_000).find_map(|_| connect(home.path(), BRIEF).err()).expect("the backlog never filled");
        let expected = if cfg!(target_os = "macos") { ErrorKind::ConnectionRefused } else { ErrorKind::TimedOut };
        assert_eq!(refusal.kind(), expected);
    });
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root"]
fn neither_end_talks_to_another_user() {
    use std::os::unix::{fs::PermissionsExt, net::UnixStream};
    let home = tempfile::tempdir().unwrap();
    let socket = home.path().join("daemon.sock");
    let open_up = |path: &Path| std::fs::set_permissions(path, PermissionsExt::from_mode(0o777)).unwrap();
    open_up(home.path());
    block_on(async {
        let mut listener = Listener::bind(home.path()).unwrap();
        open_up(&socket);
        let mut stranger = super::as_nobody(|| UnixStream::connect(&socket).unwrap());
        stranger.write_all(b"s").unwrap();
        let refusal = super::as_nobody(|| connect(home.path(), TIMEOUT).unwrap_err());
        assert!(refusal.to_string().contains("another user"), "{refusal}");

        let mut ours = connect(home.path(), TIMEOUT).unwrap();
        ours.write_all(b"o").unwrap();
        assert_eq!(listener.accept().await.unwrap().read_u8().await.unwrap(), b'o');
    });
}

/// Wine has one user, so this reads the rules that Windows would hold another to.
#[cfg(windows)]
#[test]
#[allow(unsafe_code)]
fn the_pipe_belongs_to_its_user_and_admits_nobody_else() {
    use std::{os::windows::io::AsRawHandle, ptr};
    use windows_sys::Win32::Security::{
        ACCESS_ALLOWED_ACE,
        Authorization::{ConvertSidToStringSidA, GetSecurityInfo, SE_KERNEL_OBJECT},
        DACL_SECURITY_INFORMATION, EqualSid, GetAce, OWNER_SECURITY_INFORMATION,
    };
    const ACCESS_ALLOWED: u8 = 0;

    let home = tempfile::tempdir().unwrap();
    block_on(async {
        let mut listener = Listener::bind(home.path()).unwrap();
        // The first instance of the pipe is made in one place, and later ones in another.
        for _ in 0..2 {
            let _caller = connect(home.path(), TIMEOUT).unwrap();
            let pipe = listener.accept().await.unwrap();
            let (mut owner, mut rules, mut descriptor) = (ptr::null_mut(), ptr::null_mut(), ptr::null_mut());
            let (mut rule, mut name) = (ptr::null_mut(), ptr::null_mut());
            let (asked, none) = (OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, ptr::null_mut());
            // SAFETY: The handle is open, each pointer is checked before use, and nothing is freed.
            unsafe {
                let (handle, kind) = (pipe.as_raw_handle(), SE_KERNEL_OBJECT);
                let status =
                    GetSecurityInfo(handle, kind, asked, &mut owner, none, &mut rules, none.cast(), &mut descriptor);
                assert!(status == 0 && !rules.is_null(), "with no list, everyone is admitted");
                assert_eq!(((*rules).AceCount, GetAce(rules, 0, &mut rule)), (1, 1));
                let rule = rule.cast::<ACCESS_ALLOWED_ACE>();
                assert_eq!((*rule).Header.AceType, ACCESS_ALLOWED);
                assert_ne!(EqualSid(owner, (&raw mut (*rule).SidStart).cast()), 0);
                assert_ne!(ConvertSidToStringSidA(owner, &mut name), 0);
                let name = std::ffi::CStr::from_ptr(name.cast()).to_string_lossy();
                assert!(name.starts_with("S-1-5-21-"), "{name} is a group, and no one account");
            }
        }
    });
}
