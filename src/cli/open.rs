//! `andon open`: shows the dashboard in the browser.

use super::print;
use crate::host::{
    ipc::{client, request},
    log, os,
    paths::Paths,
};
use anyhow::Context;

#[derive(clap::Args)]
pub struct Args {
    /// Print the address, and open no browser
    #[arg(long)]
    print: bool,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let address = if args.print { address(paths)? } else { dashboard(paths)? };
    Ok(print::out(&format!("{address}\n"))?)
}

/// Opens the dashboard of the daemon that owns `paths`, and returns its address.
pub fn dashboard(paths: &Paths) -> anyhow::Result<String> {
    address(paths).inspect(|address| os::desktop::open_url(address))
}

pub fn address(paths: &Paths) -> anyhow::Result<String> {
    let port = client::ask(paths, &request::About)?.http_port;
    let port = port.with_context(|| format!("the daemon has no HTTP port; {} says why", log::path(paths).display()))?;
    Ok(format!("http://localhost:{port}/"))
}
