//! claude-watchdog's `reconcile`, `update` and `delete`, with its flags and output.

use crate::{
    agents,
    host::{
        clock,
        ipc::{client, request},
        json,
        paths::Paths,
        sources::panes,
        terminals,
    },
    model::{
        dialect::Signal,
        event::{Event, Origin},
        input::{Input, Update},
        monitor::Monitor,
        pane::Pane,
        secrets::display,
        state::State,
        view::View,
    },
};
use anyhow::{Context, anyhow, bail};
use clap::builder::NonEmptyStringValueParser;

#[derive(clap::Args)]
pub struct UpdateArgs {
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    session_id: String,
    #[arg(long)]
    cwd: String,
    /// A state, such as working, permission or idle
    #[arg(long, required_unless_present = "event", conflicts_with = "event")]
    state: Option<String>,
    #[arg(long, help = format!("In place of --state, one of {}", events().join(", ")))]
    event: Option<String>,
    /// The tool that the event is about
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

/// Returns what to print.
pub fn reconcile(paths: &Paths, as_json: bool) -> anyhow::Result<String> {
    let deleted = drop_closed_panes(paths, &client::ask(paths, &request::View { events: false })?)?;
    Ok(match deleted.len() {
        _ if as_json => json::pretty(&serde_json::json!({ "deleted": deleted })),
        0 => "No stale sessions found\n".into(),
        count => format!("Reconciled {count} stale session(s)\n"),
    })
}

/// Returns the ids of the sessions that went.
pub fn drop_closed_panes(paths: &Paths, view: &View) -> anyhow::Result<Vec<String>> {
    Ok(panes::closed(view).map(|closed| client::ask(paths, &request::Edit(closed))).transpose()?.unwrap_or_default())
}

pub fn update(paths: &Paths, args: UpdateArgs) -> anyhow::Result<()> {
    let state = match args.state {
        Some(word) => word.parse().map_err(|error| anyhow!("invalid state '{word}'\n{error}"))?,
        None => state_after(&args.event.unwrap_or_default(), &args.tool_name.unwrap_or_default())
            .with_context(|| format!("Invalid event. Must be one of: {}", events().join(", ")))?,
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

/// The default agent's events that claude-watchdog knew: a session starts, is prompted, calls a tool, or is done.
fn events() -> Vec<&'static str> {
    let dialect = agents::DIALECTS.of("");
    let is_known = |name: &&str| {
        let signal = (dialect.signal)(&Event { name: (*name).into(), ..Event::default() });
        matches!(signal, Some(Signal::Started | Signal::Prompted { .. } | Signal::CallBegan { .. } | Signal::TurnDone))
    };
    dialect.events.iter().copied().filter(is_known).collect()
}

/// What the monitor makes of a session that has had this one event.
fn state_after(name: &str, tool: &str) -> Option<State> {
    const SESSION: &str = "only";
    let name = events().into_iter().find(|known| *known == name)?;
    let event = Event { session: SESSION.into(), name: name.into(), tool: tool.into(), ..Event::default() };
    let mut monitor = Monitor::new(agents::settings());
    monitor.handle(clock::now(), &Input::Event(Box::new(event), Origin::default()));
    monitor.state_of(SESSION)
}

/// `view` is asked only in order to say why a session did not go.
pub fn delete(paths: &Paths, args: DeleteArgs, view: impl FnOnce() -> View) -> anyhow::Result<()> {
    let ended: Vec<String> = client::ask(paths, &request::Edit(Input::Delete(args.session_id.clone())))?;
    if ended.contains(&args.session_id) {
        return Ok(());
    }
    let view = view();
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
