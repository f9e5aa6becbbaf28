//! claude-watchdog's `reconcile`, `update` and `delete`, with its flags and output.

use super::print::{self, Format};
use crate::{
    daemon::restore,
    host::{
        ipc::{client, request},
        outputs::json,
        paths::Paths,
        sources::panes,
        terminals,
    },
    model::{
        input::{Input, Update},
        pane::Pane,
        secrets::display,
        state::State,
        view::View,
    },
};
use anyhow::{anyhow, bail};
use clap::builder::NonEmptyStringValueParser;

#[derive(clap::Args)]
pub struct ReconcileArgs {
    #[arg(short, long, value_enum, default_value_t)]
    format: Format,
}

#[derive(clap::Args)]
pub struct UpdateArgs {
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    session_id: String,
    #[arg(long)]
    cwd: String,
    /// A state, such as working, permission or idle
    #[arg(long, required_unless_present = "event", conflicts_with = "event")]
    state: Option<String>,
    /// In place of --state: SessionStart, UserPromptSubmit, PreToolUse or Stop
    #[arg(long)]
    event: Option<String>,
    /// The tool of a PreToolUse event
    #[arg(long)]
    tool_name: Option<String>,
    #[arg(long)]
    session_name: Option<String>,
    /// Kept only together with --pane-terminal
    #[arg(long)]
    pane_id: Option<String>,
    /// tmux or wez
    #[arg(long)]
    pane_terminal: Option<String>,
}

#[derive(clap::Args)]
pub struct DeleteArgs {
    #[arg(long)]
    session_id: String,
}

pub fn reconcile(paths: &Paths, args: &ReconcileArgs) -> anyhow::Result<()> {
    let deleted = drop_closed_panes(paths, &client::ask(paths, &request::View { events: false })?)?;
    Ok(print::out(&match args.format {
        Format::Json => json::pretty(&serde_json::json!({ "deleted": deleted })),
        Format::Text if deleted.is_empty() => "No stale sessions found\n".into(),
        Format::Text => format!("Reconciled {} stale session(s)\n", deleted.len()),
    })?)
}

/// Returns the ids of the sessions that went.
pub fn drop_closed_panes(paths: &Paths, view: &View) -> anyhow::Result<Vec<String>> {
    Ok(panes::closed(view).map(|closed| client::ask(paths, &request::Edit(closed))).transpose()?.unwrap_or_default())
}

pub fn update(paths: &Paths, args: UpdateArgs) -> anyhow::Result<()> {
    let state = match (args.state, args.event.as_deref(), args.tool_name.as_deref()) {
        (Some(word), ..) => word.parse().map_err(|error| anyhow!("invalid state '{word}'\n{error}"))?,
        (_, Some("PreToolUse"), Some("AskUserQuestion")) => State::WaitingQuestion,
        (_, Some("PreToolUse"), Some("ExitPlanMode")) => State::WaitingApproval,
        (_, Some("PreToolUse" | "UserPromptSubmit"), _) => State::Running,
        (_, Some("SessionStart" | "Stop"), _) => State::WaitingInput,
        _ => bail!("Invalid event. Must be one of: SessionStart, UserPromptSubmit, PreToolUse, Stop"),
    };
    let pane = args.pane_id.zip(args.pane_terminal).map(|(id, terminal)| {
        // A pane is only meaningful on one server, and the caller's own is the one meant.
        let own = terminals::named(&terminal).ok().and_then(|known| known.locate(&|name| std::env::var(name).ok()));
        Pane { id: display(&id), terminal: display(&terminal), server: own.and_then(|own| own.server) }
    });
    let name = args.session_name.as_deref().filter(|name| !name.is_empty()).map(display);
    let update = Update { session: args.session_id, cwd: args.cwd, state, name, pane };
    client::ask(paths, &request::Edit(Input::Update(update)))?;
    Ok(())
}

pub fn delete(paths: &Paths, args: DeleteArgs) -> anyhow::Result<()> {
    let ended: Vec<String> = client::ask(paths, &request::Edit(Input::Delete(args.session_id.clone())))?;
    if ended.contains(&args.session_id) {
        return Ok(());
    }
    let view = restore::view(paths, false);
    let shown = view.sessions.iter().find(|session| [&session.id, &session.key].contains(&&args.session_id));
    match shown.map(|session| (session.title(), &session.host, session.lost)) {
        Some((title, Some(host), false)) => bail!("{title} is on {host}; run `andon delete` there"),
        Some((title, Some(host), true)) => {
            bail!("{title} is on {host}, which is out of reach; `andon remote remove` clears a machine's sessions")
        }
        Some((title, None, _)) => bail!("{title} follows its notifications, and goes by itself after `desktop_linger`"),
        None => bail!("session not found"),
    }
}
