//! `andon remote add`, `list` and `remove`.

use super::print::{self, Format};
use crate::{
    base::text::Text,
    host::{
        self,
        config::{Remote, Route, remote_edit},
        ipc::{client, request},
        json,
        outputs::table,
        paths::Paths,
        setup::document::Document,
        sources::remotes::{
            Failure,
            check::{self, Reached},
        },
    },
};
use anyhow::{Context, anyhow, ensure};

/// Enough to recognise a command by, with room left for the state of its link.
const LONGEST_ROUTE: usize = 40;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check the link to another machine, and add it to config.toml
    Add(AddArgs),
    /// List the other machines, and check the link to each
    List {
        #[arg(short, long, value_enum, default_value_t)]
        format: Format,
    },
    /// Take a machine out of config.toml
    Remove { name: String },
}

#[derive(clap::Args)]
pub struct AddArgs {
    /// What to call it; also its SSH host, unless --ssh or a command is given
    name: String,
    /// Its SSH host, such as me@devbox
    #[arg(long, value_name = "HOST", conflicts_with = "command")]
    ssh: Option<String>,
    /// Add it without checking the link
    #[arg(long)]
    no_check: bool,
    /// In place of SSH, a command that runs a program there, such as: docker exec -i dev
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn run(paths: &Paths, command: Command) -> anyhow::Result<()> {
    match command {
        Command::Add(args) => add(paths, args),
        Command::List { format } => list(paths, format),
        Command::Remove { name } => {
            let file = Document::read(&paths.config_file())?;
            file.replace(
                &remote_edit::without(file.text(), &file.path, &crate::agents::AGENTS.schema(), &name)
                    .with_context(|| file.untouched())?,
            )?;
            Ok(print::out(&format!("Removed {} from {}\n", Text::new(&name), file.path.display()))?)
        }
    }
}

fn add(paths: &Paths, args: AddArgs) -> anyhow::Result<()> {
    let is_own_host = args.command.is_empty() && args.ssh.is_none();
    ensure!(
        !(is_own_host && args.name.contains(':')),
        "a name has no colon; for a port, write NAME --ssh ssh://HOST:PORT"
    );
    let route = match args.command {
        words if words.is_empty() => Route::Ssh(args.ssh.unwrap_or_else(|| args.name.clone())),
        words => Route::Command(words),
    };
    let remote = Remote::new(&args.name, route).map_err(|reason| anyhow!(reason))?;
    let file = Document::read(&paths.config_file())?;
    let text = remote_edit::with(file.text(), &file.path, &crate::agents::AGENTS.schema(), &remote)
        .with_context(|| file.untouched())?;
    if !args.no_check {
        let reached = host::runtime()?.block_on(check::one(&remote)).map_err(|failure| {
            anyhow!("can't reach {}: {failure}\nNothing was added; --no-check adds it as it is.", remote.name)
        })?;
        print::out(&format!("Reached {}: {reached}\n", remote.name))?;
    }
    file.replace(&text)?;
    // It is the daemon that follows the link. If it can't start, the next command says why.
    client::ask(paths, &request::About).ok();
    Ok(print::out(&format!("Added {} to {}\n", remote.name, file.path.display()))?)
}

fn list(paths: &Paths, format: Format) -> anyhow::Result<()> {
    let config = crate::agents::AGENTS.config(paths);
    config.problems.iter().for_each(|problem| print::aside(format_args!("andon: {problem}")));
    let rows: Vec<_> = config.remotes.iter().zip(check::all(&config.remotes, None)?).collect();
    Ok(print::out(&match format {
        Format::Json => json::pretty(&rows.iter().map(|(remote, check)| object(remote, check)).collect::<Vec<_>>()),
        Format::Text if rows.is_empty() => "No other machines; `andon remote add HOST` adds one\n".into(),
        Format::Text => table(&rows),
    })?)
}

fn object(remote: &Remote, check: &Result<Reached, Failure>) -> serde_json::Value {
    let (ssh, command) = match &remote.route {
        Route::Ssh(host) => (Some(host), None),
        Route::Command(words) => (None, Some(words)),
    };
    let reached = check.as_ref().ok();
    serde_json::json!({
        "name": remote.name,
        "ssh": ssh,
        "command": command,
        "reached": reached.is_some(),
        "version": reached.map(|reached| &reached.release),
        "sessions": reached.map(|reached| reached.sessions),
        "problem": check.as_ref().err().map(Failure::to_string),
    })
}

fn table(rows: &[(&Remote, Result<Reached, Failure>)]) -> String {
    let cells = |(remote, check): &(&Remote, Result<Reached, Failure>)| {
        let route = match &remote.route {
            Route::Ssh(host) => format!("ssh {host}"),
            Route::Command(words) => words.join(" "),
        };
        let link = check.as_ref().map_or_else(|failure| format!("✗ {failure}"), |ok| format!("✓ {ok}"));
        [remote.name.clone(), Text::from(route).cut(LONGEST_ROUTE), link.into()].map(|cell| cell.to_string())
    };
    table::aligned(["NAME", "THROUGH", "LINK"], rows.iter().map(cells))
}
