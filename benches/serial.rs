//! From a hook's arrival to its line on a board's port, and what a board costs the daemon.

use crate::{
    home::{Client, Home, TIMEOUT},
    measure::{median, millis, report, time},
    sessions::{busy_sessions, send_events, watch_idle},
};
use andon::{
    agents::claude::{self, hook::Defaults},
    device::{
        Device,
        board::Kind,
        protocol::{Deframer, TAB5_LINE_LIMIT},
        virtual_board::VirtualBoard,
    },
    host::{
        ipc::{
            request::{self, Request},
            wire::Build,
        },
        os::{self, pty::Pty},
        store::inbox::Stamp,
    },
    model::{event::Origin, input::Input},
};
use serde_json::json;
use std::{
    fs::File,
    io::{Read, Write},
    os::unix::net::UnixStream,
    sync::{Arc, mpsc},
    thread,
    time::{Duration, Instant},
};

/// Hooks come one at a time, to a daemon that has gone back to sleep and a board that has caught up.
const PAUSE: Duration = Duration::from_millis(40);

const ROUNDS: usize = 200;

/// A simulated Tab5 that notes when each line reached it.
struct Tap {
    pty: Arc<Pty>,
    lines: mpsc::Receiver<(Instant, String)>,
}

impl Tap {
    fn new() -> Self {
        let (pty, (sender, lines)) = (Arc::new(Pty::open().unwrap()), mpsc::channel());
        let port = pty.clone();
        thread::spawn(move || {
            let mut device = Device::tab5(VirtualBoard::new(Kind::Tab5, 0));
            let (mut deframer, mut buffer) = (Deframer::new(TAB5_LINE_LIMIT), [0; 8192]);
            device.board.to_host.clear();
            while let Ok(count) = (&port.board).read(&mut buffer) {
                let (arrived, mut bytes) = (Instant::now(), &buffer[..count]);
                device.board.from_host.extend(bytes);
                while let Some(line) = deframer.next_line(&mut bytes) {
                    sender.send((arrived, line)).ok();
                }
                device.step();
                (&port.board).write_all(&std::mem::take(&mut device.board.to_host)).unwrap();
            }
        });
        Self { pty, lines }
    }

    fn connected_to(home: &Home) -> Self {
        let tap = Self::new();
        home.configure(&format!("ports = [{:?}]", tap.pty.path));
        tap.arrival("usage", "");
        tap.settle();
        tap
    }

    /// When a line came that starts with `start` and holds `part`.
    fn arrival(&self, start: &str, part: &str) -> Instant {
        let mut lines = std::iter::repeat_with(|| self.lines.recv_timeout(TIMEOUT).unwrap());
        lines.find(|(_, line)| line.starts_with(start) && line.contains(part)).unwrap().0
    }

    /// Waits until nothing more comes.
    fn settle(&self) {
        while self.lines.recv_timeout(PAUSE).is_ok() {}
    }
}

/// From when the daemon can read `client`'s event until the board can read its new tile.
fn latency(home: &Home, client: &Client, tap: &Tap, round: usize) -> Duration {
    let (event, state) = [("PermissionRequest", "waiting_user"), ("PostToolUse", "processing")][round % 2];
    let call =
        json!({ "tool_name": "Bash", "tool_input": { "command": format!("cargo publish -p part-{}", round / 2) } });
    let hook = claude::hook::decode(&client.payload(event, call), &Defaults::default()).unwrap();
    let input =
        Input::Event(Box::new(hook), Origin { process: os::process::identify(client.pid()), ..Origin::default() });
    let request = request::Event(Stamp::now(), input).line(Build::OWN, false);
    let began = Instant::now();
    let mut connection = os::channel::connect(&home.paths.state_dir, TIMEOUT).unwrap();
    connection.write_all(&request).unwrap();
    tap.arrival(&format!("session {}\t", client.session), &format!("state={state}")) - began
}

/// The floor: a thread that only copies a line from a socket to a pseudo-terminal.
fn relay(tap: &Tap) -> UnixStream {
    let (ours, mut theirs) = UnixStream::pair().unwrap();
    let mut port = File::options().write(true).open(&tap.pty.path).unwrap();
    thread::spawn(move || {
        let mut buffer = [0; 64];
        while let Ok(count @ 1..) = theirs.read(&mut buffer) {
            port.write_all(&buffer[..count]).unwrap();
        }
    });
    ours
}

pub fn hook_to_line() {
    for (count, budget) in [(1, Some(0.5)), (10, Some(0.5)), (1000, None)] {
        let home = Home::new();
        let (_others, client) = (busy_sessions(&home, count - 1), home.client("api"));
        client.hook("UserPromptSubmit", json!({}));
        let (tap, bare) = (Tap::connected_to(&home), Tap::new());
        let mut relay = relay(&bare);
        let (mut ours, mut floor) = (Vec::new(), Vec::new());
        for round in 0..ROUNDS {
            ours.push(latency(&home, &client, &tap, round));
            tap.settle();
            let began = Instant::now();
            relay.write_all(b"idle\n").unwrap();
            floor.push(bare.arrival("idle", "") - began);
            bare.settle();
        }
        ours.sort_unstable();
        let slow = ours[ROUNDS * 95 / 100];
        report(&format!("hook received to serial line, {count} sessions"), millis(median(ours)), "ms", budget);
        report("  the 95th percentile", millis(slow), "ms", None);
        report("  a bare relay from a socket to the port", millis(median(floor)), "ms", None);
    }
}

pub fn burst() {
    const EVENTS: usize = 50_000;
    for count in [10, 1000] {
        let home = Home::new();
        let (clients, waiter) = (busy_sessions(&home, count), home.client("api"));
        waiter.hook("UserPromptSubmit", json!({}));
        let tap = Tap::connected_to(&home);
        let seconds = time(|| send_events(&home, &clients, EVENTS)).as_secs_f64();
        let bytes: usize = tap.lines.try_iter().map(|(_, line)| line.len() + 1).sum();
        let wait = latency(&home, &waiter, &tap, 0);
        let rate = EVENTS as f64 / seconds;
        report(
            &format!("with a Tab5, {count} sessions: {rate:.0} events a second, so each"),
            1e6 / rate,
            "µs",
            Some(100.0),
        );
        report("  sent to the board meanwhile", bytes as f64 / 1000.0 / seconds, "KB/s", None);
        report("  a dialog that opens as the burst ends", millis(wait), "ms", Some(100.0));
    }
}

pub fn idle() {
    let [connected, both, away] = [(); 3].map(|()| Home::new());
    away.write(away.paths.state_dir.join("boards.json"), r#"[{"serial": "no such board"}]"#);
    let clients = [&connected, &both, &away].map(|home| busy_sessions(home, 10));
    let _taps = [&connected, &both].map(Tap::connected_to);
    thread::scope(|scope| {
        scope.spawn(|| watch_idle("idle, a board connected", &connected, &[]));
        scope.spawn(|| watch_idle("idle, a board, status lines redrawn", &both, &clients[1]));
        watch_idle("idle, a board paired but unplugged", &away, &[]);
    });
}
