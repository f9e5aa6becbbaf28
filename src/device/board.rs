//! What a board must provide. It moves bytes and pixels and decides nothing.

use super::draw::Rect;
use alloc::string::String;
use core::time::Duration;

/// The hardware under a [`Device`](super::Device). No method may wait for the host.
///
/// Positions are in the panel's own pixels, as M5GFX has them at rotation 0. The device does all the turning.
pub trait Board {
    fn identity(&self) -> Identity;

    /// Time since power-up. It never goes back.
    fn now(&self) -> Duration;

    /// Moves bytes that have arrived into `buffer`, and returns how many.
    fn read(&mut self, buffer: &mut [u8]) -> usize;

    /// Sends as many bytes as there is room for now, and returns how many. They must leave without a further call.
    fn write(&mut self, bytes: &[u8]) -> usize;

    /// A buffer that the panel is not showing or, if the panel keeps its own picture, the only buffer.
    /// `None` while none is free; the device asks again at its next step.
    fn frame(&mut self) -> Option<Frame<'_>>;

    /// Shows the buffer that [`Board::frame`] last lent, in which only the `dirty` rectangles were written.
    fn present(&mut self, dirty: &[Rect]);

    /// 0 is dark and 255 the brightest. The first call follows the first frame.
    fn set_backlight(&mut self, level: u8);

    /// Acceleration in g along M5Unified's axes; `None` if there is no reading. Asked 30 times a second.
    fn gravity(&mut self) -> Option<[f32; 3]>;

    /// Where a finger is now.
    fn touch(&mut self) -> Option<(i32, i32)> {
        None
    }

    /// Whether the button is down now. The device debounces it.
    fn button(&mut self) -> bool {
        false
    }

    /// Starts a note in place of any that is sounding, and returns at once.
    fn play(&mut self, _tone: Tone) {}

    /// `Ok(None)` if none was ever saved.
    fn load_calibration(&mut self) -> Result<Option<Calibration>, StorageFault>;

    /// `None` erases it.
    fn save_calibration(&mut self, calibration: Option<Calibration>) -> Result<(), StorageFault>;

    /// Whether a part that this board should have doesn't answer. `STATUS` lists those.
    fn is_missing(&self, part: Part) -> bool;
}

/// A frame buffer on loan: RGB565 in the processor's byte order, row after row of the panel, with no padding.
pub struct Frame<'a> {
    pub pixels: &'a mut [u16],
    /// 0 or 1. A buffer must come back as the device left it, since only what differs is drawn.
    pub index: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "host", derive(clap::ValueEnum))]
pub enum Kind {
    /// The M5Stack AtomS3R, or cube
    Atoms3r,
    /// The M5Stack Tab5
    Tab5,
}

impl Kind {
    /// The `board` of `VERSION`.
    pub const fn word(self) -> &'static str {
        match self {
            Self::Atoms3r => "atoms3r",
            Self::Tab5 => "tab5",
        }
    }

    /// The panel's own width and height.
    pub const fn panel(self) -> (i32, i32) {
        match self {
            Self::Atoms3r => (128, 128),
            Self::Tab5 => (720, 1280),
        }
    }
}

/// The parts of `VERSION` that only the firmware knows. An empty one is sent as `-`.
#[derive(Clone, Debug, Default)]
pub struct Identity {
    /// Such as `M5Stack-Tab5`.
    pub model: &'static str,
    /// `esp32s3` or `esp32p4`.
    pub chip: &'static str,
    /// Major and minor.
    pub revision: (u8, u8),
    pub cores: u8,
    pub flash_megabytes: u16,
    /// The panel's controller, such as `gc9107`. Each board is sold with several, and the wrong start-up leaves it dark.
    pub panel: &'static str,
    /// The SDK's version, sent as `idf`.
    pub sdk: String,
    /// Such as `2026-11-03T09:30:00`.
    pub built: String,
    /// Eight hex digits that identify the build.
    pub sha: String,
    /// Why the chip last started: `poweron`, `sw`, `panic`, `wdt`, `brownout`, `usb` and so on.
    pub reset: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tone {
    pub hertz: u16,
    pub millis: u16,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Imu,
    Touch,
    Speaker,
    Backlight,
    Panel,
}

impl Part {
    pub const ALL: [Self; 5] = [Self::Imu, Self::Touch, Self::Speaker, Self::Backlight, Self::Panel];

    pub const fn word(self) -> &'static str {
        match self {
            Self::Imu => "imu",
            Self::Touch => "touch",
            Self::Speaker => "speaker",
            Self::Backlight => "backlight",
            Self::Panel => "panel",
        }
    }
}

/// How gravity maps to the picture, with the names and meanings of claude-monitor's saved values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calibration {
    /// The cube's display rotation; on the Tab5, the rotation when gravity is along +x. From 0 to 3.
    pub rot: u8,
    /// 1 or -1: the direction in which the picture turns.
    pub sign: i8,
    /// Thousandths of a degree added to the cube's angle.
    pub offset_mdeg: i32,
}

impl Calibration {
    pub const fn factory(kind: Kind) -> Self {
        match kind {
            Kind::Atoms3r => Self { rot: 1, sign: -1, offset_mdeg: 0 },
            Kind::Tab5 => Self { rot: 3, sign: 1, offset_mdeg: 0 },
        }
    }

    pub(super) const fn is_valid(self) -> bool {
        self.rot < 4 && matches!(self.sign, 1 | -1) && self.offset_mdeg.unsigned_abs() <= 360_000
    }
}

/// Saved data is corrupt, or could not be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StorageFault;
