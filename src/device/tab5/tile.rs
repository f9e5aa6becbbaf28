//! Draws one session: its title, icon, state and clock, what it waits for, and the marks in its corners.

use super::{
    layout::Scale,
    tiles::{Tile, Tiles},
};
use crate::{
    base::format::{stopwatch, subagents},
    device::{
        clock::Clock,
        draw::{Colour, Rect, colour::*, font},
        icon::{self, Icon},
        light::Light,
        link::Link,
        protocol::{Attention, State},
        scene::{Align, Pen, Scene},
    },
};
use alloc::{format, string::String};

const BORDER: i32 = 4;

/// Draws a card that glows if `light` wants attention, and returns its colour.
pub fn card(scene: &mut Scene, card: Rect, radius: i32, light: Option<&Light>, link: &Link) -> Colour {
    let light = light.filter(|_| !link.is_lost());
    if let Some(light) = light.filter(|light| light.needs_you()) {
        let (edge, colour) = (icon::colour(light.state), BLACK.towards(icon::colour(light.state), 28));
        scene.panel(card, radius, edge);
        scene.panel(card.inset(BORDER, BORDER), radius - BORDER, colour);
        return colour;
    }
    let unseen = light.is_some_and(|light| light.unseen && !light.lost && !light.snoozed);
    let colour = light.filter(|_| unseen).map_or(CARD, |light| CARD.towards(icon::colour(light.state), 16));
    scene.panel(card, radius, colour);
    colour
}

/// What drawing one tile depends on besides that tile.
#[derive(Clone, Copy)]
pub struct Setting<'a> {
    pub tiles: &'a Tiles,
    pub link: &'a Link,
    pub clock: &'a Clock,
}

/// Stacks the session's parts in the middle of `area`.
pub fn draw(scene: &mut Scene, area: Rect, scale: Scale, backdrop: Colour, tile: &Tile, setting: Setting<'_>) {
    let Setting { tiles, link, clock } = setting;
    let (light, is_stale) = (&tile.light, tile.light.lost || link.is_lost());
    let area = area.inset(scale.radius * 3 / 4, 0);
    if light.state == State::Off && tile.is_placeholder() {
        let mut stack = area.centred(area.width, scale.title_height() + scale.status_height());
        scene.text(stack.take_top(scale.title_height()), Align::Centre, Pen(scale.title, DIM), "No sessions");
        let hint = if link.is_lost() { "host lost" } else { "no agent is running" };
        scene.text(stack, Align::Centre, Pen(scale.detail, FAINT), hint);
        return;
    }
    let (mut stack, gap, lines) = scale.stack(area);

    title(scene, stack.take_top(scale.title_height()), scale, tile, tiles, is_stale);
    let band = stack.take_top(scale.icon + 2 * gap);
    let square = band.centred(scale.icon, scale.icon);
    scene.icon(square, Icon { backdrop, ..light.icon(clock, link.is_lost()) }, 0.0);
    corners(scene, band.centred(band.width + scale.radius / 2, scale.icon), scale, tile, is_stale);

    let (word, colour) = if link.is_lost() { ("host lost", DIM) } else { (tile.state_label(), ink(light)) };
    let timed = !(is_stale || tile.is_placeholder() && light.state == State::Idle);
    let time = if timed { format!("  {}", stopwatch(clock.seconds(light.in_state))) } else { String::new() };
    let remark = remark(tile, clock).filter(|_| !is_stale);
    let time = remark.as_ref().map_or(time, |remark| format!("  {remark}"));
    // The icon says the state too, so its word gives way to a remark.
    let is_crowded = font::width(word, scale.status) + font::width(&time, scale.status) > stack.width;
    let (word, time) = remark.as_deref().filter(|_| is_crowded).map_or((word, &*time), |remark| ("", remark));
    let status = [(Pen(scale.status, colour), word), (Pen(scale.status, SOFT), time)];
    scene.spans(stack.take_top(scale.status_height()), Align::Centre, &status);

    let detail = match light.subagents {
        _ if !tile.detail.is_empty() => tile.detail.as_str().into(),
        0 if tile.is_placeholder() && !link.is_armed() => "no host yet".into(),
        count => subagents(count as usize).unwrap_or_default(),
    };
    let pen = Pen(scale.detail, if light.needs_you() && !is_stale { WHITE } else { DIM });
    for line in font::wrap(&detail, scale.detail, stack.width, lines as usize) {
        scene.text(stack.take_top(scale.detail_height()), Align::Centre, pen, line);
    }
}

/// The label, the host, and the task as far as there is room. The task tells twins apart better than their numbers.
fn title(scene: &mut Scene, area: Rect, scale: Scale, tile: &Tile, tiles: &Tiles, is_stale: bool) {
    let spaced = |mark: &str, text: &str| if text.is_empty() { String::new() } else { format!("  {mark}{text}") };
    let host = font::shorten(&spaced("@", &tile.host), scale.detail, area.width * 2 / 5);
    let room = area.width - font::width(&host, scale.detail);
    let is_crowded = font::width(&tile.label, scale.title) + font::width(&spaced("", &tile.task), scale.detail) > room;
    let unnumbered = tile.number.and_then(|number| tile.label.strip_suffix(&format!(" #{number}")));
    let label = match unnumbered.filter(|_| is_crowded && !tile.task.is_empty()) {
        Some(name) => font::shorten(name, scale.title, room * 2 / 5),
        None => font::shorten_among(&tile.label, tiles.all().map(|other| &*other.label), scale.title, room),
    };
    let room = room - font::width(&label, scale.title) - font::width("  ", scale.detail) - 1;
    let task = font::shorten_among(&tile.task, tiles.all().map(|other| &*other.task), scale.detail, room.max(0));
    // A few letters of a task say nothing.
    let task = spaced("", if room >= 5 * scale.detail || task == *tile.task { &task } else { "" });
    let (bright, soft) = if is_stale { (DIM, DIM) } else { (WHITE, SOFT) };
    let spans =
        [(Pen(scale.title, bright), &*label), (Pen(scale.detail, DIM), &host), (Pen(scale.detail, soft), &task)];
    scene.spans(area, Align::Centre, &spans);
}

/// Beside the icon: the place in the queue, the tag, and a context that is nearly full.
fn corners(scene: &mut Scene, mut area: Rect, scale: Scale, tile: &Tile, is_stale: bool) {
    if let Some(place) = tile.light.place.filter(|_| !is_stale) {
        let side = scale.detail * 13 / 8;
        let badge = Rect::new(area.right() - side, area.y, side, side);
        let (ground, ink) = if place == 1 { (TEXT, CARD) } else { (BLACK, SOFT) };
        scene.panel(badge, side / 2, ground);
        scene.text(badge, Align::Centre, Pen(scale.detail, ink), &format!("{place}"));
    }
    let size = scale.detail * 5 / 6;
    let line = size * 5 / 4;
    let mut foot = area.take_bottom(line);
    // This close to its foot, a round icon is half as wide.
    let width = foot.width / 2 - scale.icon / 4;
    scene.text(foot.take_left(width), Align::Left, Pen(size, DIM), &tile.tag);
    if let Some(percent) = tile.context.filter(|_| !is_stale) {
        scene.text(area.take_bottom(line), Align::Right, Pen(size, AMBER), &format!("{percent}%"));
        scene.text(foot, Align::Right, Pen(size, AMBER), "context");
    }
}

/// Such as `wakes in 4m`.
fn remark(tile: &Tile, clock: &Clock) -> Option<String> {
    let (remark, arrived) = tile.remark.as_ref()?;
    let seconds = remark.seconds(clock.seconds_since(*arrived))?;
    let span = if (60..3600).contains(&seconds) { format!("{}m", seconds / 60) } else { stopwatch(seconds) };
    Some(format!("{} {span}", remark.words))
}

/// A colour for the state's word that can be read on a dark card.
fn ink(light: &Light) -> Colour {
    let colour = icon::colour(light.state);
    match light.attention() {
        Attention::NeedsYou => colour.towards(WHITE, 50),
        Attention::Paused | Attention::Working => colour,
        Attention::Compacting => SOFT,
        Attention::Done => colour.towards(WHITE, 30),
        Attention::Failed | Attention::Snoozed | Attention::Idle | Attention::Job | Attention::Lost => DIM,
    }
}
