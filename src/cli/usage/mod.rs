//! `andon usage`: the plan's limits, and where the tokens went.

mod chart;
mod json;
mod survey;
mod text;

use super::print::{self, Format};
use crate::{
    agents::AGENTS,
    compat::claude_monitor::history,
    host::{
        json::pretty,
        paths::Paths,
        sources::{projects, tokens::ScanJob},
    },
};
use clap::ColorChoice;
use std::path::PathBuf;
use survey::Survey;

#[derive(clap::Args)]
pub struct Args {
    #[arg(short, long, value_enum, default_value_t)]
    format: Format,
    /// Count the tokens of this many local days, today included, in place of the weekly limit's week
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    days: Option<u32>,
    /// First have the default agent's own client fetch the latest figures
    #[arg(long)]
    refresh: bool,
    #[arg(long, value_name = "FILE", exclusive = true, help = history::HELP)]
    import: Option<PathBuf>,
    #[arg(long, value_name = "WHEN", default_value = "auto")]
    color: ColorChoice,
    /// Run this scan for the daemon, and print the result as JSON
    #[arg(long, hide = true, exclusive = true)]
    for_daemon: Option<String>,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    if let Some(file) = &args.import {
        return Ok(print::out(&history::import(paths, file)?)?);
    }
    let config = AGENTS.config(paths);
    if let Some(job) = &args.for_daemon {
        projects::avoid_privacy_prompts();
        let job: ScanJob = serde_json::from_str(job)?;
        let counted = AGENTS.named(&job.agent).and_then(|agent| job.run(agent, paths, &config, None, &|_, _| ()));
        return Ok(print::out(&serde_json::to_string(&counted.map(|(splits, _)| splits).unwrap_or_default())?)?);
    }
    let mut survey = Survey::open(paths, &config);
    if args.refresh {
        survey.refresh()?;
    }
    let report = survey.finish(args.days);
    config.problems.iter().chain(&report.problems).for_each(|problem| print::aside(format_args!("andon: {problem}")));
    Ok(print::out(&match args.format {
        Format::Json => pretty(&json::report(&report.agents)),
        Format::Text => text::render(&report, print::wants_colour(args.color), print::terminal_width()),
    })?)
}
