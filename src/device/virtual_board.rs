//! A board made of plain values, for the simulator, the tests and the benchmarks. Its owner sets the inputs, the time
//! among them, and reads the outputs.

use super::{
    board::{Board, Calibration, Frame, Identity, Kind, Part, StorageFault, Tone},
    draw::Rect,
};
use alloc::{collections::VecDeque, vec, vec::Vec};
use core::time::Duration;

pub struct VirtualBoard {
    pub now: Duration,
    pub from_host: VecDeque<u8>,
    pub to_host: Vec<u8>,
    /// The board takes no more bytes while `to_host` holds this many.
    pub to_host_limit: usize,
    pub gravity: Option<[f32; 3]>,
    pub touch: Option<(i32, i32)>,
    pub button: bool,
    pub backlight: u8,
    pub tones: Vec<Tone>,
    pub saved: Result<Option<Calibration>, StorageFault>,
    pub missing: Vec<Part>,
    /// How many frames have been presented, and what was written for the last.
    pub frames: u64,
    pub dirty: Vec<Rect>,
    buffers: Vec<Vec<u16>>,
    kind: Kind,
}

impl VirtualBoard {
    /// Standing upright, the Tab5 in landscape. With no `buffers` it draws only for screenshots.
    pub fn new(kind: Kind, buffers: usize) -> Self {
        let (width, height) = kind.panel();
        Self {
            now: Duration::ZERO,
            from_host: VecDeque::new(),
            to_host: Vec::new(),
            to_host_limit: usize::MAX,
            gravity: Some([1.0, 0.0, 0.0]),
            touch: None,
            button: false,
            backlight: 0,
            tones: Vec::new(),
            saved: Ok(None),
            missing: Vec::new(),
            frames: 0,
            dirty: Vec::new(),
            buffers: (0..buffers).map(|_| vec![0; (width * height) as usize]).collect(),
            kind,
        }
    }

    /// What the panel shows.
    pub fn panel(&self) -> &[u16] {
        self.buffer_for(self.frames).map_or(&[], |index| &self.buffers[index])
    }

    fn buffer_for(&self, frame: u64) -> Option<usize> {
        (frame as usize).checked_rem(self.buffers.len())
    }
}

impl Board for VirtualBoard {
    fn identity(&self) -> Identity {
        let (model, chip) = match self.kind {
            Kind::Atoms3r => ("Simulated-AtomS3R", "esp32s3"),
            Kind::Tab5 => ("Simulated-Tab5", "esp32p4"),
        };
        Identity { model, chip, cores: 1, reset: "poweron", ..Identity::default() }
    }

    fn now(&self) -> Duration {
        self.now
    }

    fn read(&mut self, buffer: &mut [u8]) -> usize {
        let length = buffer.len().min(self.from_host.len());
        buffer.iter_mut().zip(self.from_host.drain(..length)).for_each(|(slot, byte)| *slot = byte);
        length
    }

    fn write(&mut self, bytes: &[u8]) -> usize {
        let length = bytes.len().min(self.to_host_limit.saturating_sub(self.to_host.len()));
        self.to_host.extend_from_slice(&bytes[..length]);
        length
    }

    fn frame(&mut self) -> Option<Frame<'_>> {
        let index = self.buffer_for(self.frames + 1)?;
        Some(Frame { pixels: &mut self.buffers[index], index })
    }

    fn present(&mut self, dirty: &[Rect]) {
        self.frames += 1;
        self.dirty = dirty.to_vec();
    }

    fn set_backlight(&mut self, level: u8) {
        self.backlight = level;
    }

    fn gravity(&mut self) -> Option<[f32; 3]> {
        self.gravity
    }

    fn touch(&mut self) -> Option<(i32, i32)> {
        self.touch
    }

    fn button(&mut self) -> bool {
        self.button
    }

    fn play(&mut self, tone: Tone) {
        self.tones.push(tone);
    }

    fn load_calibration(&mut self) -> Result<Option<Calibration>, StorageFault> {
        self.saved
    }

    fn save_calibration(&mut self, calibration: Option<Calibration>) -> Result<(), StorageFault> {
        self.saved = Ok(calibration);
        Ok(())
    }

    fn is_missing(&self, part: Part) -> bool {
        self.missing.contains(&part)
    }
}
