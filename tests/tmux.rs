//! A private tmux server inside a test's home.

use crate::home::{Client, Home, run_hook, wait_for};
use andon::host::os::spawn::kill_group;
use serde_json::Value;
use std::{io, path::PathBuf, process::Output};

pub struct Tmux<'a> {
    home: &'a Home,
    pub socket: PathBuf,
}

impl<'a> Tmux<'a> {
    /// A server with one session, `main`, whose only pane runs `command`.
    pub fn start(home: &'a Home, name: &str, (columns, rows): (u16, u16), command: &[&str]) -> Self {
        let tmux = Self { home, socket: home.path().join(name) };
        tmux.run(
            &[&["new-session", "-d", "-s", "main", "-x", &columns.to_string(), "-y", &rows.to_string()], command]
                .concat(),
        );
        tmux
    }

    /// The same with no option to choose the server, whose `TMUX_TMPDIR` is the home.
    #[cfg(target_os = "linux")]
    pub fn start_default(home: &'a Home, command: &str) -> Self {
        let mut tmux = home.command("tmux");
        tmux.args(["-f", "/dev/null", "new-session", "-d", "-s", "main", "-P", "-F", "#{socket_path}", command]);
        let socket = String::from_utf8(tmux.env("TMUX_TMPDIR", home.path()).output().unwrap().stdout).unwrap();
        Self { home, socket: socket.trim_end().into() }
    }

    /// The user's terminal, which is itself a pane of another server, attached to `shown`. Its client is not told so,
    /// since nobody is attached to that server.
    pub fn showing(shown: &Self) -> Self {
        let socket = shown.socket.to_str().unwrap();
        let attach = ["env", "-u", "TMUX", "-u", "TMUX_PANE", "tmux", "-S", socket, "attach", "-t", "main"];
        Self::start(shown.home, "desk", (80, 24), &attach)
    }

    fn attempt(&self, arguments: &[&str]) -> io::Result<Output> {
        self.home.command("tmux").args(["-u", "-f", "/dev/null", "-S"]).arg(&self.socket).args(arguments).output()
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        let output = self.attempt(arguments).unwrap();
        assert!(output.status.success(), "tmux {arguments:?}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().into()
    }

    /// Waits until the screen has all of `words` on it, and returns it.
    #[track_caller]
    pub fn expect(&self, words: &[&str]) -> String {
        wait_for(|| self.run(&["capture-pane", "-p"]), |screen| words.iter().all(|word| screen.contains(word)))
    }

    /// Does `work` while the server is stopped.
    #[cfg(target_os = "linux")]
    pub fn while_stopped(&self, work: impl FnOnce()) {
        use rustix::process::{Pid, Signal, kill_process};
        struct Stopped(Pid);
        impl Drop for Stopped {
            fn drop(&mut self) {
                kill_process(self.0, Signal::CONT).ok();
            }
        }
        let server = Stopped(Pid::from_raw(self.run(&["display-message", "-p", "#{pid}"]).parse().unwrap()).unwrap());
        kill_process(server.0, Signal::STOP).unwrap();
        work();
    }

    /// Runs one of `client`'s hooks as if it were in this server's pane.
    pub fn hook(&self, client: &Client, pane: &str, event: &str, fields: Value) {
        let mut command = client.hook_command();
        command.env("TMUX", format!("{},1,0", self.socket.display())).env("TMUX_PANE", pane);
        run_hook(&mut command, client.payload(event, fields).as_bytes());
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        // A pane outlives its server by a moment, in which a view could start the daemon again.
        let panes = self.attempt(&["list-panes", "-a", "-F", "#{pane_pid}"]).map(|output| output.stdout);
        String::from_utf8_lossy(&panes.unwrap_or_default()).lines().flat_map(str::parse).for_each(kill_group);
        self.attempt(&["kill-server"]).ok();
    }
}
