//! `andon board simulate`: the boards' own code behind a pseudo-terminal.
//!
//! It has no frame buffer. Its pixels are painted when a host asks for a screenshot, which the cube answers too.

use super::os::pty::{self, Pty};
use crate::device::{DEBOUNCE, Device, board::Kind, draw::Point, protocol::Deframer, virtual_board::VirtualBoard};
use anyhow::{Context, Result, bail};
use std::{
    io::{self, Read, Write},
    mem,
    sync::{
        Arc,
        mpsc::{self, SyncSender},
    },
    thread,
    time::{Duration, Instant},
};

/// What a board buffers for a host that is slow to read: about three rows of a screenshot.
const SEND_BUFFER: usize = 16 * 1024;
/// Inputs waiting for the board. When it is full, their senders wait.
const QUEUE: usize = 16;
const LONGEST_GESTURE: usize = 256;
const GESTURES: &str = "tap X Y, press, tilt DEGREES or tilt AX AY AZ";

/// Act as a board on a pseudo-terminal, whose path is the first line printed
///
/// Standard input takes one gesture a line: `tap X Y` (pixels of a screenshot), `press` (the cube's button), and
/// `tilt DEGREES` or `tilt AX AY AZ` (gravity, in g). Changes of backlight and each beep are printed.
#[derive(clap::Args, Debug)]
pub struct Args {
    pub board: Kind,
}

enum Input {
    FromHost(Vec<u8>),
    /// There is room to send more.
    Sent,
    /// A touch at an upright position or, without one, the button.
    Press(Option<(i32, i32)>),
    Tilt([f32; 3]),
    PortFailed(io::Error),
}

/// Returns only if the pseudo-terminal fails.
pub fn run(args: &Args) -> Result<()> {
    let pty = Arc::new(Pty::open().context("can't simulate a board")?);
    writeln!(io::stdout(), "{}", pty.path.display())?;
    pty::keep_running_in_background();
    let (inputs, next_input) = mpsc::sync_channel(QUEUE);
    read_port(pty.clone(), inputs.clone());
    read_gestures(args.board, inputs.clone());
    let to_host = write_port(pty, inputs);

    let mut board = VirtualBoard::new(args.board, 0);
    board.to_host_limit = SEND_BUFFER;
    let (mut device, started, mut sending) = (Device::new(args.board, board), Instant::now(), false);
    loop {
        let rest = step(&mut device, started);
        if !sending && !device.board.to_host.is_empty() {
            sending = to_host.send(mem::take(&mut device.board.to_host)).is_ok();
        }
        match next_input.recv_timeout(rest.unwrap_or(Duration::MAX)) {
            Ok(Input::FromHost(bytes)) => device.board.from_host.extend(bytes),
            Ok(Input::Sent) => sending = false,
            Ok(Input::Tilt(gravity)) => device.board.gravity = Some(gravity),
            Ok(Input::Press(at)) => {
                // Gestures can arrive faster than any finger, and would be taken for a bouncing contact.
                thread::sleep(DEBOUNCE);
                step(&mut device, started);
                device.board.touch = at.map(|at| device.screen().pixel_to_panel(at));
                device.board.button = at.is_none();
                step(&mut device, started);
                (device.board.touch, device.board.button) = (None, false);
            }
            Ok(Input::PortFailed(error)) => return Err(error).context("the pseudo-terminal failed"),
            Err(_) => {}
        }
    }
}

/// Steps the board, and prints what a screenshot can't show. Nobody need be reading that.
fn step(device: &mut Device<VirtualBoard>, started: Instant) -> Option<Duration> {
    let backlight = device.board.backlight;
    device.board.now = started.elapsed();
    let rest = device.step();
    if device.board.backlight != backlight {
        let _ = writeln!(io::stdout(), "backlight {}", device.board.backlight);
    }
    for tone in device.board.tones.drain(..) {
        let _ = writeln!(io::stdout(), "beep {} Hz {} ms", tone.hertz, tone.millis);
    }
    rest
}

fn read_port(pty: Arc<Pty>, inputs: SyncSender<Input>) {
    thread::spawn(move || {
        let ended = read_all(&pty.board, |bytes| {
            pty.share();
            let _ = inputs.send(Input::FromHost(bytes.to_vec()));
        });
        let _ = inputs.send(Input::PortFailed(ended.err().unwrap_or(io::ErrorKind::UnexpectedEof.into())));
    });
}

fn write_port(pty: Arc<Pty>, inputs: SyncSender<Input>) -> SyncSender<Vec<u8>> {
    let (to_host, queued) = mpsc::sync_channel::<Vec<u8>>(1);
    thread::spawn(move || {
        for bytes in queued {
            let _ = inputs.send((&pty.board).write_all(&bytes).map_or_else(Input::PortFailed, |()| Input::Sent));
        }
    });
    to_host
}

fn read_gestures(kind: Kind, inputs: SyncSender<Input>) {
    let mut deframer = Deframer::new(LONGEST_GESTURE);
    let take = move |mut bytes: &[u8]| {
        while let Some(line) = deframer.next_line(&mut bytes) {
            match gesture(kind, &line) {
                Ok(Some(input)) => _ = inputs.send(input),
                Ok(None) => {}
                Err(error) => _ = writeln!(io::stderr(), "andon: {line:?}: {error}"),
            }
        }
    };
    // The extra newline ends a last line that has none.
    thread::spawn(move || read_all(io::stdin().chain(&b"\n"[..]), take));
}

fn read_all(mut source: impl Read, mut take: impl FnMut(&[u8])) -> io::Result<()> {
    let mut buffer = [0; 4096];
    loop {
        match source.read(&mut buffer) {
            Ok(0) => return Ok(()),
            Ok(length) => take(&buffer[..length]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}

fn gesture(kind: Kind, line: &str) -> Result<Option<Input>> {
    let mut words = line.split_whitespace();
    let Some(word) = words.next() else { return Ok(None) };
    let number = |word: &str| word.parse::<f32>().ok().filter(|number| number.abs() < 10_000.0);
    let numbers: Option<Vec<f32>> = words.map(number).collect();
    Ok(Some(match (word, numbers.as_deref(), kind) {
        ("tap", Some(&[x, y]), Kind::Tab5) => Input::Press(Some((x as i32, y as i32))),
        ("tap", _, Kind::Atoms3r) => bail!("the cube has no touch panel; try press"),
        ("press", Some([]), Kind::Atoms3r) => Input::Press(None),
        ("press", _, Kind::Tab5) => bail!("the Tab5 has no button; try tap X Y"),
        ("tilt", Some(&[x, y, z]), _) => Input::Tilt([x, y, z]),
        ("tilt", Some(&[degrees]), _) => {
            let Point { x, y } = Point::towards(degrees);
            Input::Tilt([x, y, 0.0])
        }
        _ => bail!("expected {GESTURES}"),
    }))
}
