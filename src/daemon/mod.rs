//! The one process per user that owns the state. This file only puts its parts together.

mod catch_up;
mod doubles;
mod engine;
mod lock;
mod main_loop;
mod reload;
pub mod restore;
mod sleep;
mod socket;
pub mod succession;
mod watchers;

use crate::{
    compat::claude_monitor,
    host::{
        agent::Agents,
        http,
        ipc::wire::Build,
        log, os,
        outputs::{boards, dashboard},
        panics,
        paths::Paths,
        sources::{panes, projects, pulses, remotes},
    },
};
use anyhow::Context;
use axum::routing::post;
use boards::Boards;
use lock::Lock;
use std::sync::Arc;
use succession::Departure;
use tokio::sync::mpsc;

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Options {
    /// Also drive the board on this serial port; may be repeated
    #[arg(long = "port", value_name = "DEVICE")]
    pub ports: Vec<String>,
    /// Started by another command: leave quietly if a daemon is already running
    #[arg(long, hide = true)]
    pub on_demand: bool,
    /// Started for a demo: leave when the process with this pid has ended, however it does
    #[arg(long, hide = true)]
    pub leave_with: Option<u32>,
}

/// Runs until told to stop, replaced by a newer daemon, or left without its state directory or its socket.
pub fn run(paths: Paths, agents: Agents, options: Options) -> anyhow::Result<()> {
    os::files::restrict_new_files();
    os::process::raise_descriptor_limit();
    projects::avoid_privacy_prompts();
    // Whoever wanted a daemon has made the directory. If it has been deleted since, the daemon is wanted no more.
    if !options.on_demand {
        paths.create_state_dir().with_context(|| format!("can't create {}", paths.state_dir.display()))?;
    }
    let Some(lock) = succession::claim(&paths, &options)? else { return Ok(()) };
    log::start(&paths);
    panics::record(&paths);
    let runtime = crate::host::runtime()?;
    let departure = runtime
        .block_on(serve(paths, agents, options, &lock))
        .inspect_err(|error| log::line(format_args!("stopped: {error:#}")));
    // A user's command that is still running is left to finish.
    runtime.shutdown_background();
    drop(lock);
    departure?.finish()
}

/// Every path that is served over HTTP. The tests of the trust rule walk this list.
pub fn routes() -> Vec<http::Route> {
    let hooks = [("/hook", post(http::hook::event)), ("/statusline", post(http::hook::status_line))];
    hooks.into_iter().chain(claude_monitor::routes()).chain(dashboard::routes()).collect()
}

async fn serve(paths: Paths, agents: Agents, options: Options, lock: &Lock) -> anyhow::Result<Departure> {
    // Bound first, so that hooks queue here while the journal is read.
    let listener = os::channel::Listener::bind(&paths.state_dir).context("can't listen for hooks")?;
    log::line(format_args!("started andon {} as pid {}", Build::OWN, std::process::id()));
    let (orders, ordered) = mpsc::unbounded_channel();
    let (daemon, main_loop) = main_loop::MainLoop::start(paths, agents, options.leave_with.is_some(), ordered, lock)?;
    let boards = Boards::new(daemon.clone(), &options.ports);
    let links = remotes::Links::default();
    let http_port = http::start(daemon.clone(), agents, routes(), boards.clone()).await;

    tokio::spawn(succession::leave_when_asked(options.leave_with, orders.clone()));
    tokio::spawn(reload::on_save(daemon.paths.clone(), agents, orders.clone()));
    tokio::spawn(boards::follow_config(boards.clone()));
    tokio::spawn(remotes::follow_all(daemon.clone(), links.clone()));
    tokio::spawn(
        Arc::new(socket::Server { daemon: daemon.clone(), options, boards, links, http_port, orders }).serve(listener),
    );
    agents.all.iter().filter_map(|agent| agent.task(daemon.clone())).for_each(|task| drop(tokio::spawn(task)));
    tokio::spawn(panes::follow(daemon.clone()));
    tokio::spawn(pulses::follow(daemon.clone()));
    Ok(tokio::select! {
        departure = main_loop.run() => departure,
        () = lock.orphaned(&daemon.paths) => Departure::Exit,
    })
}
