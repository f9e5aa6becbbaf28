//! What a Codex process is, going by its command line.

use alloc::string::String;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The interactive client. It runs its own threads only under some options, such as `--no-daemon`.
    Terminal,
    /// The server that terminals share.
    SharedServer,
    /// A server of one program's own, such as an editor.
    PrivateServer,
    /// `codex exec` and the like.
    Job,
    Other,
}

/// The options whose value may be the next word.
#[rustfmt::skip]
const WITH_VALUE: &[&str] = &[
    "-c", "--config", "--enable", "--disable", "--remote", "--remote-auth-token-env", "--env", "-i", "--image", "-m",
    "--model", "--local-provider", "-p", "--profile", "-s", "--sandbox", "-C", "--cd", "--add-dir", "-a",
    "--ask-for-approval",
];

/// The subcommands that show no thread. Any other first word is a prompt, or opens one as `resume` does.
#[rustfmt::skip]
const THREADLESS: &[&str] = &[
    "login", "logout", "mcp", "plugin", "remote-control", "completion", "update", "doctor", "sandbox", "debug", "queue",
    "archive", "unarchive", "delete", "migrate-rollouts", "migrate-nfs-db", "exec-server", "features", "help", "apply",
    "cloud", "app",
];

/// Whether a program with this file name could be Codex. A downloaded release has its platform in its name.
pub fn is_codex(program: &str) -> bool {
    let name = program.rsplit(['/', '\\']).next().unwrap_or(program);
    let name = name.strip_suffix(".exe").unwrap_or(name);
    name == "codex" || ["codex-x86_64", "codex-aarch64"].iter().any(|start| name.starts_with(start))
}

/// `arguments` begin with the program.
pub fn role(arguments: &[String]) -> Role {
    let has = |wanted: &[&str]| arguments.iter().any(|word| wanted.contains(&word.as_str()));
    let is_plain = |pair: &&[String]| !pair[1].starts_with('-') && !WITH_VALUE.contains(&pair[0].as_str());
    match arguments.windows(2).find(is_plain).map_or("", |pair| &pair[1]) {
        _ if !arguments.first().is_some_and(|program| is_codex(program)) => Role::Other,
        "app-server" if has(&["--managed-daemon", "unix://"]) => Role::SharedServer,
        "app-server" => Role::PrivateServer,
        "exec" | "e" | "review" | "mcp-server" => Role::Job,
        word if THREADLESS.contains(&word) || has(&["-h", "--help", "-V", "--version", "--cloud"]) => Role::Other,
        _ => Role::Terminal,
    }
}

/// The directory that the user chose to work in, which the process itself does not move to.
pub fn chosen_directory(arguments: &[String]) -> Option<&str> {
    let apart = arguments.windows(2).find(|pair| ["-C", "--cd"].contains(&pair[0].as_str()));
    let joined = || arguments.iter().find_map(|word| word.strip_prefix("--cd=").or(word.strip_prefix("-C")));
    apart.map(|pair| pair[1].as_str()).or_else(joined)
}
