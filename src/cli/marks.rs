//! `andon seen` and `andon snooze`. Neither prints on standard output, so both suit a key binding.

use super::{name, print};
use crate::{
    host::{config::parse_duration, ipc::client, outputs::table, paths::Paths},
    model::{input::Input, queue::SNOOZE},
};
use std::time::Duration;

#[derive(clap::Args)]
pub struct SeenArgs {
    #[arg(help = format!("{}; without one, all", name::HELP))]
    name: Option<String>,
}

#[derive(clap::Args)]
pub struct SnoozeArgs {
    #[arg(help = name::HELP)]
    name: String,
    /// Such as 5m or 2h, if not 15 minutes; 0 ends a snooze
    #[arg(value_parser = span)]
    time: Option<Duration>,
}

/// Any other bare number could be seconds or minutes.
fn span(text: &str) -> Result<Duration, &'static str> {
    if text == "0" { Ok(Duration::ZERO) } else { parse_duration(text) }
}

pub fn seen(paths: &Paths, args: &SeenArgs) -> anyhow::Result<()> {
    let Some(name) = &args.name else {
        let view = name::view_with_remotes(paths, |_| false);
        print::problems(&view);
        let mut unseen = view.iter().filter(|session| session.unseen);
        return Ok(unseen.try_for_each(|session| client::tell(paths, Input::Seen(session.key.clone())))?);
    };
    let session = name::look_up(paths, name)?;
    client::tell(paths, Input::Seen(session.key.clone()))?;
    if session.needs_you && session.state.is_dialog() {
        print::aside(format_args!("{} needs you until you answer it; `andon snooze` puts it off", session.title()));
    }
    Ok(())
}

pub fn snooze(paths: &Paths, args: &SnoozeArgs) -> anyhow::Result<()> {
    let (session, span) = (name::look_up(paths, &args.name)?, args.time.unwrap_or(SNOOZE));
    client::tell(paths, Input::Snooze(session.key.clone(), span))?;
    if !(span.is_zero() || session.state.needs_you() || session.unseen) {
        let (title, state) = (session.title(), table::state_word(&session));
        print::aside(format_args!("{title} is {state}, and a snooze ends when its state changes"));
    }
    Ok(())
}
