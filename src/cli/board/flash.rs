//! `andon board flash`.

use super::Which;
use crate::{
    cli::print,
    device::board::Kind,
    host::{
        flash::{
            Silicon,
            image::Image,
            loader::{DOWNLOAD_MODE, Loader},
        },
        outputs::boards::{
            Action, Outcome,
            address::Address,
            direct::{self, Loan},
            pairing,
            port::{self, Fault},
        },
        paths::Paths,
    },
};
use anyhow::{Context, bail};
use clap::ValueEnum;
use std::{
    io::{self, IsTerminal, Write},
    path::PathBuf,
};

const BAR_WIDTH: usize = 32;

#[derive(clap::Args)]
pub struct Args {
    /// A merged image, such as andon-tab5.bin from a release. Without one, says which the board needs
    image: Option<PathBuf>,
    #[command(flatten)]
    which: Which,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let image = args.image.as_deref().map(Image::read).transpose()?;
    let port = find_port(paths, &args.which)?;
    let address = Address::of(&port);
    let _loan = Loan::of(paths, &port);
    let running = match direct::identify(&port, direct::ANSWER_TIMEOUT) {
        Err(error) if error.is::<Fault>() => return Err(error),
        // Whatever else is wrong with its firmware, a board can still be flashed.
        answer => answer.ok().flatten(),
    };
    let Some(image) = image else {
        let told = running.as_ref().and_then(Silicon::from_version);
        let silicon = told.map_or_else(|| anyhow::Ok(Loader::connect(&port)?.describe()?.0), Ok)?;
        return Ok(print::out(&format!("The board on {port} has an {silicon}; {}.\n", silicon.needs()))?);
    };
    write(&port, &image)?;

    let (port, version) = direct::await_restart(&address).context(
        "the firmware is written, but the board doesn't answer; press its reset button, or plug it in again",
    )?;
    let kind = version.get("board").unwrap_or("board");
    let before = running.map(|version| format!(", in place of {}", version.firmware())).unwrap_or_default();
    print::out(&format!("The {kind} on {port} now runs {}{before}.\n", version.firmware()))?;
    if pairing::read(paths).is_ok_and(|paired| !paired.iter().any(|known| known.is_same(&address))) {
        print::out("`andon board add` pairs it.\n")?;
    }
    Ok(())
}

/// With several boards plugged in, it never guesses.
fn find_port(paths: &Paths, which: &Which) -> anyhow::Result<String> {
    let name = which.board.as_deref();
    let is_meant = |plugged: &port::Plugged| name.is_none_or(|name| plugged.address().answers_to(name));
    let mut ports: Vec<_> = port::plugged_in().into_iter().filter(is_meant).map(|plugged| plugged.port).collect();
    // Only a board that has answered the daemon is known by its kind.
    if name.is_some_and(|name| Kind::from_str(name, true).is_ok()) {
        let locate = |board: &Outcome| board.report.address.locate().with_context(|| board.trouble());
        ports = which.ask(paths, Action::Look)?.iter().map(locate).collect::<Result<_, _>>()?;
    }
    match (&ports[..], name) {
        ([port], _) => Ok(port.clone()),
        ([], Some(port)) => Ok(port.into()),
        ([], None) => {
            bail!("no board is plugged in; if one is, check that its cable carries data, then {DOWNLOAD_MODE}")
        }
        (several, _) => bail!("choose a board with --port: {}", several.join(", ")),
    }
}

fn write(port: &str, image: &Image) -> anyhow::Result<()> {
    let mut loader = Loader::connect(port)?;
    let (silicon, flash_bytes) = loader.describe()?;
    image.check_fit(silicon, flash_bytes).context("nothing was written")?;
    let mut terminal = Some(io::stderr()).filter(IsTerminal::is_terminal);
    let mut show = |text: &str| terminal.as_mut().map(|terminal| terminal.write_all(text.as_bytes()));
    let written = loader.write(image, &mut |done| {
        let bar = "█".repeat((done * BAR_WIDTH as f32) as usize);
        show(&format!("\rWriting {bar:░<BAR_WIDTH$} {:3.0} %", done * 100.0));
    });
    show("\n");
    written
}
