//! `andon doctor`.

use super::{choice::Choice, print};
use crate::{
    agents,
    host::{agent_setup::Health, paths::Paths, setup::doctor},
};
use anyhow::{Result, ensure};
use clap::ColorChoice;

pub fn run(paths: &Paths, choice: &Choice) -> Result<()> {
    let findings = doctor::examine(paths, &choice.or_present(paths), &agents::AGENTS.config(paths))?;
    let in_colour = print::wants_colour(ColorChoice::Auto);
    let mut text = String::new();
    for (part, finding) in &findings {
        let (word, colour) = match finding.health {
            Health::Ok => ("ok   ", 32),
            Health::Note => ("note ", 33),
            Health::Fault => ("fault", 31),
        };
        let word = if in_colour { format!("\x1b[{colour}m{word}\x1b[0m") } else { word.into() };
        text += &format!("{word}  {part:11}  {}\n", finding.fact);
        if !finding.remedy.is_empty() {
            text += &format!("{:20}{}\n", "", finding.remedy);
        }
    }
    print::out(&text)?;
    let faults = findings.iter().filter(|(_, finding)| finding.health == Health::Fault).count();
    ensure!(faults == 0, "{faults} {} to mend", if faults == 1 { "fault" } else { "faults" });
    Ok(())
}
