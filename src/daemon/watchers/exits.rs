//! Tells the loop when a process that it knows of has ended.

use crate::{
    host::{ipc::handle::Handle, os},
    model::{input::Input, process::Process},
};
use std::collections::HashSet;
use tokio::sync::mpsc;

pub struct Exits {
    watched: HashSet<Process>,
    to_watch: mpsc::UnboundedSender<Process>,
}

impl Exits {
    pub fn start(daemon: Handle) -> Self {
        let (to_watch, processes) = mpsc::unbounded_channel();
        tokio::spawn(await_exits(processes, daemon));
        Self { watched: HashSet::new(), to_watch }
    }

    /// Keeps up with an input that has been entered. The writer of a self-report has just been seen alive.
    pub fn note(&mut self, input: &Input) {
        match input {
            Input::SelfReport(process, report) => {
                self.watch(*process);
                report.hosted.iter().filter_map(|hosted| hosted.shown_by()).for_each(|client| self.watch(client));
            }
            Input::Exit(process) => drop(self.watched.remove(process)),
            _ => {}
        }
    }

    /// Watches the process, or returns its exit if it has already ended.
    pub fn follow(&mut self, process: Process) -> Option<Input> {
        if !self.watched.contains(&process) && !os::process::is_alive(process) {
            return Some(Input::Exit(process));
        }
        self.watch(process);
        None
    }

    fn watch(&mut self, process: Process) {
        if self.watched.insert(process) {
            self.to_watch.send(process).ok();
        }
    }
}

/// Watches begin one at a time, so that a restart's many hold up no caller. Each process is queued only once.
async fn await_exits(mut processes: mpsc::UnboundedReceiver<Process>, daemon: Handle) {
    while let Some(process) = processes.recv().await {
        let daemon = daemon.clone();
        tokio::spawn(async move {
            os::process::exited(process).await;
            daemon.send(Input::Exit(process)).await
        });
        tokio::task::yield_now().await;
    }
}
