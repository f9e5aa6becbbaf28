//! The Tab5: a tile for each session, a page for each tile, and a screensaver. This file decides which is showing.

mod chime;
mod detail;
mod grid;
mod inspector;
mod layout;
mod story;
mod tile;
mod tiles;
mod usage;

use super::{
    board::{Calibration, Kind, Tone},
    clock::Clock,
    draw::Screen,
    face::{Context, Face, Facts, Readout},
    link::Backlight,
    protocol::{Command, Feature, Pairs, Reply, TAB5_LINE_LIMIT, View},
    scene::Scene,
    tilt::{self, Sector},
};
use crate::base::{format, text::Text};
use alloc::{
    string::{String, ToString},
    vec::Vec,
};
use chime::Chime;
use core::time::Duration;
use detail::{Side, Tap};
use layout::Cell;
use tile::Setting;
use tiles::Tiles;
use usage::Reading;

const FACTS: Facts = Facts {
    features: &[
        Feature::Events,
        Feature::Touch,
        Feature::Rotate,
        Feature::Sessions,
        Feature::Usage,
        Feature::Overall,
        Feature::More,
        Feature::Mute,
        Feature::Go,
        Feature::Queue,
    ],
    line_limit: TAB5_LINE_LIMIT,
    capacity: tiles::CAPACITY,
    calibration_help: "calibrate: expected rot=<rotation that is upright now, 0-3> sign=<1|-1>, or reset",
};
const SAVER_AFTER: Duration = Duration::from_secs(10 * 60);

pub struct Tab5 {
    tiles: Tiles,
    /// Only kept while it has a limit to show.
    usage: Option<Reading>,
    page: Page,
    /// When the screensaver began. It covers the page without closing it.
    saver: Option<Duration>,
    sector: Sector,
    chime: Chime,
    backlight: Backlight,
}

enum Page {
    Grid,
    Detail(Text, Side),
    Usage,
}

impl Tab5 {
    pub fn new(now: Duration) -> Self {
        Self {
            tiles: Tiles::new(now),
            usage: None,
            page: Page::Grid,
            saver: None,
            sector: Sector::default(),
            chime: Chime::default(),
            backlight: Backlight::On,
        }
    }

    fn wake(&mut self, context: &mut Context) {
        self.saver = None;
        context.wake();
    }

    fn view(&mut self, view: View, context: &mut Context) {
        self.wake(context);
        match view {
            View::Grid => self.page = Page::Grid,
            View::Saver => self.saver = Some(context.now),
            View::Usage if self.usage.is_some() => self.page = Page::Usage,
            View::Usage => {}
            View::Detail(id) => {
                if let Some(tile) = id.and_then(|id| self.tiles.get(&id)).or(self.tiles.only()) {
                    self.page = Page::Detail(tile.id.clone(), Side::Story(0));
                }
            }
        }
    }

    /// Gives every tile its place, and closes a page whose subject has gone.
    fn tidy(&mut self) {
        self.tiles.arrange(self.usage.is_some());
        match &self.page {
            Page::Detail(id, _) if self.tiles.get(id).is_none() => self.page = Page::Grid,
            Page::Usage if self.usage.is_none() => self.page = Page::Grid,
            _ => {}
        }
    }

    fn tap_grid(&mut self, at: (i32, i32), screen: Screen) {
        let cells = layout::grid(&self.tiles, self.usage.is_some(), screen).cells;
        let tapped = cells.into_iter().find(|cell| cell.0.contains(at));
        let tile = match tapped.map(|cell| cell.1) {
            Some(Cell::Tile(tile)) => Some(tile),
            Some(Cell::More) => self.tiles.hidden().max_by_key(|tile| tile.rank()),
            Some(Cell::Usage) => return self.page = Page::Usage,
            None => None,
        };
        self.page = tile.map_or(Page::Grid, |tile| Page::Detail(tile.id.clone(), Side::Story(0)));
    }
}

impl Face for Tab5 {
    fn facts(&self) -> &'static Facts {
        &FACTS
    }

    fn obey(&mut self, command: Command, context: &mut Context) {
        if self.tiles.settle(&command) {
            self.wake(context);
        }
        match command {
            Command::View(view) => self.view(view, context),
            Command::Mute(muted) => self.chime.muted = muted,
            Command::Usage(usage) => self.usage = usage.and_then(|usage| Reading::new(*usage, context.now)),
            command => {
                if self.tiles.obey(command, context.now) {
                    self.wake(context);
                }
            }
        }
        self.tidy();
    }

    fn press(&mut self, at: Option<(i32, i32)>, context: &mut Context) -> Option<Reply> {
        let (at, screen) = (at?, self.screen(context));
        let only_wakes = self.backlight == Backlight::Off || self.saver.is_some();
        self.wake(context);
        if only_wakes {
            return None;
        }
        match core::mem::replace(&mut self.page, Page::Grid) {
            Page::Grid => self.tap_grid(at, screen),
            Page::Detail(id, side) => match detail::tap(at, screen, self.tiles.get(&id)?, side, &context.link)? {
                Tap::Press(button) => return Some(Reply::Press(button, (!id.is_empty()).then_some(id))),
                Tap::Turn(side) => self.page = Page::Detail(id, side),
            },
            Page::Usage => {}
        }
        None
    }

    fn lean(&mut self, context: &mut Context) -> bool {
        let before = self.screen(context);
        let moving = self.sector.sample(context.gravity);
        if self.screen(context) != before {
            self.wake(context);
        }
        moving
    }

    fn calibrated(&self, rot: Option<u8>, sign: Option<i8>, _offset: Option<f32>, context: &Context) -> Calibration {
        if rot.is_none() && sign.is_none() {
            return context.calibration;
        }
        self.sector.calibration(rot.unwrap_or(self.screen(context).rotation), sign.unwrap_or(context.calibration.sign))
    }

    fn advance(&mut self, clock: &Clock, context: &mut Context) -> Option<Tone> {
        if self.tiles.expire(clock) {
            self.wake(context);
            self.tidy();
        }
        if let Some(state) = self.tiles.take_alert(clock) {
            self.chime.start(state, clock.now);
            self.wake(context);
        }
        if context.link.is_lost() {
            self.saver = None;
        } else if self.saver.is_none()
            && self.tiles.all().all(|tile| tile.light.is_at_rest())
            && clock.reached(context.link.woken_at + SAVER_AFTER)
        {
            self.saver = Some(clock.now);
        }
        self.backlight = if self.saver.is_some() { Backlight::Saver } else { context.link.backlight(clock) };
        self.chime.advance(clock)
    }

    fn backlight(&self) -> (Backlight, u8) {
        let level = match self.backlight {
            Backlight::On => 160,
            Backlight::Saver => 70,
            Backlight::Dim => 40,
            Backlight::Off => 0,
        };
        (self.backlight, level)
    }

    fn screen(&self, context: &Context) -> Screen {
        Screen { panel: Kind::Tab5.panel(), rotation: self.sector.rotation(context.calibration) }
    }

    fn scene(&self, clock: &Clock, context: &Context) -> Scene {
        let screen = self.screen(context);
        let mut scene = Scene::new(screen);
        let open = if let Page::Detail(id, side) = &self.page { self.tiles.get(id).zip(Some(*side)) } else { None };
        let live = self.tiles.all().filter(|_| !context.link.is_lost());
        if let Some(began) = self.saver {
            let unseen = self.tiles.all().map(|tile| &tile.light).filter(|light| light.unseen && !light.snoozed);
            let unseen: Vec<_> = unseen.map(|light| light.state).collect();
            usage::saver::draw(&mut scene, self.usage.as_ref(), &unseen, began, clock);
        } else if let Some((tile, side)) = open {
            detail::draw(&mut scene, tile, side, Setting { tiles: &self.tiles, link: &context.link, clock });
            grid::call_back(&mut scene, detail::panes(screen).1, live.filter(|other| other.id != tile.id));
        } else if let (Page::Usage, Some(reading)) = (&self.page, &self.usage) {
            usage::page::draw(&mut scene, reading, clock);
            grid::call_back(&mut scene, screen.bounds(), live);
        } else {
            grid::draw(&mut scene, &self.tiles, self.usage.as_ref(), &context.link, clock);
        }
        scene
    }

    fn readout(&self, context: &Context) -> Readout {
        let lights = || self.tiles.all().map(|tile| &tile.light);
        let top = lights().max_by_key(|light| light.urgency());
        let state = top.map(|light| light.state).unwrap_or_default();
        Readout {
            state,
            subagents: 0,
            angle: tilt::heading(context.gravity),
            offset: context.calibration.rot.to_string(),
            sessions: self.tiles.shown().iter().map(|tile| tile.light.state.code()).collect(),
            work: top.map(|light| light.work.read(context.now)).unwrap_or_default(),
            tool: lights().any(|light| light.state == state && light.tool),
        }
    }

    fn describe(&self, status: &mut Pairs) {
        let view = match self.page {
            _ if self.saver.is_some() => "saver",
            Page::Grid => "grid",
            Page::Detail(..) => "detail",
            Page::Usage => "usage",
        };
        let limits = self.usage.iter().flat_map(|reading| &reading.usage.limits);
        let percents: Vec<String> = limits.map(|limit| format::percent(limit.percent).replace('%', "")).collect();
        status.push("events", self.tiles.all().fold(0, |sum: u32, tile| sum.saturating_add(tile.received)));
        status.push("sector", self.sector.current.map_or(-1, i32::from)).push("tiles", self.tiles.shown().len());
        status.push("view", view).push("usage", percents.join(","));
        status.push("more", self.tiles.unshown()).push("mute", u8::from(self.chime.muted));
    }
}
