//! `andon stream`: this machine's sessions on standard output, for another machine's `[[remotes]]`.

use crate::{
    base::text::Text,
    host::{
        clock,
        config::parse_duration,
        ipc::{
            client::{self, Watch},
            request,
        },
        os::login,
        paths::Paths,
        sources::remotes::READER_GREETING,
        terminals::{self, Trip},
    },
    model::remote::stream::{Ask, Encoder, LONGEST_LINE, Went},
};
use std::{
    io::{self, BufRead, IsTerminal, Read, Write},
    mem,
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
    let (paths, answerer) = (paths.clone(), encoder.clone());
    start(Box::new(move || {
        thread::sleep(heartbeat);
        // A beat vouches for the sessions, which only the daemon can do.
        let alive = client::ask_running(&paths, &request::About, DAEMON_TIMEOUT).is_ok();
        send(&encoder, |encoder| alive.then(|| encoder.beat(clock::now())))
    }));
    thread::spawn(move || serve_reader(&answerer).then(|| end.send(Ok(())).ok()));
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

/// Answers a reader that has greeted us, and returns `true` once it has closed our input. Any other input, or none, says
/// nothing.
fn serve_reader(encoder: &Mutex<Encoder>) -> bool {
    let (mut input, mut greeting) = (io::stdin().lock(), [0; READER_GREETING.len()]);
    let greeted =
        !input.is_terminal() && input.read_exact(&mut greeting).is_ok() && greeting == READER_GREETING.as_bytes();
    let mut line = Vec::new();
    while greeted && (&mut input).take(LONGEST_LINE as u64).read_until(b'\n', &mut line).is_ok_and(|length| length > 0)
    {
        if let Ok(ask) = serde_json::from_slice(&mem::take(&mut line)) {
            let went = go(encoder, ask);
            send(encoder, |encoder| Some(encoder.answer(went, clock::now()))).ok();
        }
    }
    greeted
}

fn go(encoder: &Mutex<Encoder>, ask: Ask) -> Went {
    let in_latest = matches!(ask, Ask::GoInLatest(_));
    let (Ask::Go(id) | Ask::GoInLatest(id)) = ask;
    let session = encoder.lock().unwrap_or_else(PoisonError::into_inner).session(&id);
    let Some(session) = session else {
        return Went { id, failure: Some("there is no such session any more".into()), ..Went::default() };
    };
    let Trip { reached, obstacle, viewer, in_own_window: raised, has_later_client, .. } =
        terminals::select_pane(&session, in_latest);
    let unplaced = || session.unplaced.as_ref().map(|why| format!("it {why}"));
    let failure = obstacle.map(|why| format!("{why:#}")).or_else(unplaced).map(Text::from);
    Went {
        id,
        selected: !reached.is_empty(),
        raised,
        failure,
        login: viewer.and_then(login::of),
        has_later_login: has_later_client,
    }
}
