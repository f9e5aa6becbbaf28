//! The desk displays. Each board has a [`link`] of its own, so that a stuck one delays nothing, and what it is sent is
//! the difference between the `View` and what it was last [`sent`]. With no board paired or named, no link runs.
//! "The original firmware" is the one that the serial protocol comes from, which a board may run in place of andon's.

pub mod address;
pub mod conversation;
pub mod direct;
mod link;
pub mod outbox;
pub mod pairing;
pub mod picture;
pub mod port;
pub mod screenshot;
pub mod sent;
pub mod status;

use crate::{
    base::text::Text,
    device::protocol::{Calibrate, SHORTEST_LINE_LIMIT},
    host::{
        config::Config,
        ipc::{
            handle::{Gone, Handle},
            request,
        },
        log,
        paths::Paths,
    },
    model::process::Process,
};
use address::Address;
use serde::{Deserialize, Serialize};
use status::{BoardStatus, Condition};
use std::{
    sync::{Arc, Mutex, PoisonError},
    time::Duration,
};
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::{Instant, timeout_at},
};

pub const NO_BOARD: &str = "no board is paired or named; plug one in and run `andon board add`";

/// Orders waiting for one board. Past this many, an order fails at once.
const QUEUE: usize = 32;

/// A release that is asked for longer than this ends after it.
pub const LONGEST_RELEASE: Duration = Duration::from_hours(24);

/// What a command or a script asks of the boards.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Request {
    /// A serial number, a port or a kind of board. `None` means every board.
    pub board: Option<String>,
    pub action: Action,
}

impl request::Request for Request {
    const NAME: &str = "boards";
    type Reply = Vec<Outcome>;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Only reports, after trying again for a board that is away.
    Look,
    /// Sends one line, and waits for the answer if the protocol has one.
    Say(Text),
    /// Closes the port for this long, or until the process that borrows it has ended.
    Release(Duration, Option<Process>),
    /// Ends a release, and opens the port afresh.
    Reconnect,
}

impl Action {
    /// A link keeps closer time itself; this is for one that is held up in the system's driver.
    pub fn timeout(&self) -> Duration {
        match self {
            // The original firmware takes 17 s.
            Self::Say(line) if line.as_str() == "screenshot" => Duration::from_secs(90),
            _ => Duration::from_secs(4),
        }
    }
}

/// What came of an [`Action`] on one board, and how that board stands afterwards.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outcome {
    pub report: BoardStatus,
    pub delivery: Delivery,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Delivery {
    #[default]
    Failed,
    Done,
    /// The board's line or, for a screenshot, its lines.
    Answered(String),
}

impl Delivery {
    pub fn answer(&self) -> Option<&str> {
        if let Self::Answered(answer) = self { Some(answer) } else { None }
    }
}

impl Outcome {
    /// Why the board did not do what was asked.
    pub fn trouble(&self) -> String {
        let report = &self.report;
        match self.delivery.answer() {
            Some(answer) => format!("{report} says: {}", answer.trim_start_matches("ERROR ")),
            None if report.condition.is_open() => format!("{report} does not answer"),
            None => format!("{report} is {}", report.condition),
        }
    }
}

struct Order {
    action: Action,
    done: oneshot::Sender<Delivery>,
}

/// A link runs until the last of these is dropped.
#[derive(Clone)]
struct Board {
    orders: mpsc::Sender<Order>,
    report: watch::Receiver<BoardStatus>,
}

/// The daemon's boards.
#[derive(Clone)]
pub struct Boards {
    daemon: Handle,
    /// Those that the daemon was given with `--port`.
    ports: Arc<[String]>,
    open: Arc<Mutex<Vec<Board>>>,
}

/// Every board that the user has paired, or named in the config or in `ports`, once each.
pub fn wanted(paths: &Paths, config: &Config, ports: &[String]) -> (Vec<Address>, Option<anyhow::Error>) {
    let (paired, problem) = pairing::read(paths).map_or_else(|error| (Vec::new(), Some(error)), |all| (all, None));
    let mut addresses = Vec::<Address>::new();
    for address in ports.iter().chain(&config.ports).cloned().map(Address::Port).chain(paired) {
        if !addresses.iter().any(|earlier| earlier.is_same(&address)) {
            addresses.push(address);
        }
    }
    (addresses, problem)
}

/// The `calibrate` line for a rotation, a sign and an offset as the user typed them.
pub fn calibration(values: [Option<&str>; 3]) -> Result<String, &'static str> {
    let setting = |(key, value): (&str, Option<&str>)| Some(format!(" {key}={}", value?.trim().replace(' ', "_")));
    let settings: String = ["rot", "sign", "offset"].into_iter().zip(values).filter_map(setting).collect();
    let line = Calibrate::parse(&settings).map(|_| format!("calibrate{settings}"));
    line.filter(|line| line.len() <= SHORTEST_LINE_LIMIT)
        .ok_or("rot is 0 to 3, sign is 1 or -1, and offset is -360 to 360")
}

/// Keeps a link running for each board that is wanted.
pub async fn follow_config(boards: Boards) -> Result<(), Gone> {
    let mut config = boards.daemon.config.clone();
    loop {
        open_wanted(&boards);
        config.changed().await.map_err(|_| Gone)?;
    }
}

/// Does what is asked on every board that it names, all at once.
pub async fn ask(all: &Boards, request: Request) -> Vec<Outcome> {
    // Pairing changes no config, so a look is also how the daemon hears of it.
    let mut boards = if matches!(request.action, Action::Look) { open_wanted(all) } else { all.all() };
    if let Some(name) = &request.board {
        let is_named = |board: &Board| board.report.borrow().answers_to(name);
        if !boards.iter().any(is_named) {
            // A board that has only just been plugged in has yet to say what it is.
            order(&boards, &Action::Look).await;
        }
        boards.retain(is_named);
    }
    let mut outcomes = order(&boards, &request.action).await;
    outcomes.retain(|outcome| outcome.report.condition != Condition::Named);
    outcomes
}

impl Boards {
    pub fn new(daemon: Handle, ports: &[String]) -> Self {
        Self { daemon, ports: ports.into(), open: Arc::default() }
    }

    /// How each board stands, without waiting for any.
    pub fn reports(&self) -> Vec<BoardStatus> {
        let reports = self.all().into_iter().map(|board| board.report.borrow().clone());
        reports.filter(|report| report.condition != Condition::Named).collect()
    }

    fn all(&self) -> Vec<Board> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }
}

fn open_wanted(Boards { daemon, ports, open }: &Boards) -> Vec<Board> {
    let (addresses, problem) = wanted(&daemon.paths, &daemon.config.borrow(), ports);
    problem.inspect(|problem| log::line(format_args!("{problem:#}")));
    let mut boards = open.lock().unwrap_or_else(PoisonError::into_inner);
    let running = |address: &Address| boards.iter().find(|board| board.report.borrow().address == *address).cloned();
    let start = |address: Address| {
        let ((orders, queue), (teller, report)) = (mpsc::channel(QUEUE), watch::channel(BoardStatus::of(address)));
        tokio::spawn(link::run(daemon.clone(), ports.clone(), queue, teller));
        Board { orders, report }
    };
    *boards = addresses.into_iter().map(|address| running(&address).unwrap_or_else(|| start(address))).collect();
    boards.clone()
}

async fn order(boards: &[Board], action: &Action) -> Vec<Outcome> {
    let deadline = Instant::now() + action.timeout();
    let post = |board: &Board| {
        let (done, delivery) = oneshot::channel();
        board.orders.try_send(Order { action: action.clone(), done }).ok();
        delivery
    };
    let mut outcomes = Vec::new();
    for (board, delivery) in boards.iter().zip(boards.iter().map(post).collect::<Vec<_>>()) {
        let delivery = timeout_at(deadline, delivery).await.ok().and_then(Result::ok).unwrap_or_default();
        outcomes.push(Outcome { report: board.report.borrow().clone(), delivery });
    }
    outcomes
}
