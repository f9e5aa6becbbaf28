//! Draws one session: its title, icon, state and clock, and what it waits for.

use super::{layout::Scale, tiles::Tile};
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
    let unseen = light.is_some_and(|light| light.unseen && !light.lost);
    let colour = if unseen { CARD.towards(GREEN, 16) } else { CARD };
    scene.panel(card, radius, colour);
    colour
}

/// Stacks the session's parts in the middle of `area`.
pub fn draw(scene: &mut Scene, area: Rect, scale: Scale, backdrop: Colour, tile: &Tile, link: &Link, clock: &Clock) {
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

    let host = if tile.host.is_empty() { String::new() } else { format!("  @{}", tile.host) };
    let title = [(Pen(scale.title, if is_stale { DIM } else { WHITE }), &*tile.label), (Pen(scale.detail, DIM), &host)];
    scene.spans(stack.take_top(scale.title_height()), Align::Centre, &title);
    let square = stack.take_top(scale.icon + 2 * gap).centred(scale.icon, scale.icon);
    scene.icon(square, Icon { backdrop, ..light.icon(clock, link.is_lost()) }, 0.0);

    let (word, colour) = if link.is_lost() { ("host lost", DIM) } else { (tile.state_label(), ink(light)) };
    let timed = !(is_stale || tile.is_placeholder() && light.state == State::Idle);
    let time = if timed { format!("  {}", stopwatch(clock.seconds(light.in_state))) } else { String::new() };
    let status = [(Pen(scale.status, colour), word), (Pen(scale.status, SOFT), &time)];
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
