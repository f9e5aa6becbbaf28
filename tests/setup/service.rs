//! The service's life, against a stand-in for `systemctl`.

use super::{Machine, assert_says, outcome};
use crate::home::ANDON;

const UNIT: &str = ".config/systemd/user/andon.service";

fn machine_with_systemd() -> Machine {
    let machine = Machine::new();
    machine.stand_in("systemctl");
    // A unit writes a dollar sign twice.
    let start = format!(r#"eval "$(/bin/sed -n 's/[$][$]/$/g; s/^ExecStart=//p' ~/{UNIT})" >/dev/null 2>&1 &"#);
    machine.write("systemctl.does", format!("[ \"$2\" != restart ] || {{ {start} }}"));
    machine
}

#[test]
fn the_service_is_installed_once_and_removed() {
    let machine = machine_with_systemd();
    assert_says(&machine.run(&["setup"]).unwrap(), "Installed and started");
    assert_says(&machine.read(UNIT), &format!("\"{}\" daemon\n", machine.hooked_program().display()));
    assert_says(&machine.run(&["setup"]).unwrap(), "Nothing changed");
    assert_says(&machine.uninstall(), "Removed the systemd user unit");

    let unit = machine.path().join(UNIT);
    let enable = format!("enable {}", unit.display());
    let calls = ["show-environment", &enable, "daemon-reload", "restart andon.service", "disable --now andon.service"];
    assert_eq!(machine.read("systemctl.calls"), calls.map(|call| format!("--user {call}\n")).concat());
    assert!(!unit.exists());
}

#[test]
fn no_service_and_dry_run_install_none() {
    let machine = machine_with_systemd();
    assert_says(&machine.run(&["setup", "--dry-run"]).unwrap(), "Would install");
    machine.setup();
    machine.uninstall();
    assert_eq!(machine.read("systemctl.calls"), "--user show-environment\n");
    assert!(!machine.path().join(UNIT).exists());
}

#[test]
fn without_a_working_service_manager_the_hooks_are_still_installed() {
    for refused in [None, Some("show-environment"), Some("restart")] {
        let machine = refused.map_or_else(Machine::new, |_| machine_with_systemd());
        machine.write("systemctl.refuses", refused.unwrap_or_default());
        assert_says(&machine.run(&["setup"]).unwrap(), "will start on demand");
        assert!(machine.hooked_program().exists() && !machine.path().join(UNIT).exists());
    }
}

#[test]
fn a_second_account_does_not_take_the_service_over() {
    let machine = machine_with_systemd();
    machine.run_for_work(&["setup"]);
    assert_says(&machine.read(UNIT), "/work\"");
    outcome(machine.program(ANDON).arg("setup").env_remove("CLAUDE_CONFIG_DIR")).unwrap();
    assert_says(&machine.run_for_work(&["setup"]), "Nothing changed");
    assert!(!machine.read(UNIT).contains("CLAUDE_CONFIG_DIR"));
}

#[test]
fn setup_and_doctor_notice_a_service_that_is_not_running() {
    let machine = machine_with_systemd();
    machine.write("systemctl.does", "");
    let report = machine.run(&["setup"]).unwrap();
    assert!(report.contains("its daemon has not answered") && !report.contains("started"), "{report}");
    assert_says(&machine.run(&["doctor"]).unwrap(), "andon.service is not running");
    let _daemon = machine.start_daemon(&[]);
    assert_says(&machine.run(&["doctor"]).unwrap(), "andon.service\n");
}

#[test]
fn the_first_releases_unit_is_renewed_by_setup_and_removed_by_uninstall() {
    let earlier =
        "[Unit]\nDescription=andon, the Claude Code session monitor\n\n[Service]\nExecStart=\"/old/andon\" daemon\n";
    let machine = machine_with_systemd();
    machine.write(UNIT, earlier);
    assert_says(&machine.run(&["setup"]).unwrap(), "Installed and started");
    assert!(!machine.read(UNIT).contains("/old/andon"));
    machine.write(UNIT, earlier);
    machine.uninstall();
    assert!(!machine.path().join(UNIT).exists());
}
