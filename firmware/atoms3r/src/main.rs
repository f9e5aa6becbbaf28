//! andon on the M5Stack AtomS3R: which pin goes where, and the loop.

#![no_std]
#![no_main]

extern crate alloc;

mod board;
mod identity;

use andon::device::{
    Device,
    board::Kind,
    chips::{
        CUBE_HEAP_BYTES,
        imu::Imu,
        panel::{Controller, Panel, READ_ID},
        storage::Storage,
    },
};
use board::{Cube, Usb};
use embedded_hal_bus::spi::ExclusiveDevice;
use esp_hal::{
    clock::CpuClock,
    delay::Delay,
    gpio::{Input, InputConfig, Level, Output, OutputConfig, Pull},
    i2c::master::{self as i2c, I2c, SoftwareTimeout},
    spi::master::{self as spi, Address, Command, DataMode, Spi},
    time::{Duration, Rate},
    timer::timg::{MwdtStage, TimerGroup},
    usb::usb_serial_jtag::UsbSerialJtag,
};
use esp_storage::FlashStorage;
use mipidsi::interface::SpiInterface;

/// Starting takes about one second, and no step takes longer than wiping the calibration's partition.
const WATCHDOG: Duration = Duration::from_secs(5);
/// The longest transfer takes 3 ms. Without a limit, a chip that held the clock low would stop the loop.
const I2C_TIMEOUT: Duration = Duration::from_millis(10);
/// The port holds one packet each way, so this sets the link's speed: 63 KB a second.
const POLL_MICROS: u32 = 1000;

#[esp_hal::main]
fn main() -> ! {
    let mut chip = esp_hal::init(esp_hal::Config::default().with_cpu_clock(CpuClock::max()));
    esp_alloc::heap_allocator!(size: CUBE_HEAP_BYTES);
    let mut watchdog = TimerGroup::new(chip.TIMG0).wdt;
    watchdog.enable();
    watchdog.set_timeout(MwdtStage::Stage0, WATCHDOG);
    watchdog.feed();
    let mut delay = Delay::new();

    let timeout = SoftwareTimeout::Transaction(I2C_TIMEOUT);
    let config = i2c::Config::default().with_frequency(Rate::from_khz(400)).with_software_timeout(timeout);
    let mut i2c = I2c::new(chip.I2C0, config).expect("a valid clock").with_sda(chip.GPIO45).with_scl(chip.GPIO0);

    let clock = |rate: Rate| spi::Config::default().with_frequency(rate);
    let mut select = Output::new(chip.GPIO14, Level::High, OutputConfig::default());
    let mut reset = Output::new(chip.GPIO48, Level::High, OutputConfig::default());
    let mut is_data = Output::new(chip.GPIO42, Level::Low, OutputConfig::default());
    let controller = Controller::identify(&mut reset, &mut delay, |kilohertz| {
        let bus = Spi::new(chip.SPI2.reborrow(), clock(Rate::from_khz(kilohertz))).expect("a valid clock");
        let mut bus = bus.with_sck(chip.GPIO15.reborrow()).with_sio0(chip.GPIO21.reborrow());
        let mut id = [0; 3];
        is_data.set_low();
        select.set_low();
        let _ = bus.half_duplex_write(DataMode::Single, Command::None, Address::None, 0, &[READ_ID]);
        is_data.set_high();
        let _ = bus.half_duplex_read(DataMode::Single, Command::None, Address::None, 1, &mut id);
        select.set_high();
        id
    });
    let bus = Spi::new(chip.SPI2, clock(Rate::from_mhz(40))).expect("a valid clock");
    let Ok(wire) = ExclusiveDevice::new(bus.with_sck(chip.GPIO15).with_mosi(chip.GPIO21), select, delay);
    let mut wire_buffer = [0; 2048];
    let panel = Panel::start(controller, SpiInterface::new(wire, is_data, &mut wire_buffer), reset, &mut delay);

    let storage = Storage(FlashStorage::new(chip.FLASH));
    let mut device = Device::cube(Cube {
        identity: identity::read(storage.0.capacity(), controller),
        usb: Usb(UsbSerialJtag::new(chip.USB_DEVICE)),
        panel,
        pixels: alloc::vec![0; 128 * 128],
        imu: Imu::start(Kind::Atoms3r, &mut i2c, &mut delay),
        i2c,
        backlight_failed: false,
        button: Input::new(chip.GPIO41, InputConfig::default().with_pull(Pull::Up)),
        storage,
    });
    loop {
        watchdog.feed();
        if device.step().is_none_or(|rest| !rest.is_zero()) {
            delay.delay_micros(POLL_MICROS);
        }
    }
}
