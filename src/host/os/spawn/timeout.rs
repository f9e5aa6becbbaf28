//! Runs a program to its end, or kills it when its time is up.

use super::{away_from_here, kill_group, without_window};
use crate::base::text::Text;
use anyhow::{Context, bail, ensure};
use std::{
    mem, panic,
    process::{Command, Output, Stdio},
    thread,
    time::Duration,
};
use tokio::io::{AsyncRead, AsyncReadExt};

/// A pipe is closed after this many bytes.
const MOST_OUTPUT: u64 = 16 << 20;

/// How long the pipes are still read after the program has ended. Something that it left running may hold them open.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);

/// Waits for `command`, and collects those of its streams that are piped. After `timeout` it is killed, and with it
/// any process group that it leads.
pub async fn finish_within(command: impl Into<tokio::process::Command>, timeout: Duration) -> anyhow::Result<Output> {
    async fn collect(pipe: Option<impl AsyncRead + Unpin>, bytes: &mut Vec<u8>) -> std::io::Result<usize> {
        if let Some(pipe) = pipe { pipe.take(MOST_OUTPUT).read_to_end(bytes).await } else { Ok(0) }
    }
    let mut command = command.into();
    let program = command.as_std().get_program().display().to_string();
    let mut child = command.spawn().with_context(|| format!("can't run {program}"))?;
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let (out, err) = (collect(child.stdout.take(), &mut stdout), collect(child.stderr.take(), &mut stderr));
    let ended = async {
        let mut collected = Box::pin(async { tokio::try_join!(out, err) });
        tokio::select! {
            read = &mut collected => read.and(child.wait().await),
            status = child.wait() => tokio::time::timeout(DRAIN_TIMEOUT, collected).await.unwrap_or(Ok((0, 0))).and(status),
        }
    };
    let Ok(status) = tokio::time::timeout(timeout, ended).await else {
        child.id().into_iter().for_each(kill_group);
        // A process that is stuck on a dead mount may not end even now, so it is not waited for.
        child.start_kill().ok();
        bail!("{program} didn't finish, and was killed after {timeout:?}");
    };
    Ok(Output { status: status?, stdout, stderr })
}

/// Blocks on [`finish_within`], and returns what the program printed. A failure carries its complaint.
pub fn output_within(command: &mut Command, timeout: Duration) -> anyhow::Result<String> {
    let program = command.get_program().display().to_string();
    without_window(away_from_here(command)).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let command = mem::replace(command, Command::new(&program));
    let run = || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let output = runtime.block_on(finish_within(command, timeout));
        runtime.shutdown_background();
        output
    };
    // On a thread of its own, because the caller's may be driving a runtime already.
    let output = thread::scope(|scope| scope.spawn(run).join()).unwrap_or_else(|cause| panic::resume_unwind(cause))?;
    let complaint = String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
    ensure!(output.status.success(), "{program} failed: {}", Text::new(complaint.trim()));
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
