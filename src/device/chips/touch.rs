//! The Tab5's touch controller, which alone tells which of three panels it has. The board package drives both, but
//! doesn't say what it found.

use embedded_hal::i2c::I2c;

const ST712X: u8 = 0x55;
const FIRMWARE_VERSION: u16 = 0x0000;
const GT911: u8 = 0x14;
const PRODUCT_ID: u16 = 0x8140;

/// The `panel` of `VERSION`. It is `unknown` for a controller that the board package refuses, and empty if none answers.
pub fn panel_word(bus: &mut impl I2c) -> &'static str {
    let mut read = |address: u8, register: u16| {
        let mut value = [0];
        bus.write_read(address, &register.to_be_bytes(), &mut value).ok().map(|()| value[0])
    };
    match read(ST712X, FIRMWARE_VERSION) {
        Some(1) => "st7121",
        Some(3) => "st7123",
        Some(_) => "unknown",
        None => read(GT911, PRODUCT_ID).map_or("", |_| "ili9881c"),
    }
}
