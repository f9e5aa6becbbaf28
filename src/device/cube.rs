//! The AtomS3R: one icon that stays upright, the name of the queue's head, and one button.

use super::{
    board::{Calibration, Kind, Tone},
    clock::Clock,
    draw::Screen,
    face::{Context, Face, Facts, Readout},
    icon::Icon,
    light::Light,
    link::{Backlight, DARK_AFTER},
    protocol::{Button, Command, Feature, Reply, State},
    scene::Scene,
    tilt::Angle,
};
use alloc::format;
use core::time::Duration;

const FACTS: Facts = Facts {
    features: &[Feature::Overall, Feature::Go, Feature::Queue],
    // The longest `overall` is 128 bytes, and its head.
    line_limit: 256,
    capacity: 0,
    calibration_help: "calibrate: expected rot=<0-3> sign=<1|-1> offset=<degrees>, or reset",
};

pub struct Cube {
    light: Light,
    angle: Angle,
    backlight: Backlight,
    /// By the button. Only the button or an alert undoes it.
    switched_off: bool,
}

impl Cube {
    pub fn new(now: Duration) -> Self {
        Self { light: Light::new(now), angle: Angle::default(), backlight: Backlight::On, switched_off: false }
    }
}

impl Face for Cube {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn obey(&mut self, command: Command, context: &mut Context) {
        if matches!(command, Command::Calibrate(_)) {
            self.angle.restart();
            self.lean(context);
        } else if self.light.obey(command, context.now) {
            context.wake();
        }
    }

    fn press(&mut self, _at: Option<(i32, i32)>, context: &mut Context) -> Option<Reply> {
        let lit = self.backlight != Backlight::Off;
        context.wake();
        if lit && (self.light.needs_you() || self.light.head.is_some()) && context.link.can_go() {
            return Some(Reply::Press(Button::Go, None));
        }
        self.switched_off = lit;
        None
    }

    fn lean(&mut self, context: &mut Context) -> bool {
        self.angle.sample(context.gravity, context.calibration)
    }

    fn calibrated(&self, rot: Option<u8>, sign: Option<i8>, offset: Option<f32>, context: &Context) -> Calibration {
        let old = context.calibration;
        let offset_mdeg = offset.map_or(old.offset_mdeg, |degrees| libm::roundf(degrees * 1000.0) as i32);
        Calibration { rot: rot.unwrap_or(old.rot), sign: sign.unwrap_or(old.sign), offset_mdeg }
    }

    fn advance(&mut self, clock: &Clock, context: &mut Context) -> Option<Tone> {
        if self.light.take_alert(clock) {
            self.switched_off = false;
            context.wake();
        }
        let asleep = self.light.state == State::Idle && clock.reached(context.link.woken_at + DARK_AFTER);
        self.backlight = if self.switched_off || asleep { Backlight::Off } else { context.link.backlight(clock) };
        None
    }

    fn backlight(&self) -> (Backlight, u8) {
        let level = match self.backlight {
            Backlight::On => 128,
            Backlight::Dim | Backlight::Saver => 24,
            Backlight::Off => 0,
        };
        (self.backlight, level)
    }

    fn screen(&self, context: &Context) -> Screen {
        Screen { panel: Kind::Atoms3r.panel(), rotation: context.calibration.rot }
    }

    fn scene(&self, clock: &Clock, context: &Context) -> Scene {
        let mut scene = Scene::new(self.screen(context));
        if self.light.state != State::Off {
            let is_lost = context.link.is_lost();
            let icon = Icon { head: self.light.head.clone().filter(|_| !is_lost), ..self.light.icon(clock, is_lost) };
            scene.icon(scene.screen.bounds(), icon, self.angle.shown);
        }
        scene
    }

    fn readout(&self, context: &Context) -> Readout {
        Readout {
            state: self.light.state,
            subagents: self.light.subagents,
            angle: self.angle.degrees(),
            offset: format!("{:.1}", context.calibration.offset_mdeg as f32 / 1000.0),
            sessions: self.light.sessions.iter().map(|state| state.code()).collect(),
            work: self.light.work.read(context.now),
            tool: self.light.tool,
        }
    }
}
