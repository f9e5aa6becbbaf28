//! The device code on an emulated RV32IMAFC core, within each board's memory. `firmware/check` builds the programs.
//!
//! A tape of inputs is played here and under QEMU, and both must give the same replies and pixels at every step.

use crate::device::{hostile, screens};
use andon::device::{Device, board::Kind, chips::CUBE_HEAP_BYTES, virtual_board::VirtualBoard};
use proptest::{prelude::*, strategy::ValueTree, test_runner::TestRunner};
use std::{fs, process::Command, time::Duration};

const FIRMWARE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/firmware");
const FRAME: Duration = Duration::from_nanos(33_334_000);
const TAB5_FRAME_BYTES: usize = 2 * 720 * 1280 * 2;

struct Limits {
    instructions_a_frame: u64,
    /// How many frames' time a new page may take, with no glyph drawn yet.
    frames_a_page: u64,
    heap: usize,
    stack: usize,
}

fn limits(kind: Kind) -> Limits {
    let config = fs::read_to_string(format!("{FIRMWARE}/tab5/sdkconfig.defaults")).unwrap();
    let main_task = config.lines().find_map(|line| line.strip_prefix("CONFIG_ESP_MAIN_TASK_STACK_SIZE="));
    // The other half is for the drivers, and on the cube for Xtensa's larger frames.
    let stack = main_task.unwrap().parse::<usize>().unwrap() / 2;
    match kind {
        Kind::Atoms3r => Limits { instructions_a_frame: 1_000_000, frames_a_page: 1, heap: CUBE_HEAP_BYTES, stack },
        // The tablet has 28 MB besides its frames. A tighter limit shows that no input makes the need grow.
        Kind::Tab5 => {
            Limits { instructions_a_frame: 6_000_000, frames_a_page: 2, heap: TAB5_FRAME_BYTES + (1 << 20), stack }
        }
    }
}

struct Tape {
    kind: Kind,
    device: Device<VirtualBoard>,
    steps: Vec<u8>,
    /// For each step: frames so far, and the hashes of its replies and, if looked at, of the panel.
    seen: Vec<[u64; 3]>,
}

struct Costs {
    /// For each step.
    instructions: Vec<u64>,
    heap: u64,
    stack: u64,
    image: u64,
}

impl Tape {
    fn new(kind: Kind) -> Self {
        let board = VirtualBoard::new(kind, if kind == Kind::Tab5 { 2 } else { 1 });
        Self { kind, device: Device::new(kind, board), steps: Vec::new(), seen: Vec::new() }
    }

    fn step(&mut self, after: Duration, input: &[u8], look: bool) {
        let board = &mut self.device.board;
        board.now += after;
        board.from_host.extend(input);
        let (gravity, (x, y)) = (board.gravity.unwrap().map(f32::to_bits), board.touch.unwrap_or((-1, -1)));
        self.steps.extend((board.now.as_micros() as u64).to_le_bytes());
        let rest = [x as u32, y as u32, board.button.into(), look.into(), input.len() as u32];
        self.steps.extend(gravity.into_iter().chain(rest).flat_map(u32::to_le_bytes).chain(input.iter().copied()));

        self.device.step();
        let board = &mut self.device.board;
        let mut pixels = vec![0; if look { board.panel().len() * 2 } else { 0 }];
        pixels.as_chunks_mut().0.iter_mut().zip(board.panel()).for_each(|(bytes, pixel)| *bytes = pixel.to_le_bytes());
        let replies = std::mem::take(&mut board.to_host);
        self.seen.push([board.frames, crc32fast::hash(&replies).into(), crc32fast::hash(&pixels).into()]);
    }

    /// In pieces that a step reads whole.
    fn send(&mut self, after: Duration, input: &[u8]) {
        for (index, piece) in input.chunks(4096).enumerate() {
            self.step(if index == 0 { after } else { Duration::ZERO }, piece, false);
        }
    }

    /// Returns which steps those were.
    fn animate(&mut self, frames: usize) -> std::ops::Range<usize> {
        (1..=frames).for_each(|frame| self.step(FRAME, &[], frame == frames));
        self.seen.len() - frames..self.seen.len()
    }

    fn play_under_qemu(&self, name: &str) -> Costs {
        let (limits, tape) = (limits(self.kind), tempfile::NamedTempFile::new().unwrap());
        let header = [limits.heap as u32, self.seen.len() as u32].map(u32::to_le_bytes);
        fs::write(&tape, [header.as_flattened(), &self.steps].concat()).unwrap();
        let output = Command::new("timeout")
            .args("120 qemu-system-riscv32 -M virt -cpu rv32,d=false -bios none -icount shift=0".split(' '))
            .args("-display none -monitor none -nic none -serial stdio -kernel".split(' '))
            .arg(format!(
                "{FIRMWARE}/target/riscv32imafc-unknown-none-elf/release/examples/emulated-{}",
                self.kind.word()
            ))
            .args(["-device", &format!("loader,file={},addr=0x84000000,force-raw=on", tape.path().display())])
            .output()
            .unwrap();
        let (printed, errors) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
        let trouble: Vec<_> = printed.lines().filter(|line| !line.starts_with("step ")).collect();
        assert!(output.status.success(), "{name}: {errors}{}", trouble.join("\n"));

        let numbers = |line: &str| line.split(' ').skip(1).map(|number| number.parse().unwrap()).collect();
        let mut lines: Vec<Vec<u64>> = printed.lines().map(numbers).collect();
        let [heap, stack, image] = lines.pop().unwrap().try_into().unwrap();
        assert_eq!(lines.len(), self.seen.len());
        for (step, (emulated, here)) in lines.iter().zip(&self.seen).enumerate() {
            assert_eq!(emulated[1..], *here, "{name}, step {step}: frames, replies and pixels");
        }
        assert!(stack as usize <= limits.stack, "{name} needs {stack} bytes of stack");
        let frames = if self.kind == Kind::Tab5 { TAB5_FRAME_BYTES as u64 } else { 0 };
        Costs { instructions: lines.iter().map(|line| line[0]).collect(), heap: heap - frames, stack, image }
    }
}

impl Costs {
    fn most(&self, steps: std::ops::Range<usize>) -> u64 {
        self.instructions[steps].iter().copied().max().unwrap()
    }

    fn memory(&self) -> String {
        format!("{:>9.1}{:>9.1}{:>9}", self.heap as f64 / 1024.0, self.stack as f64 / 1024.0, self.image / 1024)
    }
}

#[test]
#[ignore = "needs QEMU and the programs of firmware/check"]
fn every_screen_is_the_same_and_within_its_budget() {
    let mut table =
        String::from("\nMillions of instructions to bring a screen up, and for its costliest frame after.\n");
    table += &format!("{:<36}{:>7}{:>7}{:>9}{:>9}{:>9}\n", "", "up", "frame", "heap KB", "stack KB", "image KB");
    let mut too_slow = Vec::new();
    for screen in screens::all() {
        for portrait in [false, true].into_iter().take(if screen.kind == Kind::Tab5 { 2 } else { 1 }) {
            let name = format!("{} {}{}", screen.kind.word(), screen.name, if portrait { ", portrait" } else { "" });
            let mut tape = Tape::new(screen.kind);
            tape.device.board.gravity = Some(screen.gravity(portrait));
            tape.step(Duration::ZERO, &[], false);
            for (pause, lines) in screen.script() {
                tape.send(Duration::from_millis(pause), format!("{lines}\n").as_bytes());
            }
            // Each of the two buffers has to be brought up to date.
            let up = 0..tape.animate(2).end;
            let mut frames = tape.animate(10);
            // The clocks and the work rings move on once a second.
            tape.step(Duration::from_millis(screen.millis), &[], true);
            frames.end = tape.animate(31).end;

            let costs = tape.play_under_qemu(&name);
            let [up, frame] = [up, frames].map(|steps| costs.most(steps));
            table += &format!("{name:<36}{:>7.2}{:>7.2}{}\n", up as f64 / 1e6, frame as f64 / 1e6, costs.memory());
            let Limits { instructions_a_frame, frames_a_page, .. } = limits(screen.kind);
            if frame > instructions_a_frame || up > frames_a_page * instructions_a_frame {
                too_slow.push(name);
            }
        }
    }
    println!("{table}The Tab5's heap is besides its two frame buffers.");
    assert!(too_slow.is_empty(), "over budget: {too_slow:?}");
}

#[test]
#[ignore = "needs QEMU and the programs of firmware/check"]
fn a_working_day_is_the_same() {
    for kind in [Kind::Atoms3r, Kind::Tab5] {
        let mut tape = Tape::new(kind);
        let session = "session a\tlabel=api";
        for lines in [
            format!("version\nping\nprocessing\n{session}\tstate=processing\n"),
            format!("waiting_user\n{session}\tstate=waiting_user\tneeds=1\tdetail=Bash: cargo publish\n"),
            "calibrate rot=2 sign=1 offset=12.5\nstatus\n".into(),
            format!("paused\n{session}\tstate=paused\nscreenshot\n"),
        ] {
            tape.send(Duration::from_secs(2), lines.as_bytes());
            for (touch, gravity) in [(Some((360, 640)), [0.1, 0.99, 0.0]), (None, [-0.7, -0.6, 0.2])] {
                let board = &mut tape.device.board;
                (board.touch, board.button, board.gravity) =
                    (touch, touch.is_some() && kind == Kind::Atoms3r, Some(gravity));
                tape.animate(18);
            }
        }
        tape.animate(100);
        tape.step(Duration::from_hours(9), b"status\n", true);
        println!("{:<50}{}", format!("{} through a day", kind.word()), tape.play_under_qemu(kind.word()).memory());
    }
}

#[test]
#[ignore = "needs QEMU and the programs of firmware/check"]
fn a_flood_of_garbage_fits_in_memory_and_leaves_the_same_picture() {
    let mut runner = TestRunner::new(crate::seeded::cases(1));
    let awkward = (hostile::line(), proptest::collection::vec(any::<u8>(), 0..600));
    let mut flood = Vec::new();
    for _ in 0..600 {
        let (line, noise) = awkward.new_tree(&mut runner).unwrap().current();
        flood.extend([line.as_bytes(), b"\n", &noise, b"\nstatus\n"].concat());
    }
    flood.extend([b'x'; 100_000]);
    flood.extend(b"\nsession_clear\nview grid\n");
    let fields: String = (0..600).map(|index| format!("\t{index}=x")).collect();
    for index in 0..40 {
        flood.extend(format!("session s{index}\tlabel={}\tstate=error\n", "Ж".repeat(900)).bytes());
        flood.extend(format!("event E\tsession_id=s{index}\tsummary={}{fields}\n", "W".repeat(200)).repeat(14).bytes());
    }
    for kind in [Kind::Atoms3r, Kind::Tab5] {
        let mut tape = Tape::new(kind);
        for piece in flood.chunks(16_384) {
            tape.send(FRAME, piece);
        }
        tape.step(FRAME, b"question\nview detail s3\nstatus\n", true);
        let name = format!("{} under {} MB of garbage", kind.word(), flood.len() >> 20);
        println!("{name:<50}{}", tape.play_under_qemu(&name).memory());
    }
}
