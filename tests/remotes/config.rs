//! `[[remotes]]` entries, the command lines made of them, and `andon remote` as an editor.

use crate::home::Home;
use andon::host::{
    config::{Config, Route, remote_edit},
    sources::remotes::{
        Failure,
        command::{Sharing, words},
    },
};
use std::path::Path;

const FILE: &str = "config.toml";

#[test]
fn a_bad_entry_is_reported_and_disables_only_itself() {
    for (entry, reason, line) in [
        ("name = 'b'", "exactly one of `ssh` and `command`", 4),
        ("name = 'b'\nssh = 'b'\ncommand = ['b']", "exactly one of", 4),
        ("ssh = 'b'", "missing key `name`", 4),
        ("name = 'a'\nssh = 'b'", "already one called `a`", 4),
        ("name = 'b:c'\nssh = 'b'", "no colon", 5),
        ("name = 'b'\nssh = '-oProxyCommand=true'", "must be one host", 6),
        ("name = 'b'\nssh = 'b -p 2'", "must be one host", 6),
        ("name = 'b'\ncommand = []", "`command` is empty", 6),
        ("name = 'b'\ncommand = 'wsl.exe andon stream'", "a list of words", 6),
        ("name = 'b'\nhost = 'b'", "unknown key `host`", 6),
    ] {
        let text = format!("[[remotes]]\nname = 'a'\nssh = 'a'\n[[remotes]]\n{entry}\n");
        let config = Config::parse(&text, Path::new(FILE), &andon::agents::AGENTS.schema()).unwrap();
        let [problem] = &config.problems[..] else { panic!("{entry}: {:?}", config.problems) };
        assert!(problem.starts_with(&format!("config.toml, line {line}: this remote is disabled")), "{problem}");
        assert!(problem.contains(reason) && config.remotes.len() == 1, "{problem}");
    }
}

#[test]
fn a_command_is_completed_with_as_much_of_andon_stream_as_it_lacks() {
    for (written, added) in [
        (&["docker", "exec", "-i", "dev"][..], "andon stream"),
        (&["docker", "exec", "-i", "dev", "andon"], "stream"),
        (&["docker", "exec", "-i", "dev", "andon", "stream"], ""),
        (&["docker", "exec", "-i", "stream", "/opt/my tools/andon.exe"], "stream"),
        (&["wsl.exe", "--", "sh", "-lc", "exec andon stream"], ""),
        (&["/opt/andon", "stream", "--heartbeat", "1s"], ""),
        (&["./reach-the-lab", "stream"], ""),
    ] {
        let route = Route::Command(written.iter().map(|word| word.to_string()).collect());
        let words = words(&route, Sharing::Allowed);
        assert_eq!((&words[..written.len()], words[written.len()..].join(" ").as_str()), (written, added));
    }
}

#[test]
fn a_missing_andon_is_recognised_in_each_shells_words() {
    for said in [
        "sh: 1: exec: andon: not found",
        "bash: line 1: andon: command not found",
        "zsh:1: command not found: andon",
        "fish: Unknown command: andon",
        "env: ‘andon’: No such file or directory",
        "OCI runtime exec failed: exec: \"andon\": executable file not found in $PATH: unknown",
        "'andon' is not recognized as an internal or external command,\noperable program or batch file.",
    ] {
        assert_eq!(Failure::of_exit(None, said), Failure::Missing, "{said}");
    }
    let unwritable = "Error: can't create /state: Permission denied (os error 13)";
    assert_eq!(Failure::of_exit(None, unwritable).to_string(), unwritable);
    let other = Failure::of_exit(None, "motd\nError: No such container: andon\u{1b}[0m\n\n");
    assert_eq!(other.to_string(), "Error: No such container: andon [0m");
}

#[test]
fn add_and_remove_keep_every_other_byte() {
    let config = "\u{feff}# Mine.\nnotify   = true # really\n\n[[hooks]]\non_event = 'Stop'\ncommand = '''\ntrue'''\n";
    for config in [String::new(), config.into(), config.replace('\n', "\r\n")] {
        let home = Home::new();
        home.configure(&config);
        home.ok(&["remote", "add", "dev box", "--no-check", "--", "no-such-program", "a \"b\" \\c"]);
        let added = home.read(home.paths.config_file());
        assert!(added.starts_with(&config));
        assert_eq!(added.matches('\n').count() == added.matches("\r\n").count(), config.contains('\r'));
        let route = Route::Command(vec!["no-such-program".into(), "a \"b\" \\c".into()]);
        assert_eq!(andon::agents::AGENTS.config(&home.paths).remotes[0].route, route);
        assert!(home.fails(&["remote", "add", "dev box", "--", "true"]).contains("already a remote called"));
        assert!(home.fails(&["remote", "remove", "other"]).contains("there are: dev box"));
        home.ok(&["remote", "remove", "dev box"]);
        assert_eq!(home.read(home.paths.config_file()), config);
        assert!(home.ok(&["remote", "list"]).starts_with("No other machines"));
    }
}

#[test]
fn remove_takes_one_entry_from_between_others() {
    let (above, below) = ("[[remotes]]\nname = 'a'\nssh = 'a'\n", "\n# About c.\n[[remotes]]\nname = 'c'\nssh = 'c'");
    let entry = "\n  [[ remotes ]] # b\ncommand = [\n  'x', # first\n  'y',\n] # done\n\nname = 'b'\nbroken = 1\n";
    let edited =
        remote_edit::without(&[above, entry, below].concat(), Path::new(FILE), &andon::agents::AGENTS.schema(), "b")
            .unwrap();
    assert_eq!(edited, [above, below].concat());
}

#[test]
fn remove_keeps_the_comments_above_an_entry() {
    let (above, entry) = ("notify = true\n\n# Machines.\n", "[[remotes]]\nname = 'a'\nssh = 'a'\n");
    for below in ["", "\n# The end.\n", "\n# Mine.\n[prices.opus]\ninput = 4\n"] {
        let edited = remote_edit::without(
            &[above, entry, below].concat(),
            Path::new(FILE),
            &andon::agents::AGENTS.schema(),
            "a",
        );
        assert_eq!(edited.unwrap(), [above, below].concat());
    }
}

#[test]
fn a_config_that_cannot_be_edited_safely_is_left_alone() {
    for (config, reason) in
        [("remotes = [{ name = 'a', command = ['true'] }]\n", "by hand"), ("notify = yes\n", "line 1")]
    {
        let home = Home::new();
        home.configure(config);
        for arguments in [&["remote", "add", "b", "--no-check", "--", "true"][..], &["remote", "remove", "a"]] {
            let message = home.fails(arguments);
            assert!(message.contains(reason) && message.contains("left untouched"), "{message}");
        }
        assert_eq!(home.read(home.paths.config_file()), config);
    }
}
