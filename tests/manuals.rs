//! Shell completions and the man page.

use crate::home::Home;

#[test]
fn completions_know_the_commands_and_their_flags() {
    let home = Home::new();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = home.ok(&["completions", shell]);
        assert!(script.contains("uninstall") && script.contains("no-service"), "{shell}");
    }
}

#[test]
fn the_man_page_has_every_command_in_the_help() {
    let home = Home::new();
    let (help, page) = (home.ok(&["--help"]), home.ok(&["man"]));
    let (groups, _) = help.split_once("Options:").unwrap();
    let headings: Vec<_> = groups.lines().filter(|line| line.ends_with(':')).collect();
    assert_eq!(headings, ["Every day:", "Setting up:", "Scripts and troubleshooting:", "Plumbing:"]);
    let listed: Vec<_> = groups.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    let in_page = page.lines().filter_map(|line| line.strip_prefix(".SS \"andon ")).filter(|name| !name.contains(' '));
    assert_eq!((listed[0], listed.len()), ("watch", in_page.count()));
    for command in listed {
        assert!(page.contains(&format!(".SS \"andon {command}\"\n")), "{command}");
    }
    assert!(page.contains(r"\-\-no\-service") && !page.contains(r"on\-demand"), "{page}");
}
