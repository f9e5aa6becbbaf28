//! A login from one machine to another, seen from each end: which program here holds a terminal there.

use super::{
    clock, peer,
    process::{self, search},
};
use crate::model::{process::Process, remote::stream::Login};
use std::{iter, net::SocketAddr, time::Duration};

/// The longest that sshd lets a login take, unless it is told otherwise.
const SLOWEST_LOGIN: Duration = Duration::from_mins(2);

/// At the far end: the login that `pid` runs in. `None` if it has no terminal.
pub fn of(pid: u32) -> Option<Login> {
    let terminal = search::terminal(pid)?;
    let in_terminal = |pid: &u32| search::terminal(*pid) == Some(terminal);
    let shell =
        process::identify(iter::successors(Some(pid), |&pid| process::parent(pid).filter(in_terminal)).last()?)?;
    // With ControlMaster, a connection carries later logins than that of the ssh which holds it.
    let siblings = process::parent(shell.pid).map(process::children).unwrap_or_default();
    let is_first = siblings.into_iter().filter_map(process::identify).all(|other| other.start >= shell.start);
    let variables = search::Variables::of(pid, &["SSH_CONNECTION"]);
    let connection = variables.get("SSH_CONNECTION").filter(|_| is_first).map(Into::into);
    Some(Login { age_ms: age(shell).as_millis().try_into().ok()?, connection })
}

/// At the near end: the user's program that holds `login`. That is the ssh with its connection. Address translation, a
/// jump host or a container hides the connection, and then it is the last of the `programs` to start before the login
/// did, among those whose arguments lead `there`.
pub fn holder(login: &Login, programs: &[&str], leads_there: impl Fn(&[String]) -> bool) -> Option<u32> {
    let in_terminals = |names: &[&str]| {
        search::named(|name| names.contains(&name))
            .into_iter()
            .filter(|program| search::terminal(program.pid).is_some())
    };
    let owner = login.connection.as_deref().and_then(ends).and_then(|[near, far]| peer::owner(far, near).ok()?.pid());
    owner.filter(|owner| in_terminals(&["ssh"]).any(|ssh| ssh.pid == *owner)).or_else(|| {
        let login_age = Duration::from_millis(login.age_ms);
        // Start times are coarse, and two clocks drift apart.
        let error = Duration::from_millis(20) + login_age / 10_000;
        let ages = login_age.saturating_sub(error)..login_age + error + SLOWEST_LOGIN;
        let could_be =
            |program: &Process| ages.contains(&age(*program)) && leads_there(&process::arguments(program.pid));
        Some(in_terminals(programs).rfind(could_be)?.pid)
    })
}

fn age(process: Process) -> Duration {
    clock::now().since(process::start_time(process))
}

/// Reads `SSH_CONNECTION`: the client's address and port, and then the server's.
fn ends(connection: &str) -> Option<[SocketAddr; 2]> {
    let mut words = connection.split(' ');
    let mut end = || Some(SocketAddr::new(words.next()?.parse().ok()?, words.next()?.parse().ok()?));
    Some([end()?, end()?])
}
