//! What the cube says of itself in `VERSION`, including why it last started.

use alloc::format;
use andon::device::{board::Identity, chips::panel::Controller};
use esp_hal::{efuse, rtc_cntl::SocResetReason, system};

esp_bootloader_esp_idf::esp_app_desc!();

/// Holds [`PANICKED`] across the restart that follows a panic, which the chip can't tell from any other.
#[esp_hal::ram(unstable(rtc_fast, persistent))]
static mut LAST_WORDS: u32 = 0;
/// Unlikely to be in memory by chance.
const PANICKED: u32 = 0x70a2_1c3d;

#[panic_handler]
fn restart(_: &core::panic::PanicInfo<'_>) -> ! {
    // SAFETY: Only one core runs, and nothing holds a reference to the static.
    unsafe { (&raw mut LAST_WORDS).write_volatile(PANICKED) };
    system::software_reset()
}

/// Call this once: it forgets the panic.
pub fn read(flash_bytes: usize, panel: Controller) -> Identity {
    // SAFETY: As above.
    let panicked = unsafe { (&raw mut LAST_WORDS).replace(0) } == PANICKED;
    // SAFETY: The pointer comes from a reference. The read is volatile because espflash fills in the hash after
    // linking, and the compiler would otherwise use the zeros that it knows of.
    let [a, b, c, d, ..] = unsafe { core::ptr::from_ref(ESP_APP_DESC.app_elf_sha256()).read_volatile() };
    let revision = efuse::chip_revision();
    Identity {
        model: "M5Stack-AtomS3R",
        chip: "esp32s3",
        revision: (revision.major, revision.minor),
        cores: 2,
        flash_megabytes: (flash_bytes >> 20) as u16,
        panel: panel.word(),
        sdk: "esp-hal-1.2".into(),
        built: format!("{}T{}", ESP_APP_DESC.date(), ESP_APP_DESC.time()),
        sha: format!("{:08x}", u32::from_be_bytes([a, b, c, d])),
        reset: system::reset_reason().map_or("unknown", |reason| word(reason, panicked)),
    }
}

const fn word(reason: SocResetReason, panicked: bool) -> &'static str {
    use SocResetReason::*;
    match reason {
        ChipPowerOn => "poweron",
        CoreSw | CpuSw if panicked => "panic",
        CoreSw | CpuSw => "sw",
        CoreDeepSleep => "deepsleep",
        CoreMwdt0 | CoreMwdt1 | CoreRtcWdt | CpuMwdt0 | CpuMwdt1 | CpuRtcWdt | SysRtcWdt | SysSuperWdt => "wdt",
        SysBrownOut => "brownout",
        SysClkGlitch | CorePwrGlitch => "glitch",
        CoreEfuseCrc => "efuse",
        CoreUsbUart | CoreUsbJtag => "usb",
    }
}
