//! andon on the M5Stack Tab5, as a library for the ESP-IDF project around it.

#![no_std]

mod idf;
mod port;

use andon::device::{
    Device,
    board::{Board, Calibration, Frame, Identity, Kind, Part, StorageFault, Tone},
    chips::{charger, flip::Flip, imu::Imu, storage::Storage, touch},
    draw::Rect,
};
use core::{
    ffi::{CStr, c_char},
    slice,
    time::Duration,
};
use idf::{Bus, Delay, Flash};
use port::PortHardware;

/// The longest that a line from the host, or a buffer coming free, goes unnoticed.
const POLL: Duration = Duration::from_millis(2);
/// About as often as the touch controllers report.
const TOUCH_EVERY: Duration = Duration::from_millis(10);
/// The driver takes all of a write or none, so a piece must be well below the size of its buffer.
const USB_PIECE: usize = 256;
const PIXELS: usize = (Kind::Tab5.panel().0 * Kind::Tab5.panel().1) as usize;

fn run(board: Tab5) -> ! {
    // Without this the tablet works all the same, but its battery doesn't charge.
    let _ = charger::start(&mut Bus);
    let mut device = Device::tab5(board);
    loop {
        let rest = device.step().map_or(POLL, |rest| rest.min(POLL));
        idf::rest((rest.as_millis() as u32).max(1));
    }
}

struct Tab5 {
    identity: Identity,
    frames: Option<[&'static mut [u16]; 2]>,
    flip: Flip,
    imu: Imu,
    has_touch: bool,
    has_speaker: bool,
    touch: Option<(i32, i32)>,
    touch_due: Duration,
}

impl Tab5 {
    /// # Safety
    /// As for [`port::andon_run`].
    unsafe fn new(hardware: &PortHardware) -> Self {
        // SAFETY: Each is a C string that lasts for ever.
        let text = |text: *const c_char| -> &'static str { unsafe { CStr::from_ptr(text) }.to_str().unwrap_or("") };
        // SAFETY: Each buffer is of this size, lasts for ever, and is otherwise only read, by the panel.
        let pixels = |frame: *mut u16| unsafe { slice::from_raw_parts_mut(frame, PIXELS) };
        let revision = ((hardware.revision / 100) as u8, (hardware.revision % 100) as u8);
        Self {
            identity: Identity {
                model: if revision.0 < 3 { "M5Stack-Tab5" } else { "M5Stack-Tab5X" },
                chip: "esp32p4",
                revision,
                cores: hardware.cores,
                flash_megabytes: (hardware.flash_bytes >> 20) as u16,
                panel: touch::panel_word(&mut Bus),
                sdk: text(hardware.sdk).into(),
                built: text(hardware.built).into(),
                sha: text(hardware.sha).into(),
                reset: text(hardware.reset),
            },
            frames: hardware.frames.iter().all(|frame| !frame.is_null()).then(|| hardware.frames.map(pixels)),
            flip: Flip::default(),
            imu: Imu::start(Kind::Tab5, &mut Bus, &mut Delay),
            has_touch: hardware.has_touch,
            has_speaker: hardware.has_speaker,
            touch: None,
            touch_due: Duration::ZERO,
        }
    }
}

impl Board for Tab5 {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn now(&self) -> Duration {
        idf::now()
    }

    fn read(&mut self, buffer: &mut [u8]) -> usize {
        // SAFETY: The pointer comes with the length of its slice.
        unsafe { port::port_usb_read(buffer.as_mut_ptr(), buffer.len()) }
    }

    fn write(&mut self, bytes: &[u8]) -> usize {
        let length = bytes.len().min(USB_PIECE);
        // SAFETY: The slice is at least that long.
        if unsafe { port::port_usb_write(bytes.as_ptr(), length) } { length } else { 0 }
    }

    fn frame(&mut self) -> Option<Frame<'_>> {
        let index = self.flip.free(idf::refreshes())?;
        Some(Frame { pixels: self.frames.as_mut()?[index], index })
    }

    fn present(&mut self, dirty: &[Rect]) {
        let Some(frames) = &self.frames else { return };
        self.flip.present(dirty, |index, rows| {
            // SAFETY: This is one of the panel's own buffers.
            unsafe { port::port_show(frames[index].as_ptr(), rows.start, rows.end) };
            idf::refreshes()
        });
    }

    fn set_backlight(&mut self, level: u8) {
        // SAFETY: Any percentage will do, and the driver checks that it has been started.
        unsafe { port::port_backlight((u16::from(level) * 100).div_ceil(255) as u8) }
    }

    fn gravity(&mut self) -> Option<[f32; 3]> {
        self.imu.gravity(&mut Bus)
    }

    fn touch(&mut self) -> Option<(i32, i32)> {
        if self.has_touch && self.now() >= self.touch_due {
            let (mut x, mut y) = (0, 0);
            // SAFETY: There is a touch controller.
            self.touch = unsafe { port::port_touch(&mut x, &mut y) }.then(|| (x.into(), y.into()));
            self.touch_due = self.now() + TOUCH_EVERY;
        }
        self.touch
    }

    fn play(&mut self, tone: Tone) {
        if self.has_speaker {
            // SAFETY: There is a speaker.
            unsafe { port::port_play(tone.hertz, tone.millis) }
        }
    }

    fn load_calibration(&mut self) -> Result<Option<Calibration>, StorageFault> {
        Storage(Flash).load(Kind::Tab5)
    }

    fn save_calibration(&mut self, calibration: Option<Calibration>) -> Result<(), StorageFault> {
        Storage(Flash).save(calibration)
    }

    fn is_missing(&self, part: Part) -> bool {
        match part {
            Part::Imu => self.imu.is_missing(),
            Part::Touch => !self.has_touch,
            Part::Speaker => !self.has_speaker,
            Part::Panel => self.frames.is_none(),
            Part::Backlight => false,
        }
    }
}
