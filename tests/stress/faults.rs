//! The faults. They touch only the test's own namespaces and home.

use crate::home::{Home, Running, wait_for};
use andon::host::clock;
use rustix::process::{Pid, Signal, kill_process};
use std::{
    fs::{self, File},
    io::{BufRead, BufReader, Write},
    net::TcpStream,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::atomic::{AtomicI64, Ordering},
    thread,
    time::Duration,
};

/// How long each fault is left in place, for hooks to meet it.
const SPELL: Duration = Duration::from_millis(700);

const MOST_WATCHES: &str = "/proc/sys/user/max_inotify_watches";

pub struct Faults<'a> {
    home: &'a Home,
    /// Seconds that the wall clock of every program but this one is ahead.
    offset: AtomicI64,
}

fn run(program: &str, arguments: &[&str]) {
    assert!(Command::new(program).args(arguments).status().unwrap().success(), "{program} {arguments:?}");
}

fn signal(pid: u32, signal: Signal) {
    kill_process(Pid::from_raw(pid.cast_signed()).unwrap(), signal).ok();
}

impl<'a> Faults<'a> {
    /// Gives the state directory a small disk of its own, and every later program a clock that can be moved.
    pub fn prepare(home: &'a Home) -> Self {
        assert_eq!(std::process::id(), 1, "the faults need namespaces of their own");
        run("ip", &["link", "set", "lo", "up"]);
        let shim = home.path().join("clock.so").display().to_string();
        run("cc", &["-shared", "-fPIC", "-o", &shim, concat!(env!("CARGO_MANIFEST_DIR"), "/tests/stress/clock.c")]);
        home.paths.create_state_dir().unwrap();
        run("mount", &["-t", "tmpfs", "-o", "size=64m,mode=700", "tmpfs", home.paths.state_dir.to_str().unwrap()]);
        // A daemon that is started on demand would drop `LD_PRELOAD`.
        run("mount", &["-t", "tmpfs", "tmpfs", "/etc"]);
        fs::write("/etc/ld.so.preload", shim).unwrap();
        Self { home, offset: AtomicI64::new(0) }
    }

    /// The time as the clients would have it, in milliseconds.
    pub fn now(&self) -> i64 {
        clock::now().0 + 1000 * self.offset.load(Ordering::SeqCst)
    }

    pub fn kill_daemon(&self) {
        let running = || {
            self.home.andon(&["list"]).output().unwrap();
            self.home.daemon()
        };
        signal(wait_for(running, Option::is_some).unwrap().pid, Signal::KILL);
    }

    pub fn fill_disk(&self) {
        let path = self.home.paths.state_dir.join("ballast");
        let mut ballast = File::create(&path).unwrap();
        for _ in 0..10 {
            while ballast.write_all(&[0; 4096]).is_ok() {}
            thread::sleep(SPELL / 10);
        }
        fs::remove_file(path).unwrap();
    }

    pub fn lock_journal(&self) {
        let _lock = self.home.lock_journal();
        thread::sleep(SPELL);
    }

    pub fn stall_http_clients(&self) {
        let port = wait_for(|| self.home.daemon().and_then(|about| about.http_port), Option::is_some).unwrap();
        let head = "POST /hook HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n\r\n{";
        let stall = |number: usize| {
            let mut stream = TcpStream::connect(("127.0.0.1", port)).ok()?;
            stream.write_all(&head.as_bytes()[..number % (head.len() + 1)]).ok().map(|()| stream)
        };
        let _stalled: Vec<_> = (0..100).filter_map(stall).collect();
        thread::sleep(SPELL);
    }

    pub fn delete_sessions_folder(&self) {
        let folder = self.home.claude_dir.join("sessions");
        // The clients write in it meanwhile, and make it again.
        wait_for(|| fs::remove_dir_all(&folder), |removed| removed.is_ok() || !folder.exists()).ok();
        thread::sleep(SPELL);
    }

    pub fn exhaust_watches(&self) {
        let limit = fs::read_to_string(MOST_WATCHES).unwrap();
        fs::write(MOST_WATCHES, "0").unwrap();
        self.delete_sessions_folder();
        fs::write(MOST_WATCHES, limit).unwrap();
    }

    pub fn jump_clock(&self, seconds: i64) {
        let offset = self.offset.fetch_add(seconds, Ordering::SeqCst) + seconds;
        fs::write("/etc/clock-offset.new", offset.to_ne_bytes()).unwrap();
        fs::rename("/etc/clock-offset.new", "/etc/clock-offset").unwrap();
        thread::sleep(SPELL);
    }

    pub fn stall_and_replug(&self, board: &mut Board) {
        signal(board.simulator.0.id(), Signal::STOP);
        thread::sleep(SPELL);
        board.simulator.kill();
        thread::sleep(SPELL / 2);
        *board = Board::plug(self.home);
    }
}

/// A simulated Tab5 that is always at one path, as a real one's `/dev/serial/by-id` link is.
pub struct Board {
    simulator: Running,
}

impl Board {
    pub fn port(home: &Home) -> PathBuf {
        home.path().join("tab5")
    }

    pub fn plug(home: &Home) -> Self {
        let mut simulator = Running(home.andon(&["board", "simulate", "tab5"]).stdout(Stdio::piped()).spawn().unwrap());
        let mut terminal = String::new();
        BufReader::new(simulator.0.stdout.as_mut().unwrap()).read_line(&mut terminal).unwrap();
        fs::remove_file(Self::port(home)).ok();
        std::os::unix::fs::symlink(Path::new(terminal.trim()), Self::port(home)).unwrap();
        Self { simulator }
    }
}
