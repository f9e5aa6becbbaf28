//! The command that another program runs for a click on a session: a menu bar, or a notifier.

use std::{
    env,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

/// Such a program starts the command with few variables. These lead it to this daemon, and to the terminals' programs.
const PASSED_VARIABLES: [&str; 4] = ["PATH", "ANDON_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"];

/// Sixteen hexadecimal digits that stand for a key, which is outside text and may come to a shell.
pub fn tag(key: &str) -> String {
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(key))
}

/// The program and the arguments that go to the session with this key.
pub fn command(key: &str) -> Vec<String> {
    andon(&["focus", "--tag", &tag(key)])
}

/// The program and the arguments that run this andon with `arguments`.
pub fn andon(arguments: &[&str]) -> Vec<String> {
    let variables = PASSED_VARIABLES.iter().filter_map(|name| Some(format!("{name}={}", env::var(name).ok()?)));
    let program = env::current_exe().ok().and_then(|program| program.into_os_string().into_string().ok());
    let words = ["/usr/bin/env".into()].into_iter().chain(variables).chain([program.unwrap_or("andon".into())]);
    words.chain(arguments.iter().map(ToString::to_string)).collect()
}
