//! `andon log`.

mod text;

use super::print::{self, Format};
use crate::{
    agents::AGENTS,
    base::{text::Text, time::Millis},
    daemon::restore,
    host::{clock, config::parse_duration, json, paths::Paths, store::turns},
    model::{
        turns::{Record, Summary},
        usage::midnight,
    },
};
use anyhow::ensure;
use jiff::{
    Timestamp, ZonedDateTime,
    civil::{DateTime, Time},
    tz::TimeZone,
};
use serde::Serialize;
use std::ops::Range;

#[derive(clap::Args)]
pub struct Args {
    /// From when, in place of midnight: `2h`, `7d`, `yesterday`, `13:30`, `2026-11-20` or `2026-11-20 13:30`
    #[arg(long, value_name = "TIME", value_parser = parse_since)]
    since: Option<Millis>,
    /// A summary, or each turn as JSON for scripts
    #[arg(short, long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let config = AGENTS.config(paths);
    config.problems.iter().for_each(|problem| print::aside(format_args!("andon: {problem}")));
    ensure!(config.log_turns, "the log is turned off by `log_turns = false` in {}", paths.config_file().display());
    let unwritten = restore::unlogged(paths);
    let (now, zone) = (clock::now(), TimeZone::system());
    let window = match args.since {
        Some(since) => since..Millis(i64::MAX),
        None => midnight(now, &zone, 0)..midnight(now, &zone, 1),
    };
    let records = turns::read(paths, &config.settings(), &window, &unwritten)?;
    Ok(print::out(&match args.format {
        Format::Json => as_json(&records, &window, now),
        Format::Text => {
            let page = text::Page { since: args.since, now, zone, width: print::terminal_width() };
            page.render(&Summary::of(&records, &window, now))
        }
    })?)
}

/// A turn that began before the window is given whole.
fn as_json(records: &[Record], window: &Range<Millis>, now: Millis) -> String {
    #[derive(Serialize)]
    struct Turn<'a> {
        session_id: &'a str,
        agent: &'a str,
        label: &'a str,
        started_at: i64,
        ended_at: Option<i64>,
        outcome: Option<&'a str>,
        work_seconds: u64,
        waited_seconds: u64,
    }

    let labels: Vec<Text> = records.iter().map(|record| record.who.on_host(&record.who.label)).collect();
    let sessions = records.iter().zip(&labels);
    let turns = sessions.flat_map(|(record, label)| record.all_turns().map(move |turn| (&record.who, label, turn)));
    let mut turns: Vec<_> = turns.filter(|(.., turn)| turn.touches(window, now)).collect();
    turns.sort_by_key(|(.., turn)| turn.started_at);
    let turns = turns.into_iter().map(|(who, label, turn)| {
        let totals = turn.totals(now);
        Turn {
            session_id: &who.id,
            agent: &who.agent,
            label,
            started_at: turn.started_at.seconds(),
            ended_at: turn.end.map(|(at, _)| at.seconds()),
            outcome: turn.end.map(|(_, outcome)| outcome.name()),
            work_seconds: totals.worked.as_secs(),
            waited_seconds: totals.waited.as_secs(),
        }
    });
    json::pretty(&turns.collect::<Vec<_>>())
}

fn parse_since(text: &str) -> Result<Millis, &'static str> {
    let (text, now) = (&*text.trim().to_lowercase(), ZonedDateTime::now());
    let local = |at: DateTime| at.to_zoned_datetime(now.time_zone().clone()).ok();
    let date = |word: &str| match word {
        "today" => Some(now.date()),
        "yesterday" => now.date().yesterday().ok(),
        _ => word.parse().ok(),
    };
    let time = |word: &str| format!("{word:0>5}").parse::<Time>().ok().filter(|_| word.contains(':'));
    // A time of day is the latest such, and never one to come.
    let latest = |time: Time| {
        let at = local(now.date().to_datetime(time))?;
        if at > now { at.yesterday().ok() } else { Some(at) }
    };
    let since = match text {
        // As in the JSON. A shorter number is more likely a length of time that lacks its unit.
        _ if text.bytes().all(|byte| byte.is_ascii_digit()) => {
            text.parse().ok().filter(|_| text == "0" || (9..=10).contains(&text.len())).map(Millis::from_seconds)
        }
        _ if let Ok(at) = text.parse::<Timestamp>() => Some(Millis(at.as_millisecond())),
        _ if let Ok(at) = text.parse::<DateTime>() => local(at).as_ref().map(millis),
        _ if let Some(day) = date(text) => local(day.into()).as_ref().map(millis),
        _ if let Some((day, at)) = text.split_once(' ').and_then(|(day, at)| date(day).zip(time(at))) => {
            local(day.to_datetime(at)).as_ref().map(millis)
        }
        _ if let Some(at) = time(text) => latest(at).as_ref().map(millis),
        _ => parse_duration(text.trim_end_matches(" ago")).ok().map(|span| (millis(&now) - span).max(Millis(0))),
    };
    since.ok_or(
        "expected a length of time such as 2h or 7d, `yesterday`, a time such as 13:30, or a date such as 2026-11-20",
    )
}

fn millis(at: &ZonedDateTime) -> Millis {
    Millis(at.timestamp().as_millisecond())
}
