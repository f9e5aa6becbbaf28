//! The `andon board` commands that ask something of a connected board.

use super::Which;
use crate::{
    cli::print::{self, Format},
    daemon::restore,
    device::protocol::{self, Command, Feature, Pairs, Reply, TAB5_LINE_LIMIT},
    host::{
        json,
        outputs::boards::{
            self, Action, Delivery, Outcome, picture,
            screenshot::Screenshot,
            status::{self, Condition},
        },
        paths::Paths,
    },
};
use anyhow::{Context, Error, bail, ensure};
use std::{fs, path::PathBuf, time::Duration};

#[derive(clap::Args)]
pub struct StatusArgs {
    #[command(flatten)]
    which: Which,
    #[arg(long, short, value_enum, default_value_t)]
    format: Format,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("change").required(true).multiple(true).args(["rot", "sign", "offset", "reset"]))]
pub struct CalibrateArgs {
    #[command(flatten)]
    which: Which,
    /// Clockwise quarter turns, 0 to 3. On a Tab5: the rotation that is upright as it stands now
    #[arg(long, allow_hyphen_values = true)]
    rot: Option<String>,
    /// 1 or -1: which way the picture turns when the board does
    #[arg(long, allow_hyphen_values = true)]
    sign: Option<String>,
    /// Degrees added to the cube's angle, -360 to 360
    #[arg(long, allow_hyphen_values = true)]
    offset: Option<String>,
    /// Go back to the factory's values
    #[arg(long, conflicts_with_all = ["rot", "sign", "offset"])]
    reset: bool,
}

#[derive(clap::Args)]
pub struct ViewArgs {
    #[command(flatten)]
    which: Which,
    page: Page,
    /// For the detail page: a session's label or id. Without one, the head of the queue
    session: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Page {
    Grid,
    Detail,
    Usage,
    Saver,
}

#[derive(clap::Args)]
pub struct ScreenshotArgs {
    #[command(flatten)]
    which: Which,
    #[arg(value_name = "FILE.png")]
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct ReleaseArgs {
    #[command(flatten)]
    which: Which,
    /// For how long, up to a day
    #[arg(long, default_value_t = 120, value_parser = clap::value_parser!(u64).range(1..=boards::LONGEST_RELEASE.as_secs()))]
    seconds: u64,
}

pub fn status(paths: &Paths, args: &StatusArgs) -> anyhow::Result<()> {
    let outcomes = args.which.ask(paths, say(&Command::Status))?;
    let text = match args.format {
        Format::Text => outcomes
            .iter()
            .filter_map(|outcome| Some(format!("{}: {}\n", outcome.report, status_of(outcome)?)))
            .collect(),
        Format::Json => {
            let entry = |outcome: &Outcome| {
                let mut entry = outcome.report.json();
                entry["status"] = status_of(outcome).as_ref().map(status::pairs_json).into();
                entry
            };
            json::pretty(&outcomes.iter().map(entry).collect::<Vec<_>>())
        }
    };
    print::out(&text)?;
    require_all(&outcomes, |outcome| status_of(outcome).is_some())
}

pub fn calibrate(paths: &Paths, args: &CalibrateArgs) -> anyhow::Result<()> {
    let values = [&args.rot, &args.sign, &args.offset].map(Option::as_deref);
    let line = if args.reset { "calibrate reset".into() } else { boards::calibration(values).map_err(Error::msg)? };
    let outcome = &args.which.one(paths, |_| true)?.ask(paths, Action::Say(line.into()))?[0];
    let status = status_of(outcome).with_context(|| outcome.trouble())?;
    // What a Tab5 reports as its offset is a rotation, and not the setting of that name.
    let keys = if has_pages(outcome) { &["rot", "sign"][..] } else { &["rot", "sign", "offset"] };
    if has_pages(outcome) && args.offset.is_some() {
        print::aside(format_args!("andon: a Tab5 turns only by quarters, so it ignores --offset"));
    }
    let values: Vec<_> = keys.iter().map(|key| format!("{key}={}", status.get(key).unwrap_or("?"))).collect();
    Ok(print::out(&format!("{}: {}\n", outcome.report, values.join(" ")))?)
}

pub fn view(paths: &Paths, args: &ViewArgs) -> anyhow::Result<()> {
    ensure!(args.session.is_none() || args.page == Page::Detail, "only the detail page shows one session");
    let (page, word) = match args.page {
        Page::Grid => (protocol::View::Grid, "grid"),
        Page::Usage => (protocol::View::Usage, "usage"),
        Page::Saver => (protocol::View::Saver, "saver"),
        Page::Detail => {
            let view = restore::view(paths, false);
            let named = args.session.as_ref().map(|name| crate::cli::name::one(&view, name)).transpose()?;
            let session = named.or(view.head());
            (protocol::View::Detail(session.map(|session| picture::tile_id(&session.key))), "detail")
        }
    };
    let board = args.which.one(paths, has_pages)?;
    board.ask(paths, say(&Command::View(page)))?;
    // `view` has no answer of its own.
    let outcome = &board.ask(paths, say(&Command::Status))?[0];
    match (status_of(outcome).with_context(|| outcome.trouble())?.get("view"), args.page) {
        (Some(shown), _) if shown == word => Ok(()),
        (None, _) => bail!("{} has no pages; only a Tab5 has", outcome.report),
        (_, Page::Usage) => bail!("{} has no plan usage to show; `andon usage` says why", outcome.report),
        _ => bail!("{} has no tile for that session", outcome.report),
    }
}

pub fn screenshot(paths: &Paths, args: &ScreenshotArgs) -> anyhow::Result<()> {
    let outcome = &args.which.one(paths, |_| true)?.ask(paths, say(&Command::Screenshot))?[0];
    let answer = outcome.delivery.answer().with_context(|| outcome.trouble())?;
    let picture = Screenshot::read(answer).with_context(|| outcome.report.to_string())?;
    fs::write(&args.file, picture.png()?).with_context(|| format!("can't write {}", args.file.display()))?;
    if picture.damaged_rows > 0 {
        print::aside(format_args!("andon: {} rows did not arrive whole, and are black", picture.damaged_rows));
    }
    Ok(print::out(&format!("Saved {} ({}×{}).\n", args.file.display(), picture.width, picture.height))?)
}

pub fn release(paths: &Paths, args: &ReleaseArgs) -> anyhow::Result<()> {
    let outcomes = args.which.ask(paths, Action::Release(Duration::from_secs(args.seconds), None))?;
    for Outcome { report, .. } in outcomes.iter().filter(|outcome| outcome.delivery == Delivery::Done) {
        print::out(&format!("{report} is released for {} s, or until `andon board reconnect`.\n", args.seconds))?;
    }
    require_all(&outcomes, |outcome| outcome.delivery == Delivery::Done)
}

pub fn reconnect(paths: &Paths, which: &Which) -> anyhow::Result<()> {
    let outcomes = which.ask(paths, Action::Reconnect)?;
    let is_back = |outcome: &Outcome| outcome.report.condition == Condition::Connected;
    for Outcome { report, .. } in outcomes.iter().filter(|outcome| is_back(outcome)) {
        print::out(&format!("{report} is connected.\n"))?;
    }
    require_all(&outcomes, is_back)
}

fn say(command: &Command) -> Action {
    Action::Say(command.encode(TAB5_LINE_LIMIT).into())
}

fn has_pages(outcome: &Outcome) -> bool {
    outcome.report.version().is_some_and(|version| version.has(Feature::Sessions))
}

fn status_of(outcome: &Outcome) -> Option<Pairs> {
    if let Reply::Status(status) = Reply::decode(outcome.delivery.answer()?)? { Some(status) } else { None }
}

fn require_all(outcomes: &[Outcome], succeeded: impl Fn(&Outcome) -> bool) -> anyhow::Result<()> {
    let troubles: Vec<_> = outcomes.iter().filter(|outcome| !succeeded(outcome)).map(Outcome::trouble).collect();
    ensure!(troubles.is_empty(), "{}", troubles.join("\n"));
    Ok(())
}
