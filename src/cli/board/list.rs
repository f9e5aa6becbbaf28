//! `andon board list`.

use super::look;
use crate::{
    base::text::Text,
    cli::print::{self, Format},
    device::protocol::Version,
    host::{
        json, os,
        outputs::{
            boards::{address::Address, pairing, port, status::BoardStatus},
            table,
        },
        paths::Paths,
    },
};

#[derive(clap::Args, Default)]
pub struct Args {
    #[arg(long, short, value_enum, default_value_t)]
    format: Format,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let reports: Vec<_> = look(paths)?.into_iter().map(|outcome| outcome.report).collect();
    if let Err(problem) = pairing::read(paths) {
        print::aside(format_args!("andon: {problem:#}"));
    }
    if args.format == Format::Json {
        let boards: Vec<_> = reports.iter().map(BoardStatus::json).collect();
        return Ok(print::out(&json::pretty(&boards))?);
    }
    let mut text = if reports.is_empty() { String::new() } else { table(&reports) };
    let is_known =
        |port: &str| reports.iter().flat_map(|report| &report.port).any(|known| os::serial::is_same_port(known, port));
    for stranger in port::plugged_in().iter().filter(|plugged| !is_known(&plugged.port)) {
        text += &format!("{0} may be a board; `andon board add {0}` pairs it.\n", stranger.port);
    }
    Ok(print::out(if text.is_empty() { "No boards; plug one in and run `andon board add`\n" } else { &text })?)
}

fn table(reports: &[BoardStatus]) -> String {
    let row = |report: &BoardStatus| {
        let version = report.version();
        [
            version.as_ref().and_then(|version| version.get("board")).map(Into::into),
            report.port.as_deref().map(|port| Text::new(port).to_string()),
            matches!(report.address, Address::Serial(_)).then(|| report.address.to_string()),
            version.as_ref().map(Version::firmware),
            Some(report.condition.to_string()),
        ]
        .map(|cell| cell.unwrap_or_else(|| "-".into()))
    };
    table::aligned(["BOARD", "PORT", "SERIAL", "FIRMWARE", "LINK"], reports.iter().map(row))
}
