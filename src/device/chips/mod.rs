//! Drivers for the chips on the two boards. They know registers and sequences, but no pins and no processor, so the
//! tests run them against fakes and each firmware is left with little but wiring.

pub mod backlight;
pub mod charger;
pub mod flip;
pub mod imu;
pub mod panel;
pub mod speaker;
pub mod storage;
pub mod touch;
pub mod usb;

use embedded_hal::i2c::I2c;

/// The cube's heap, frame buffer included. It fits the chip's own RAM with 150 KB to spare for the stack.
pub const CUBE_HEAP_BYTES: usize = 128 * 1024;

fn read_register<B: I2c>(bus: &mut B, address: u8, register: u8) -> Result<u8, B::Error> {
    let mut value = [0];
    bus.write_read(address, &[register], &mut value).map(|()| value[0])
}
