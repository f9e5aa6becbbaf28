//! `andon board simulate`, through its pseudo-terminal and its standard streams.

use super::desk::assemble;
use crate::home::{Home, Running, TIMEOUT, wait_for};
use andon::device::draw::colour::{BLUE, RED};
use serialport::TTYPort;
use std::{
    io::{BufRead, BufReader, Lines, Write},
    process::{ChildStdout, Stdio},
};

struct Simulator {
    process: Running,
    printed: Lines<BufReader<ChildStdout>>,
    path: String,
    _home: Home,
}

struct Host(BufReader<TTYPort>);

impl Simulator {
    fn start(board: &str) -> Self {
        let home = Home::new();
        let mut command = home.andon(&["board", "simulate", board]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut printed = BufReader::new(child.stdout.take().unwrap()).lines();
        Self { path: printed.next().unwrap().unwrap(), process: Running(child), printed, _home: home }
    }

    fn gestures(&mut self, lines: &str) {
        self.process.0.stdin.as_mut().unwrap().write_all(lines.as_bytes()).unwrap();
    }

    fn connect(&self) -> Host {
        Host(BufReader::new(serialport::new(&self.path, 115_200).timeout(TIMEOUT).open_native().unwrap()))
    }
}

impl Host {
    /// Sends `lines`, and returns what arrives up to and including a line that starts with `last`.
    fn ask(&mut self, lines: &str, last: &str) -> String {
        self.0.get_mut().write_all(lines.as_bytes()).unwrap();
        let mut answer = String::new();
        loop {
            let start = answer.len();
            assert_ne!(self.0.read_line(&mut answer).unwrap(), 0);
            if answer[start..].starts_with(last) {
                return answer;
            }
        }
    }

    fn await_status(&mut self, wanted: &str) {
        wait_for(|| self.ask("status\n", "STATUS"), |status| status.contains(wanted));
    }
}

#[test]
fn a_simulated_cube_outlives_its_hosts_and_its_stdin() {
    let mut cube = Simulator::start("atoms3r");
    cube.gestures("nonsense\ntap 1 2\n\ntilt 0 1 0");
    drop(cube.process.0.stdin.take());
    cube.connect().await_status(" angle=-90.0 ");
    cube.connect().ask("waiting_user\nscreenshot\n", "ROW 3 ");
    let mut host = cube.connect();
    host.ask("version\n", "VERSION board=atoms3r");
    host.await_status("state=waiting_user");
    let output = host.ask("screenshot\nversion\n", "VERSION") + &host.ask("", "END");
    assert!(assemble(&output[output.rfind("SCREENSHOT").unwrap()..]).is(64, 36, RED));
}

#[test]
fn a_simulated_tab5_takes_taps_beeps_and_gives_its_pixels() {
    let mut tab5 = Simulator::start("tab5");
    let mut host = tab5.connect();
    host.ask("session a\tstate=idle\nsession b\tstate=question\tneeds=1\nstatus\n", "STATUS");
    assert!(assemble(&host.ask("screenshot\n", "END")).is(820, 360, BLUE));
    tab5.gestures("tap 900 300\ntap 280 650\n");
    assert_eq!(host.ask("", "GO"), "GO b\n");
    let printed: Vec<String> = tab5.printed.by_ref().take(2).map(Result::unwrap).collect();
    assert!(printed[0] == "backlight 160" && printed[1].starts_with("beep "), "{printed:?}");
    tab5.gestures("tilt 90\n");
    host.await_status(" rot=0 ");
}
