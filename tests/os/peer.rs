use andon::host::os::peer::owner;
use std::{
    io::Write,
    net::{TcpListener, TcpStream},
};

fn assert_our_connection_is_trusted_and_traced(address: &str) {
    let listener = TcpListener::bind(address).unwrap();
    let mut caller = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    // Wine knows a socket's process only once it has been used.
    caller.write_all(b"GET").unwrap();
    let (accepted, remote) = listener.accept().unwrap();
    let found = owner(accepted.local_addr().unwrap(), remote).unwrap();
    assert!(found.is_trusted());
    assert_eq!(found.pid(), Some(std::process::id()));
}

#[test]
fn our_own_connection_is_trusted_and_traced() {
    assert_our_connection_is_trusted_and_traced("127.0.0.1:0");
}

#[test]
#[ignore = "needs IPv6, and Wine has no owners for it"]
fn so_is_one_over_ipv6() {
    assert_our_connection_is_trusted_and_traced("[::1]:0");
}

#[test]
fn a_listener_on_the_callers_port_is_not_taken_for_the_caller() {
    let [ours, other] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    assert!(owner(ours.local_addr().unwrap(), other.local_addr().unwrap()).is_err());
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs root"]
fn another_user_is_never_trusted_even_after_closing() {
    use std::{io::Read, time::Instant};
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let local = listener.local_addr().unwrap();
    let caller = super::as_nobody(|| TcpStream::connect(local).unwrap());
    let (mut accepted, remote) = listener.accept().unwrap();
    assert!(!owner(local, remote).unwrap().is_trusted());

    drop(caller);
    assert_eq!(accepted.read(&mut [0]).unwrap(), 0);
    let began = Instant::now();
    while let Ok(found) = owner(local, remote) {
        assert!(!found.is_trusted() && began.elapsed() < super::TIMEOUT);
    }
}
