//! The command line that runs `andon stream` on another machine.

use crate::host::config::Route;
use std::path::Path;

/// A shell that is not interactive often lacks the folders that installers use. `sh` is named because the login
/// shell may be one with another syntax.
const FAR_COMMAND: &str =
    r#"sh -c 'PATH="$PATH:$HOME/.cargo/bin:$HOME/.local/bin:/opt/homebrew/bin:/usr/local/bin"; exec andon stream'"#;

/// These override what the user's ssh config says for their own logins to the same host.
const SSH_OPTIONS: [&str; 14] = [
    "BatchMode=yes",
    "ConnectTimeout=10",
    "ServerAliveInterval=10",
    "ServerAliveCountMax=3",
    // A port that one of the user's logins holds would otherwise fail the link, or be taken from them.
    "ClearAllForwardings=yes",
    "ForwardAgent=no",
    "ForwardX11=no",
    "PermitLocalCommand=no",
    "RemoteCommand=none",
    // Ending a link must not end logins that had come to share it.
    "ControlMaster=no",
    // A tunnel's entry may run no command, or leave at once. ssh knows the three options for that only since 8.7. It
    // takes the first list of options to ignore, so ours must cover any that the user's own would have named.
    "IgnoreUnknown=*",
    "SessionType=default",
    "StdinNull=no",
    "ForkAfterAuthentication=no",
];

/// Whether ssh may go through a connection that the user already has open.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// For a host that wants a password or a second factor, this is the only way in.
    Allowed,
    /// After a sleep, that connection may linger though it is dead.
    Avoided,
}

/// The program, then its arguments.
pub fn words(route: &Route, sharing: Sharing) -> Vec<&str> {
    match route {
        Route::Ssh(host) => {
            let options = SSH_OPTIONS.into_iter().chain((sharing == Sharing::Avoided).then_some("ControlPath=none"));
            let options = options.flat_map(|option| ["-o", option]);
            ["ssh", "-T"].into_iter().chain(options).chain(["--", host, FAR_COMMAND]).collect()
        }
        Route::Command(written) => written.iter().map(String::as_str).chain(missing(written).iter().copied()).collect(),
    }
}

/// As much of `andon stream` as the user left off. An argument may itself be a line for a shell.
fn missing(written: &[String]) -> &'static [&'static str] {
    let is_andon = |word: &str| Path::new(word).file_stem().is_some_and(|stem| stem == "andon");
    let words = written.iter().flat_map(|argument| argument.split([' ', '\n', '"', '\'', ';']));
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    if words.last() == Some(&"stream") || words.windows(2).any(|pair| is_andon(pair[0]) && pair[1] == "stream") {
        &[]
    } else if written.last().is_some_and(|last| is_andon(last)) {
        &["stream"]
    } else {
        &["andon", "stream"]
    }
}
