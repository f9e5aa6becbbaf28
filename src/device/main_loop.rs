//! The main loop that both firmwares and the simulator run.

use super::{
    board::{Board, Calibration, Kind, Part},
    clock::{Clock, next_frame},
    contact::Contact,
    cube::Cube,
    display::Display,
    draw::Screen,
    face::{Context, Face},
    link::{Backlight, Link},
    outbox::Outbox,
    protocol::{BadCommand, Calibrate, Command, Deframer, PROTOCOL, Pairs, Reply, Version},
    screenshot::Screenshot,
    tab5::Tab5,
};
use alloc::{boxed::Box, format, vec::Vec};
use core::time::Duration;

const FIRMWARE: &str = concat!("v", env!("CARGO_PKG_VERSION"));
/// A step reads at most this many pieces of 256 bytes, so that a flood can't stop the drawing.
const READS_A_STEP: usize = 32;
/// A step sends at most this many rows of a screenshot, for the same reason.
const ROWS_A_STEP: usize = 8;
/// How soon to try again when the host has not taken everything.
const RETRY: Duration = Duration::from_millis(2);

/// A board, running. Firmware calls [`Device::step`] for ever:
///
/// ```ignore
/// let mut device = Device::cube(board);
/// loop {
///     let rest = device.step();
///     sleep(rest.map_or(POLL, |rest| rest.min(POLL)));
/// }
/// ```
pub struct Device<B> {
    pub board: B,
    kind: Kind,
    face: Box<dyn Face>,
    context: Context,
    deframer: Deframer,
    outbox: Outbox,
    display: Display,
    screenshot: Option<Screenshot>,
    /// When the face must next be advanced and drawn. Any input makes that now.
    due: Option<Duration>,
    next_gravity: Duration,
    contact: Contact,
    backlight: Option<u8>,
    storage_failed: bool,
}

impl<B: Board> Device<B> {
    pub fn cube(board: B) -> Self {
        Self::start(Kind::Atoms3r, Box::new(Cube::new(board.now())), board)
    }

    pub fn tab5(board: B) -> Self {
        Self::start(Kind::Tab5, Box::new(Tab5::new(board.now())), board)
    }

    /// Firmware should call [`Device::cube`] or [`Device::tab5`], which leave the other board's code out.
    pub fn new(kind: Kind, board: B) -> Self {
        match kind {
            Kind::Atoms3r => Self::cube(board),
            Kind::Tab5 => Self::tab5(board),
        }
    }

    fn start(kind: Kind, face: Box<dyn Face>, mut board: B) -> Self {
        let (now, saved) = (board.now(), board.load_calibration());
        let usable = saved.ok().flatten().filter(|calibration| calibration.is_valid());
        let calibration = usable.unwrap_or(Calibration::factory(kind));
        let mut device = Self {
            board,
            kind,
            context: Context { link: Link::default(), calibration, gravity: [0.0; 3], now },
            deframer: Deframer::new(face.facts().line_limit),
            face,
            outbox: Outbox::default(),
            display: Display::default(),
            screenshot: None,
            due: Some(now),
            next_gravity: now,
            contact: Contact::Open,
            backlight: None,
            storage_failed: saved != Ok(usable),
        };
        device.context.wake();
        device.send(&device.version());
        device
    }

    /// Reads every input, answers the host and draws what has changed.
    ///
    /// Returns how long nothing more will happen unless an input changes; `None` means for ever. A board that can't
    /// wait on its inputs should step at least every 10 ms.
    pub fn step(&mut self) -> Option<Duration> {
        let now = self.board.now();
        self.context.now = now;
        let gravity_due = self.sense_gravity();
        let flooded = self.receive();
        self.sense_press();
        if self.due.is_some_and(|due| due <= now) {
            self.due = self.advance(true);
        }
        self.transmit();
        self.display.draw(&mut self.board);
        let level = self.face.backlight().1;
        if self.backlight.replace(level) != Some(level) {
            self.board.set_backlight(level);
        }
        let more_to_do = flooded || self.screenshot.is_some() && self.outbox.is_empty();
        let retry = (!self.outbox.is_empty()).then_some(now + RETRY);
        let wakes = [self.due, gravity_due, self.contact.due(), more_to_do.then_some(now), retry];
        wakes.into_iter().flatten().min().map(|wake| wake.saturating_sub(self.board.now()))
    }

    /// How the upright picture lies on the panel now.
    pub fn screen(&self) -> Screen {
        self.face.screen(&self.context)
    }

    /// Runs the timers and, if asked, lays out the screen. Returns when either would next come out differently.
    fn advance(&mut self, lay_out: bool) -> Option<Duration> {
        let clock = Clock::new(self.context.now);
        self.context.link.advance(&clock);
        if let Some(tone) = self.face.advance(&clock, &mut self.context) {
            self.board.play(tone);
        }
        if lay_out && self.face.backlight().0 != Backlight::Off {
            self.display.show(self.face.scene(&clock, &self.context));
        }
        clock.due()
    }

    /// Returns when to sample again, unless the picture has come to rest on the latest reading.
    fn sense_gravity(&mut self) -> Option<Duration> {
        if self.context.now >= self.next_gravity {
            self.next_gravity = next_frame(self.context.now);
            self.context.gravity = self.board.gravity().filter(|axes| axes.iter().all(|g| g.abs() < 100.0))?;
            if !self.face.lean(&mut self.context) {
                return None;
            }
            self.due = Some(self.context.now);
        }
        Some(self.next_gravity)
    }

    fn sense_press(&mut self) {
        let (now, screen) = (self.context.now, self.screen());
        let on_panel = |&(x, y): &(i32, i32)| (0..screen.panel.0).contains(&x) && (0..screen.panel.1).contains(&y);
        let touch = self.board.touch().filter(on_panel).map(|at| screen.pixel_to_upright(at));
        if self.contact.sample(touch.is_some() || self.board.button(), now) {
            self.advance(false);
            if let Some(reply) = self.face.press(touch, &mut self.context) {
                self.send(&reply);
            }
            self.due = Some(now);
        }
    }

    /// Returns whether more may be waiting.
    fn receive(&mut self) -> bool {
        let mut buffer = [0; 256];
        for _ in 0..READS_A_STEP {
            let length = self.board.read(&mut buffer).min(buffer.len());
            if length == 0 {
                return false;
            }
            let mut input = &buffer[..length];
            while let Some(line) = self.deframer.next_line(&mut input) {
                self.obey(Command::decode(&line));
            }
        }
        true
    }

    fn obey(&mut self, command: Result<Command, BadCommand>) {
        self.due = Some(self.context.now);
        self.context.link.hear(command.as_ref().ok(), self.context.now);
        let command = match command {
            Ok(command) => command,
            Err(BadCommand::BadCalibration) => {
                return self.send(&Reply::Error(self.face.facts().calibration_help.into()));
            }
            Err(BadCommand::Unknown) => return,
        };
        if let Command::Calibrate(calibrate) = command {
            self.calibrate(calibrate);
        }
        let answer: Option<fn(&mut Self)> = match command {
            Command::Version => Some(|device| device.send(&device.version())),
            Command::Status | Command::Calibrate(_) => Some(|device| device.send(&device.status())),
            Command::Screenshot => Some(|device| {
                let scene = device.face.scene(&Clock::new(device.context.now), &device.context);
                device.screenshot = Some(Screenshot::new(scene));
            }),
            _ => None,
        };
        self.face.obey(command, &mut self.context);
        if let Some(answer) = answer {
            self.advance(false);
            answer(self);
        }
    }

    fn calibrate(&mut self, calibrate: Calibrate) {
        let calibration = match calibrate {
            Calibrate::Reset => None,
            Calibrate::Set { rot, sign, offset } => Some(self.face.calibrated(rot, sign, offset, &self.context)),
        };
        self.storage_failed = self.board.save_calibration(calibration).is_err();
        self.context.calibration = calibration.unwrap_or(Calibration::factory(self.kind));
    }

    fn send(&mut self, reply: &Reply) {
        self.flush();
        self.outbox.push(reply, self.context.now);
        self.flush();
    }

    fn flush(&mut self) {
        if self.outbox.flush(&mut self.board, self.context.now).is_err() {
            self.screenshot = None;
        }
    }

    fn transmit(&mut self) {
        self.flush();
        for _ in 0..ROWS_A_STEP {
            let Some(screenshot) = self.screenshot.as_mut().filter(|_| self.outbox.is_empty()) else { break };
            let line = screenshot.next_line(&mut self.display.tools);
            if line == Reply::End {
                self.screenshot = None;
            }
            self.send(&line);
        }
    }

    fn version(&self) -> Reply {
        let (identity, facts) = (self.board.identity(), self.face.facts());
        let features: Vec<&str> = facts.features.iter().map(|feature| feature.word()).collect();
        let mut pairs = Pairs::default();
        pairs.push("board", self.kind.word()).push("model", identity.model).push("chip", identity.chip);
        pairs.push("rev", format!("v{}.{}", identity.revision.0, identity.revision.1)).push("cores", identity.cores);
        pairs.push("flash", format!("{}MB", identity.flash_megabytes)).push("fw", FIRMWARE).push("idf", identity.sdk);
        pairs.push("protocol", PROTOCOL).push("features", features.join(","));
        pairs.push("line", facts.line_limit).push("capacity", facts.capacity).push("panel", identity.panel);
        pairs.push("project", format!("andon-{}", self.kind.word())).push("built", identity.built);
        pairs.push("sha", identity.sha).push("uptime", self.context.now.as_secs()).push("reset", identity.reset);
        Reply::Version(Version(pairs))
    }

    fn status(&self) -> Reply {
        let (context, readout) = (&self.context, self.face.readout(&self.context));
        let missing = Part::ALL.into_iter().filter(|&part| self.board.is_missing(part)).map(Part::word);
        let missing: Vec<&str> = missing.chain(self.storage_failed.then_some("calibration")).collect();
        let mut pairs = Pairs::default();
        pairs.push("state", readout.state.word()).push("subagents", readout.subagents);
        pairs.push("rot", self.screen().rotation).push("angle", format!("{:.1}", readout.angle + 0.0));
        for (key, axis) in ["ax", "ay", "az"].into_iter().zip(context.gravity) {
            pairs.push(key, format!("{axis:.2}"));
        }
        pairs.push("fw", FIRMWARE).push("board", self.kind.word()).push("sign", context.calibration.sign);
        pairs.push("offset", readout.offset).push("sessions", readout.sessions).push("link", context.link.word());
        pairs.push("work", readout.work.as_secs()).push("screen", self.face.backlight().0.word());
        pairs.push("tool", u8::from(readout.tool));
        self.face.describe(&mut pairs);
        pairs.push("missing", missing.join(","));
        Reply::Status(pairs)
    }
}
