//! Finding and opening serial ports.
//!
//! An ESP32 restarts when RTS is raised and DTR is not, so nothing here may ever touch either. Linux and macOS raise both
//! on opening and lower both on closing. On Windows the serial library lowers both on opening, and the driver may take
//! one before the other, so any opening may restart the board.

use super::address::Address;
use crate::host::os;
use serialport::{ClearBuffer, ErrorKind, SerialPort, SerialPortType};
use std::{
    fmt, io,
    path::Path,
    thread,
    time::{Duration, Instant},
};
use tokio_serial::SerialStream;

/// The vendor and product of the USB Serial/JTAG unit that is built into Espressif's chips.
const ESPRESSIF: (u16, u16) = (0x303a, 0x1001);

/// How long a closing port may take to send what it holds.
const LINGER: Duration = Duration::from_millis(250);

/// An Espressif chip on USB, which may or may not be one of our boards.
#[derive(Clone, Debug)]
pub struct Plugged {
    pub port: String,
    pub serial: Option<String>,
}

impl Plugged {
    pub fn address(&self) -> Address {
        self.serial.clone().map_or_else(|| Address::Port(self.port.clone()), Address::Serial)
    }
}

/// Opens none of them.
pub fn plugged_in() -> Vec<Plugged> {
    let ports = os::serial::can_list_ports().then(serialport::available_ports).and_then(Result::ok).unwrap_or_default();
    let espressif = ports.into_iter().filter_map(|port| match port.port_type {
        // macOS lists each port twice, and opening the `tty.` one waits for a modem.
        SerialPortType::UsbPort(usb) if (usb.vid, usb.pid) == ESPRESSIF && !port.port_name.starts_with("/dev/tty.") => {
            Some(Plugged { port: port.port_name, serial: usb.serial_number.filter(|serial| !serial.is_empty()) })
        }
        _ => None,
    });
    let mut plugged: Vec<_> = espressif.collect();
    plugged.sort_by(|one, other| one.port.cmp(&other.port));
    plugged
}

/// Why a port could not be opened.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    Missing,
    Busy,
    /// With what to do about it.
    Denied(String),
    Terminal,
    Other(String),
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Missing => formatter.write_str("there is no such port"),
            Self::Busy => formatter.write_str("another program has it open"),
            Self::Denied(remedy) => write!(formatter, "permission denied; {remedy}"),
            Self::Terminal => formatter.write_str("it is a terminal in which a program is running, not a board"),
            Self::Other(reason) => formatter.write_str(reason),
        }
    }
}

impl std::error::Error for Fault {}

/// Opening or dropping one can block on a sick device, so the daemon does both away from its thread.
pub struct Port(pub SerialStream);

impl Port {
    /// Needs a runtime to have been entered.
    pub fn open(name: &str) -> Result<Self, Fault> {
        let path = Path::new(name);
        if os::serial::is_in_use_as_terminal(path) {
            return Err(Fault::Terminal);
        }
        let denied = || Fault::Denied(os::serial::how_to_get_access(path));
        let stream = os::serial::open_alone(name).map_err(|error| {
            match error.kind {
                ErrorKind::Io(io::ErrorKind::NotFound) => Fault::Missing,
                ErrorKind::Io(io::ErrorKind::PermissionDenied) => denied(),
                // Windows reports a missing port and a busy one alike.
                ErrorKind::NoDevice if cfg!(windows) && !is_listed(name) => Fault::Missing,
                ErrorKind::NoDevice => Fault::Busy,
                _ => Fault::Other(format!("it does not work as a serial port ({})", error.description)),
            }
        })?;
        // What the board said to an earlier host, a `GO` above all, is not meant for us.
        stream.clear(ClearBuffer::Input).ok();
        Ok(Self(stream))
    }
}

impl Drop for Port {
    /// Linux would wait half a minute for a board that is not reading.
    fn drop(&mut self) {
        let began = Instant::now();
        while self.0.bytes_to_write().is_ok_and(|unsent| unsent > 0) {
            if began.elapsed() >= LINGER {
                self.0.clear(ClearBuffer::Output).ok();
                return;
            }
            thread::sleep(LINGER / 50);
        }
    }
}

fn is_listed(name: &str) -> bool {
    serialport::available_ports().iter().flatten().any(|port| os::serial::is_same_port(&port.port_name, name))
}
