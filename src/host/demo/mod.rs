//! Made-up sessions and usage, played at a real daemon that has a throwaway home of its own.

pub mod guests;
mod history;

use super::{
    agent::Agent,
    clock,
    ipc::{
        client::{self, Failure},
        request,
    },
    paths::Paths,
    scenario::{self, Showcase},
    store::turns::TurnLog,
};
use crate::{
    base::time::Millis,
    model::{dialect::Dialect, input::Input},
};
use anyhow::Context;
use std::{
    fs,
    process::{Child, Command, Stdio},
    thread,
    time::{Duration, Instant},
};
use tempfile::TempDir;

/// There are no panes to go to, so going to a session only marks it as seen.
const CONFIG: &str = "focus_command = 'exit 0'\n";

const TIMEOUT: Duration = Duration::from_secs(10);

/// The demo runs until this is dropped, which leaves nothing behind.
pub struct Demo {
    pub paths: Paths,
    daemon: Child,
    _home: TempDir,
}

impl Demo {
    /// Returns once the first sessions are there. The boards on `ports` show them too.
    pub fn start(agents: &[&dyn Agent], ports: &[String]) -> anyhow::Result<Self> {
        let home =
            tempfile::Builder::new().prefix("andon-demo-").tempdir().context("can't make a folder for the demo")?;
        let root = home.path();
        let homes = agents.iter().filter_map(|agent| agent.home());
        let agent_dirs = homes.map(|home| (home, root.join(home.agent))).collect();
        let paths =
            Paths { config_dir: root.into(), state_dir: root.join("state"), agent_dirs, kept_variables: Vec::new() };
        fs::write(paths.config_file(), CONFIG)?;
        let showcase = agents.first().and_then(|agent| agent.showcase()).zip(paths.agent_dir(""));
        let (showcase, agent_dir) = showcase.context("the default agent has no demo")?;
        let history = (showcase.write_account)(agent_dir, clock::now())?;
        write_log(&paths, agents)?;
        let mut daemon = Command::new(client::own_program()?);
        daemon.args(["daemon", "--leave-with", &std::process::id().to_string()]);
        daemon.args(ports.iter().map(|port| format!("--port={port}")));
        daemon.env("ANDON_HOME", root).env("ANDON_HTTP_PORT", "0");
        daemon.envs(paths.agent_dirs.iter().map(|(home, dir)| (home.variable, dir)));
        let daemon = daemon.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let demo = Self { paths, daemon, _home: home };

        let began = Instant::now();
        while let Err(failure) = client::ask_running(&demo.paths, &request::About, TIMEOUT) {
            anyhow::ensure!(began.elapsed() < TIMEOUT, "the demo's daemon did not start: {failure}");
            thread::sleep(Duration::from_millis(5));
        }
        send(&demo.paths, history)?;
        let guests: Vec<_> = agents.iter().skip(1).map(|agent| agent.dialect()).collect();
        let (paths, start) = (demo.paths.clone(), clock::now());
        let mut steps = round(&showcase, &guests, &paths, start)?;
        let opening = steps.partition_point(|(at, _)| *at == start);
        play(&paths, start, steps.drain(..opening))?;
        thread::spawn(move || -> anyhow::Result<()> {
            play(&paths, start, steps)?;
            loop {
                let start = clock::now();
                play(&paths, start, round(&showcase, &guests, &paths, start)?)?;
            }
        });
        Ok(demo)
    }
}

impl Drop for Demo {
    fn drop(&mut self) {
        self.daemon.kill().ok();
        self.daemon.wait().ok();
    }
}

fn write_log(paths: &Paths, agents: &[&dyn Agent]) -> anyhow::Result<()> {
    paths.create_state_dir()?;
    let (mut log, now) = (TurnLog::of(paths), clock::now());
    let cast: Vec<_> = agents.iter().map(|agent| agent.dialect()).filter(|agent| agent.resume.is_some()).collect();
    history::entries(&cast, now).into_iter().for_each(|entry| log.append(entry));
    log.commit(now).map(drop)
}

type Step = (Millis, Input);

/// One playing of the demo. Each is read anew, since its inputs name instants, such as when a loop wakes.
fn round(showcase: &Showcase, guests: &[&Dialect], paths: &Paths, start: Millis) -> anyhow::Result<Vec<Step>> {
    let script = scenario::parse(showcase.grammar, showcase.script, start)?;
    let end = script.last().context("the demo's script is empty")?.at;
    let mut steps: Vec<_> = script.into_iter().map(|line| (line.at, line.input)).collect();
    steps.iter_mut().for_each(|(_, input)| adopt(input, paths));
    steps.extend(guests::steps(guests, start, end));
    steps.sort_by_key(|(at, _)| *at);
    Ok(steps)
}

fn play(paths: &Paths, mut last: Millis, steps: impl IntoIterator<Item = Step>) -> Result<(), Failure> {
    steps.into_iter().try_for_each(|(at, input)| {
        thread::sleep(at.since(std::mem::replace(&mut last, at)));
        send(paths, input)
    })
}

/// A scenario's processes and account are made up, and this daemon would look for them.
fn adopt(input: &mut Input, paths: &Paths) {
    let account = paths.account("");
    match input {
        Input::Event(_, origin) => (origin.process, origin.account) = (None, account),
        Input::Vitals(line) => line.account = account,
        _ => {}
    }
}

fn send(paths: &Paths, input: Input) -> Result<(), Failure> {
    client::ask_running(paths, &request::Edit(input), TIMEOUT).map(drop)
}
