//! `andon explain`: replays the journal, and shows each piece of evidence with the state that followed.

use super::print;
use crate::{
    agents::AGENTS,
    base::{format, time::Millis},
    daemon::restore,
    host::{
        clock,
        outputs::{evidence, table},
        paths::Paths,
        scenario,
    },
    model::{
        hiding::{self, Hider},
        input::Input,
        monitor::{Effect, Monitor},
    },
};
use anyhow::Context;
use jiff::{Timestamp, tz::TimeZone};
use std::fmt::Write;

/// Without `--all`, a screenful.
const SHOWN_STEPS: usize = 40;

#[derive(clap::Args)]
pub struct Args {
    #[arg(help = format!("{}; without one, the most urgent", super::name::HELP))]
    session: Option<String>,
    /// Show all the evidence that the journal still has
    #[arg(long)]
    all: bool,
    /// Print it as a scenario file with no prompts, commands, paths or ids, to attach to a bug report
    #[arg(long)]
    export: bool,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let view = restore::view(paths, false);
    let session = match &args.session {
        Some(name) => super::name::one(&view, name)?,
        None => view.head().or(view.iter().next()).context("no session is active")?,
    };
    if let Some(host) = &session.host {
        anyhow::bail!("the evidence is on {host}; run `andon explain` there");
    }
    let config = AGENTS.config(paths);
    let notifier =
        AGENTS.all.iter().find(|agent| agent.notifications(&config).is_some_and(|(key, _)| key == session.key));
    if let Some(agent) = notifier {
        anyhow::bail!("{}'s state comes from its notifications alone", agent.dialect().title);
    }
    let (steps, monitor) = replay(paths, &session.id).context("can't read the journal")?;
    let (steps, unseen): (Vec<_>, Vec<_>) = steps.into_iter().unzip();
    if args.export {
        let agent = crate::agents::ALL
            .iter()
            .find(|agent| session.agent.is_empty() || agent.dialect().name == session.agent.as_str());
        let grammar = agent.and_then(|agent| agent.grammar()).context("this agent's sessions can't be exported")?;
        return Ok(print::out(&scenario::export(grammar, &steps))?);
    }
    let since = format::stopwatch(clock::now().since(session.state_since).as_secs());
    let agent = view.agent_to_name(session).map(|agent| format!(" ({agent})")).unwrap_or_default();
    let mut report = format!("{}{agent}: {} for {since}", session.label, session.state_label());
    let reason = monitor.reason_for(&session.id).filter(|_| monitor.state_of(&session.id) == Some(session.state));
    writeln!(report, "{}.\n", reason.map(|reason| format!(", because {reason}")).unwrap_or_default())?;
    let hidden = if args.all { 0 } else { steps.len().saturating_sub(SHOWN_STEPS) };
    if hidden > 0 {
        writeln!(report, "({hidden} earlier lines; --all shows them)")?;
    }
    let (zone, mut before) = (TimeZone::system(), None);
    for (index, (scenario::Step { at, input, state }, unseen)) in steps.iter().zip(&unseen).enumerate() {
        let word = state.map_or("not shown", |state| state.label(*unseen));
        let change = if *state == before { String::new() } else { format!("→ {word}") };
        before = *state;
        if index >= hidden {
            let (source, news) = evidence::describe(input);
            let text =
                if let Input::Event(hook, _) = input { table::fit(hiding::shown(&hook.text), 40) } else { "".into() };
            let time =
                Timestamp::from_millisecond(at.0)?.to_zoned_datetime(zone.clone()).strftime("%H:%M:%S%.3f").to_string();
            writeln!(report, "{}", format!("{time}  {source:10}  {news:36}  {change:12}  {text}").trim_end())?;
        }
    }
    Ok(print::out(&report)?)
}

/// The inputs that named the session or changed its state, each with whether it was then unseen.
fn replay(paths: &Paths, id: &str) -> anyhow::Result<(Vec<(scenario::Step, bool)>, Monitor)> {
    let mut steps = Vec::new();
    let mut take = |monitor: &mut Monitor, at: Millis, input: &Input| {
        let own = input.session() == Some(id)
            || matches!(input, Input::SelfReportGone(process) | Input::SelfReportOutdated(process)
                if monitor.process_of(id) == Some(*process));
        let changed = monitor
            .handle(at, input)
            .iter()
            .any(|effect| matches!(effect, Effect::Changed { session, .. } if session == id));
        if changed || (own && !matches!(input, Input::Vitals(_))) {
            let input = Hider::input(monitor.hider(), input).into_owned();
            let unseen = monitor.is_unseen(id);
            steps.push((scenario::Step { at: monitor.now(), input, state: monitor.state_of(id) }, unseen));
        }
    };
    let monitor = restore::history(paths, id, |monitor, at, input| {
        // A deadline that another session's event happened to meet is shown at its own time.
        while let Some(due) = monitor.next_deadline().filter(|due| *due <= at) {
            take(monitor, due, &Input::Tick);
        }
        take(monitor, at, input);
    })?;
    Ok((steps, monitor))
}
