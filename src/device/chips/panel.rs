//! The cube's panel, which has a GC9107 or, since May 2026, an ST7735S behind it.

use crate::device::{board::Kind, draw::Rect};
use embedded_graphics_core::pixelcolor::{Rgb565, raw::RawU16};
use embedded_hal::{delay::DelayNs, digital::OutputPin};
use mipidsi::{
    Builder, Display,
    dcs::{InterfaceExt, SetAddressMode},
    interface::Interface,
    models::{GC9107, Model, ModelInitError, ST7735s},
    options::{ColorInversion, ColorOrder, ModelOptions, Orientation, Rotation},
};

/// After this command and one idle clock, the controller sends three bytes on the line that the command came on.
/// M5GFX raises the data/command pin between the two, which is the only order known to work on both controllers.
pub const READ_ID: u8 = 0x04;
const FAST_KILOHERTZ: u32 = 8000;
const SLOW_KILOHERTZ: u32 = 100;
const SIDE: u16 = Kind::Atoms3r.panel().0 as u16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Controller {
    Gc9107,
    St7735s,
}

impl Controller {
    /// The `panel` of `VERSION`.
    pub const fn word(self) -> &'static str {
        match self {
            Self::Gc9107 => "gc9107",
            Self::St7735s => "st7735s",
        }
    }

    /// Resets the controller and asks what it is. `read_id` sends [`READ_ID`] at a clock given in kilohertz.
    ///
    /// No one clock will do: an ST7735S is silent at a slow one, and some GC9107 send garbage at a fast one.
    pub fn identify(
        reset: &mut impl OutputPin,
        delay: &mut impl DelayNs,
        mut read_id: impl FnMut(u32) -> [u8; 3],
    ) -> Self {
        let _ = reset.set_low();
        delay.delay_ms(2);
        let _ = reset.set_high();
        // The longest that either takes, which is when it was showing a picture.
        delay.delay_ms(120);
        match read_id(FAST_KILOHERTZ) {
            [0x00, 0x91, 0x07] => Self::Gc9107,
            [0x83, 0x76, _] | [0x7c, 0x89, _] => Self::St7735s,
            _ if matches!(read_id(SLOW_KILOHERTZ), [0x00, 0x00, 0x00] | [0xff, 0xff, 0xff]) => Self::St7735s,
            _ => Self::Gc9107,
        }
    }
}

/// An ST7735S with the frame rate, voltages and gamma that M5Stack runs this glass at. mipidsi's are for another.
pub struct TunedSt7735s;

impl Model for TunedSt7735s {
    type ColorFormat = Rgb565;
    const FRAMEBUFFER_SIZE: (u16, u16) = ST7735s::FRAMEBUFFER_SIZE;

    fn init<D: DelayNs, I: Interface>(
        &mut self,
        wire: &mut I,
        delay: &mut D,
        options: &ModelOptions,
    ) -> Result<SetAddressMode, ModelInitError<I::Error>> {
        const REGISTERS: [(u8, &[u8]); 11] = [
            // The frame rate in each of three modes, and how the drive alternates.
            (0xb1, &[0x01, 0x2c, 0x2d]),
            (0xb2, &[0x01, 0x2c, 0x2d]),
            (0xb3, &[0x01, 0x2c, 0x2d, 0x01, 0x2c, 0x2d]),
            (0xb4, &[0x07]),
            // The supplies.
            (0xc0, &[0xa2, 0x02, 0x84]),
            (0xc1, &[0xc5]),
            (0xc2, &[0x0a, 0x00]),
            (0xc3, &[0x8a, 0x2a]),
            (0xc4, &[0x8a, 0xee]),
            // Gamma, for each polarity.
            (0xe0, &[0x02, 0x1c, 0x07, 0x12, 0x37, 0x32, 0x29, 0x2d, 0x29, 0x25, 0x2b, 0x39, 0x00, 0x01, 0x03, 0x10]),
            (0xe1, &[0x03, 0x1d, 0x07, 0x06, 0x2e, 0x2c, 0x29, 0x2d, 0x2e, 0x2e, 0x37, 0x3f, 0x00, 0x00, 0x02, 0x10]),
        ];
        let address_mode = ST7735s.init(wire, delay, options)?;
        REGISTERS.into_iter().try_for_each(|(register, values)| wire.write_raw(register, values))?;
        Ok(address_mode)
    }
}

pub enum Panel<I: Interface<Word = u8>, R: OutputPin> {
    Gc9107(Display<I, GC9107, R>),
    St7735s(Display<I, TunedSt7735s, R>),
}

impl<I: Interface<Word = u8>, R: OutputPin> Panel<I, R> {
    /// Either way the picture lies as M5GFX has it at rotation 0. `None` if the wire failed.
    pub fn start(controller: Controller, wire: I, reset: R, delay: &mut impl DelayNs) -> Option<Self> {
        match controller {
            Controller::Gc9107 => Builder::new(GC9107, wire)
                .reset_pin(reset)
                .display_size(SIDE, SIDE)
                .display_offset(0, 32)
                .color_order(ColorOrder::Bgr)
                .init(delay)
                .map(Self::Gc9107),
            Controller::St7735s => Builder::new(TunedSt7735s, wire)
                .reset_pin(reset)
                .display_size(SIDE, SIDE)
                // mipidsi counts this from the far corner of 162 rows, which makes the window start at (2, 3).
                .display_offset(2, 31)
                .orientation(Orientation::new().rotate(Rotation::Deg180))
                .invert_colors(ColorInversion::Inverted)
                .color_order(ColorOrder::Bgr)
                .init(delay)
                .map(Self::St7735s),
        }
        .ok()
    }

    /// Sends one rectangle of `frame`.
    pub fn show(&mut self, frame: &[u16], area: Rect) -> Result<(), I::Error> {
        let [left, top, right, bottom] = [area.x, area.y, area.right() - 1, area.bottom() - 1].map(|edge| edge as u16);
        let rows = frame.chunks_exact(SIDE.into()).skip(top.into()).take(area.height as usize);
        let pixels = rows.flat_map(|row| &row[left.into()..=right.into()]).map(|&raw| Rgb565::from(RawU16::new(raw)));
        match self {
            Self::Gc9107(display) => display.set_pixels(left, top, right, bottom, pixels),
            Self::St7735s(display) => display.set_pixels(left, top, right, bottom, pixels),
        }
    }
}
