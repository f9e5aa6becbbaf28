//! The terminal view's picture in the docs. `ANDON_REDRAW=1 cargo test picture` redraws it and the boards'.

use crate::{
    scenarios::START,
    terminal_view::{frame, played, text},
};
use andon::{
    agents::{
        DIALECTS,
        claude::{self, host::demo::SHOWCASE},
    },
    host::demo::guests,
    model::input::Input,
};
use ratatui::{
    buffer::Buffer,
    style::{Color, Modifier},
};
use serde_json::json;
use std::{env, fmt::Write, fs, process::Command, time::Duration};

const CELL: (usize, usize) = (9, 20);
const MARGIN: usize = 14;
const PALETTE: [&str; 7] = ["#000", "#ff5f56", "#4fc96b", "#ffc83d", "#5aa2ff", "#c792ea", "#56c8d8"];

fn svg(buffer: &Buffer) -> String {
    let columns = usize::from(buffer.area.width);
    let (width, height) = (columns * CELL.0 + 2 * MARGIN, usize::from(buffer.area.height) * CELL.1 + 2 * MARGIN);
    let mut svg = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" font-family="Menlo, 'DejaVu Sans Mono', Consolas, monospace" font-size="15" fill="#e6e6e6"><rect width="100%" height="100%" rx="10" fill="#14161a"/>"##
    );
    for (row, cells) in buffer.content.chunks(columns).enumerate() {
        let cells: Vec<_> = cells.iter().enumerate().filter(|(_, cell)| cell.symbol() != " ").collect();
        // Each character is given its own place, so that any font keeps the columns.
        for run in cells.chunk_by(|(_, one), (_, other)| one.style() == other.style()) {
            let places: Vec<_> = run.iter().map(|(column, _)| (MARGIN + column * CELL.0).to_string()).collect();
            let text: String = run.iter().map(|(_, cell)| cell.symbol()).collect();
            let (cell, y) = (run[0].1, MARGIN + row * CELL.1 + 15);
            write!(svg, "\n<text x=\"{}\" y=\"{y}\"", places.join(" ")).unwrap();
            match cell.fg {
                Color::Indexed(colour) => write!(svg, r#" fill="{}""#, PALETTE[usize::from(colour)]).unwrap(),
                Color::Red => write!(svg, r#" fill="{}""#, PALETTE[1]).unwrap(),
                Color::Cyan => write!(svg, r#" fill="{}""#, PALETTE[6]).unwrap(),
                _ => {}
            }
            for (modifier, attribute) in
                [(Modifier::BOLD, r#" font-weight="bold""#), (Modifier::DIM, r#" opacity=".55""#)]
            {
                svg += if cell.modifier.contains(modifier) { attribute } else { "" };
            }
            write!(svg, ">{}</text>", text.replace('&', "&amp;").replace('<', "&lt;")).unwrap();
        }
    }
    svg + "\n</svg>\n"
}

#[test]
fn a_roomy_screen_has_the_list_the_inspector_and_the_limits() {
    // The picture names times of day, so it is drawn in a process whose time zone is fixed.
    if env::var("TZ").as_deref() != Ok("UTC") {
        let mut again = Command::new(env::current_exe().unwrap());
        let output = again.args(["terminal_picture::"]).env("TZ", "UTC").output().unwrap();
        let said = String::from_utf8_lossy(&output.stdout);
        return assert!(said.contains("ok. 1 passed"), "{said}");
    }
    let (mut monitor, now) = played(SHOWCASE.script, 17);
    let guests = guests::steps(&DIALECTS.0[1..], START, now + Duration::from_mins(1));
    let mut guests: Vec<_> = guests.into_iter().filter(|(at, _)| *at <= now).collect();
    guests.sort_by_key(|(at, _)| *at);
    guests.iter().for_each(|(at, input)| drop(monitor.handle(*at, input)));
    let limit =
        |percent: u32, minutes: i64| json!({ "used_percentage": percent, "resets_at": now.seconds() + 60 * minutes });
    let payload =
        json!({ "session_id": "api", "rate_limits": { "five_hour": limit(68, 130), "seven_day": limit(46, 4080) } });
    monitor.handle(
        now,
        &Input::Vitals(claude::status_line::decode(&payload.to_string(), Some("/home/me/.claude".into())).unwrap()),
    );
    let picture = frame(monitor.view(), now, (124, 26));

    let shown = text(&picture);
    for words in [
        "permission",
        "codex",
        "2 subagents",
        "ctx 83%",
        "tool_input.command",
        "This week",
        "runs out",
        "on pace for 77%",
    ] {
        assert!(shown.contains(words), "{words} is missing from\n{shown}");
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/pictures/terminal.svg");
    if env::var_os("ANDON_REDRAW").is_some() {
        fs::write(path, svg(&picture)).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap() == svg(&picture);
    assert!(is_current, "{path} differs from this; if this is right, run again with ANDON_REDRAW=1\n{shown}");
}
