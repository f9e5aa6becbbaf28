//! The cube's two panel controllers, each wired to its glass as M5GFX describes, and the names of the Tab5's three.

use super::bus::Clock;
use andon::device::{
    Device,
    board::Kind,
    chips::{
        panel::{Controller, Panel},
        touch,
    },
    draw::Rect,
    virtual_board::VirtualBoard,
};
use embedded_hal::{
    digital::{ErrorType, OutputPin},
    i2c::{self, I2c, Operation},
};
use mipidsi::interface::{Interface, InterfaceKind};
use std::{collections::HashMap, convert::Infallible, time::Duration};

#[derive(Default)]
struct ResetPin {
    clock: Clock,
    changes: Vec<(bool, Duration)>,
}

impl ErrorType for ResetPin {
    type Error = Infallible;
}

impl OutputPin for ResetPin {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.changes.push((false, self.clock.0.get()));
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.changes.push((true, self.clock.0.get()));
        Ok(())
    }
}

#[test]
fn each_batch_of_panels_is_recognised() {
    let (gc9107, garbage) = ([0x00, 0x91, 0x07], [0x00, 0x48, 0x83]);
    for (fast, slow, expected) in [
        (gc9107, gc9107, Controller::Gc9107),
        (garbage, gc9107, Controller::Gc9107),
        ([0xff; 3], [0x00, 0x91, 0x03], Controller::Gc9107),
        ([0x83, 0x76, 0x0f], [0xff; 3], Controller::St7735s),
        ([0x7c, 0x89, 0xf0], [0xff; 3], Controller::St7735s),
        ([0x5c, 0x89, 0xf0], [0xff; 3], Controller::St7735s),
        ([0x5c, 0x89, 0xf0], [0x00; 3], Controller::St7735s),
    ] {
        let mut reset = ResetPin::default();
        let (mut delay, clock) = (reset.clock.clone(), reset.clock.clone());
        let mut asked_at = None;
        let found = Controller::identify(&mut reset, &mut delay, |kilohertz| {
            asked_at.get_or_insert(clock.0.get());
            if kilohertz > 100 { fast } else { slow }
        });
        assert_eq!(found, expected, "{fast:x?}, then {slow:x?}");
        let [(false, fell), (true, rose)] = reset.changes[..] else { panic!("{:?}", reset.changes) };
        assert!(rose - fell >= Duration::from_micros(10) && asked_at.unwrap() - rose >= Duration::from_millis(120));
    }
}

/// A controller that remembers the last arguments of each command, and what was written where.
#[derive(Default)]
struct Chip {
    commands: HashMap<u8, Vec<u8>>,
    last_command: u8,
    memory: HashMap<(u16, u16), u16>,
}

impl Chip {
    fn window(&self, command: u8) -> std::ops::RangeInclusive<u16> {
        let &[a, b, c, d] = &self.commands[&command][..] else { panic!("a window has two ends") };
        u16::from_be_bytes([a, b])..=u16::from_be_bytes([c, d])
    }

    fn glass(&self, (left, top): (u16, u16)) -> Vec<u16> {
        (0..128).flat_map(|y| (0..128).map(move |x| self.memory[&(left + x, top + y)])).collect()
    }
}

impl Interface for Chip {
    type Word = u8;
    type Error = Infallible;
    const KIND: InterfaceKind = InterfaceKind::Serial4Line;

    fn send_command(&mut self, command: u8, arguments: &[u8]) -> Result<(), Infallible> {
        self.commands.insert(command, arguments.into());
        self.last_command = command;
        Ok(())
    }

    fn send_pixels<const N: usize>(&mut self, pixels: impl IntoIterator<Item = [u8; N]>) -> Result<(), Infallible> {
        assert_eq!(self.last_command, 0x2c, "pixels must follow the command to write memory");
        let (columns, pixels) = (self.window(0x2a), pixels.into_iter().collect::<Vec<_>>());
        let places: Vec<_> = self.window(0x2b).flat_map(|y| columns.clone().map(move |x| (x, y))).collect();
        assert_eq!(places.len(), pixels.len());
        let values = pixels.iter().map(|bytes| u16::from_be_bytes(bytes[..].try_into().unwrap()));
        self.memory.extend(places.into_iter().zip(values));
        Ok(())
    }

    fn send_repeated_pixel<const N: usize>(&mut self, pixel: [u8; N], count: u32) -> Result<(), Infallible> {
        self.send_pixels((0..count).map(|_| pixel))
    }
}

#[test]
fn both_controllers_show_the_picture_where_m5gfx_puts_it() {
    let mut cube = Device::cube(VirtualBoard::new(Kind::Atoms3r, 1));
    cube.step();
    let mut frame = cube.board.panel().to_vec();
    // The address mode's bits: rows reversed, columns reversed, rows and columns swapped, and blue first.
    for (controller, origin, address_mode, inverted, supply) in [
        (Controller::Gc9107, (0, 32), 0x08, false, None),
        (Controller::St7735s, (2, 3), 0xc8, true, Some(vec![0xa2, 0x02, 0x84])),
    ] {
        let mut chip = Chip::default();
        let mut panel = Panel::start(controller, &mut chip, ResetPin::default(), &mut Clock::default()).unwrap();
        panel.show(&frame, Rect::new(0, 0, 128, 128)).unwrap();
        for (x, y) in [(125, 9), (127, 9), (126, 10)] {
            frame[y * 128 + x] ^= 0x1234 + x as u16;
        }
        panel.show(&frame, Rect::new(125, 9, 3, 2)).unwrap();

        assert!(chip.glass(origin) == frame && chip.memory.len() == frame.len(), "{controller:?}");
        assert_eq!(chip.commands[&0x36][0] & 0xe8, address_mode);
        assert_eq!(chip.commands[&0x3a][0] & 0x07, 5, "16 bits a pixel");
        assert_eq!(chip.commands.contains_key(&0x21), inverted);
        assert_eq!(chip.commands.get(&0xc0), supply.as_ref());
        assert!(chip.commands.contains_key(&0x11) && chip.commands.contains_key(&0x29), "awake and on");
    }
}

/// A touch controller: its address, the one two-byte register that it has, and the value of that.
struct Touch(u8, [u8; 2], u8);

impl i2c::ErrorType for Touch {
    type Error = i2c::ErrorKind;
}

impl I2c for Touch {
    fn transaction(&mut self, address: u8, operations: &mut [Operation<'_>]) -> Result<(), i2c::ErrorKind> {
        let [Operation::Write(register), Operation::Read([value])] = operations else { panic!("{operations:?}") };
        *value = self.2;
        (address == self.0 && **register == self.1).then_some(()).ok_or(i2c::ErrorKind::Other)
    }
}

#[test]
fn the_tab5s_panel_is_named_after_its_touch_controller() {
    let st712x = |firmware| Touch(0x55, [0, 0], firmware);
    let boards = [st712x(1), st712x(3), st712x(4), Touch(0x14, [0x81, 0x40], b'9'), Touch(0x68, [0, 0], 1)];
    assert_eq!(boards.map(|mut bus| touch::panel_word(&mut bus)), ["st7121", "st7123", "unknown", "ili9881c", ""]);
}
