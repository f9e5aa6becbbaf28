use super::TIMEOUT;
use andon::host::os::spawn::{detached, kill_group, output_within, shell};
use std::{
    fs,
    io::Read,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

#[test]
fn a_detached_process_keeps_no_descriptor_directory_or_stray_variable() {
    let folder = tempfile::tempdir().unwrap();
    let report = folder.path().join("report");
    let inheritable = rustix::io::fcntl_dupfd_cloexec(tempfile::tempfile().unwrap(), 77).unwrap();
    rustix::io::fcntl_setfd(&inheritable, rustix::io::FdFlags::empty()).unwrap();
    assert!(std::env::var_os("CARGO_PKG_NAME").is_some(), "cargo sets the variable that stands for a secret");

    let script = r#"echo "$PWD [$CARGO_PKG_NAME] $CHOSEN $PATH $(ls /dev/fd/77)" >"$0.part"; mv "$0.part" "$0""#;
    detached(Command::new("/bin/sh").args(["-c", script]).arg(&report).env("CHOSEN", "chosen")).unwrap();
    let began = Instant::now();
    while !report.exists() {
        assert!(began.elapsed() < TIMEOUT);
        std::thread::yield_now();
    }
    assert_eq!(fs::read_to_string(report).unwrap(), format!("/ [] chosen {} \n", std::env::var("PATH").unwrap()));
}

#[test]
fn detaching_a_missing_program_fails() {
    assert_eq!(detached(&mut Command::new("/absent/andon")).unwrap_err().kind(), std::io::ErrorKind::NotFound);
}

#[test]
fn killing_a_group_ends_what_the_shell_started() {
    let mut child = shell("(sleep 60; echo survived) & echo; wait").stdout(Stdio::piped()).spawn().unwrap();
    let mut output = child.stdout.take().unwrap();
    output.read_exact(&mut [0]).unwrap();
    kill_group(child.id());
    assert_eq!(std::io::read_to_string(output).unwrap(), "");
    assert!(!child.wait().unwrap().success());
}

#[test]
fn a_system_program_that_fails_or_hangs_is_reported() {
    let failure = output_within(&mut shell(r"printf 'no\033 bus' >&2; exit 1"), TIMEOUT).unwrap_err();
    assert_eq!(failure.to_string(), "/bin/sh failed: no  bus");
    let hang = output_within(Command::new("sleep").arg("60"), Duration::from_millis(10)).unwrap_err();
    assert!(hang.to_string().starts_with("sleep didn't finish"), "{hang}");
}

#[test]
fn output_is_whole_however_long_and_whatever_is_left_holding_the_pipe() {
    let long = output_within(&mut shell("yes | head -c 300000; yes | head -c 300000 >&2"), TIMEOUT).unwrap();
    assert_eq!(long, "y\n".repeat(150_000));
    let group = output_within(&mut shell("sleep 60 & echo $$"), TIMEOUT).unwrap();
    kill_group(group.trim().parse().unwrap());
}
