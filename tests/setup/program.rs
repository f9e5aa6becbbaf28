//! Which path the hooks get, wherever andon was run from.

use super::{Machine, outcome};
use crate::home::ANDON;
use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

/// By another process, since a file that one of our threads has open for writing can't be run by the others.
fn place_andon(machine: &Machine, path: &str) -> PathBuf {
    let path = machine.vacant(path);
    assert!(Command::new("cp").arg(ANDON).arg(&path).status().unwrap().success());
    path
}

fn hooked_by(machine: &Machine, program: &Path) -> PathBuf {
    outcome(machine.program(program).args(["setup", "--no-service"])).unwrap();
    machine.hooked_program()
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "the hooks always run a copy there")]
fn an_installed_binary_is_used_where_it_is_and_never_removed() {
    let machine = Machine::new();
    let installed = place_andon(&machine, ".cargo/bin/andon");
    assert_eq!(hooked_by(&machine, &installed), installed);
    machine.uninstall();
    assert!(installed.exists());
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "the hooks always run a copy there")]
fn a_package_managers_link_is_preferred_to_its_versioned_folder() {
    let machine = Machine::new();
    let versioned = place_andon(&machine, "Cellar/andon/0.1.0/bin/andon");
    let link = machine.link("bin/andon", &versioned);
    assert_eq!(hooked_by(&machine, &versioned), link);
}

#[test]
fn a_binary_that_may_not_last_or_be_recognised_is_copied() {
    let machine = Machine::new();
    fs::create_dir_all(machine.path().join("src/target/release/deps")).unwrap();
    for place in ["src/target/release/andon", "Downloads/andon", "../andon", "tools/andon-x86_64"] {
        let program = place_andon(&machine, place);
        assert_eq!(hooked_by(&machine, &program), machine.paths.state_dir.join("bin/andon"), "{place}");
    }
}

#[test]
#[cfg_attr(target_os = "macos", ignore = "a binary that has been added to loses its signature")]
fn the_copy_is_upgraded_in_place_while_it_runs() {
    let machine = Machine::new();
    machine.setup();
    let (copy, settings) = (machine.hooked_program(), machine.settings());
    outcome(machine.program(&copy).arg("list")).unwrap();
    assert!(machine.daemon().is_some());

    let newer = place_andon(&machine, "Downloads/andon");
    outcome(machine.command("/bin/sh").args(["-c", r#"echo newer >>"$0""#]).arg(&newer)).unwrap();
    hooked_by(&machine, &newer);
    assert!(fs::read(copy).unwrap().ends_with(b"newer\n"));
    assert_eq!(machine.settings(), settings);
}
