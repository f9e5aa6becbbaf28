//! `andon stream`: this machine's sessions on standard output, for another machine's `[[remotes]]`.

use crate::{
    host::{
        clock,
        config::parse_duration,
        ipc::{
            client::{self, Watch},
            request,
        },
        paths::Paths,
        sources::remotes::READER_GREETING,
    },
    model::remote::stream::Encoder,
};
use std::{
    io::{self, IsTerminal, Read, Write},
    sync::{Arc, Mutex, PoisonError, mpsc},
    thread,
    time::Duration,
};

/// Any quicker, and the reader would hold the stream back.
const QUICKEST_HEARTBEAT: Duration = Duration::from_millis(10);

/// A daemon that takes longer to answer is hung, and the beat is left out.
const DAEMON_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(clap::Args)]
pub struct Args {
    /// The time between heartbeats; the reader gives up after three
    #[arg(long, value_name = "TIME", default_value = "3s", value_parser = parse_duration)]
    heartbeat: Duration,
}

pub fn run(paths: &Paths, args: &Args) -> anyhow::Result<()> {
    let (mut watch, heartbeat) = (Watch::start(paths)?, args.heartbeat.max(QUICKEST_HEARTBEAT));
    let (encoder, opening) = Encoder::start(heartbeat, &watch.view, clock::now());
    write(&opening)?;
    let encoder = Arc::new(Mutex::new(encoder));
    // Each of the three blocks on something else, and the first to end ends the command.
    let (end, ended) = mpsc::channel();
    let start = |mut step: Box<dyn FnMut() -> anyhow::Result<()> + Send>| {
        let end = end.clone();
        thread::spawn(move || end.send(std::iter::repeat_with(&mut step).collect::<anyhow::Result<()>>()).ok());
    };

    let (own_paths, own_encoder) = (paths.clone(), encoder.clone());
    start(Box::new(move || {
        watch.wait_or_reconnect(&own_paths)?;
        send(&own_encoder, |encoder| encoder.change(&watch.view, clock::now()))
    }));
    let paths = paths.clone();
    start(Box::new(move || {
        thread::sleep(heartbeat);
        // A beat vouches for the sessions, which only the daemon can do.
        let alive = client::ask_running(&paths, &request::About, DAEMON_TIMEOUT).is_ok();
        send(&encoder, |encoder| alive.then(|| encoder.beat(clock::now())))
    }));
    thread::spawn(move || reader_hangs_up().then(|| end.send(Ok(())).ok()));
    ended.recv()?
}

/// Writes under the lock, so that lines go out in the order that they were counted in.
fn send(encoder: &Mutex<Encoder>, encode: impl FnOnce(&mut Encoder) -> Option<Vec<u8>>) -> anyhow::Result<()> {
    let mut encoder = encoder.lock().unwrap_or_else(PoisonError::into_inner);
    Ok(encode(&mut encoder).map_or(Ok(()), |bytes| write(&bytes))?)
}

fn write(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes).and_then(|()| stdout.flush())
}

/// Blocks until a reader that has greeted us closes our input. Any other input, or none, says nothing.
fn reader_hangs_up() -> bool {
    let (mut input, mut greeting) = (io::stdin(), [0; READER_GREETING.len()]);
    let greeted =
        !input.is_terminal() && input.read_exact(&mut greeting).is_ok() && greeting == READER_GREETING.as_bytes();
    if greeted {
        io::copy(&mut input, &mut io::sink()).ok();
    }
    greeted
}
