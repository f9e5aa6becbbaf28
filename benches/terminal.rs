//! The terminal view, on a pseudo-terminal: how soon a change shows, and what a still view costs.

use crate::{
    home::{Home, Running, TIMEOUT},
    measure::{cpu_time, median, millis, report, resident_mib, time},
    sessions::busy_sessions,
};
use rustix::{pty, termios};
use serde_json::json;
use std::{fs::File, io::Read, sync::mpsc, thread, time::Duration};

pub fn run() {
    for count in [1, 10, 1000] {
        let home = Home::new();
        let clients = busy_sessions(&home, count);
        let (view, output) = open(&home);
        let sample = |round: u32| {
            // Only the cells that change are sent, so each word differs from the last in all of them.
            let word = char::from_u32('a' as u32 + round % 26).unwrap().to_string().repeat(8);
            thread::sleep(Duration::from_millis(20));
            output.try_iter().for_each(drop);
            time(|| {
                clients[0].hook("StopFailure", json!({ "last_assistant_message": word }));
                let mut shown = String::new();
                while !shown.contains(&word[..5]) {
                    shown += &output.recv_timeout(TIMEOUT).unwrap();
                }
            })
        };
        let latency = median((0..100).map(sample).collect());
        report(&format!("hook started to terminal drawn, {count} sessions"), millis(latency), "ms", Some(20.0));
        if count == 10 {
            const WATCHED: Duration = Duration::from_secs(10);
            let before = cpu_time(view.0.id());
            thread::sleep(WATCHED);
            let used = 100.0 * (cpu_time(view.0.id()) - before).div_duration_f64(WATCHED);
            report("  a still view, with its clocks", used, "% CPU", None);
            report("  a still view, with its clocks", resident_mib(view.0.id()), "MiB", None);
        }
    }
}

/// Returns once the first frame is being drawn.
fn open(home: &Home) -> (Running, mpsc::Receiver<String>) {
    let master = pty::openpt(pty::OpenptFlags::RDWR | pty::OpenptFlags::NOCTTY).unwrap();
    pty::unlockpt(&master).unwrap();
    termios::tcsetwinsize(&master, termios::Winsize { ws_row: 40, ws_col: 120, ws_xpixel: 0, ws_ypixel: 0 }).unwrap();
    let path = pty::ptsname(&master, Vec::new()).unwrap().into_string().unwrap();
    let terminal = || File::options().read(true).write(true).open(&path).unwrap();
    // In a session of its own, so that it measures this terminal and not the one that the benchmark runs in.
    let mut command = home.command("setsid");
    let view = Running(
        command.args(["--ctty", &crate::home::program()]).stdin(terminal()).stdout(terminal()).spawn().unwrap(),
    );
    let (sender, output) = mpsc::channel();
    thread::spawn(move || {
        let (mut master, mut buffer) = (File::from(master), [0; 1 << 16]);
        while let Ok(length @ 1..) = master.read(&mut buffer) {
            sender.send(String::from_utf8_lossy(&buffer[..length]).into_owned()).ok();
        }
    });
    output.recv_timeout(TIMEOUT).unwrap();
    (view, output)
}
