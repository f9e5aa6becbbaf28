//! Whose state directory, namespace and session file something is.

use andon::{
    agents::claude::session_file::PidDomain,
    host::machine::{
        choice::{
            Candidate,
            DaemonThere::{self, *},
            choose,
        },
        claim::Machine,
    },
    model::process::Namespace,
};
use proptest::prelude::*;

/// From its id, host name, boot and namespace.
fn machine(words: &str) -> Machine {
    let [id, host, boot, namespace] = words.split(' ').map(String::from).collect::<Vec<_>>().try_into().unwrap();
    Machine { id, host, boot, namespace: namespace.parse().ok().map(Namespace), ..Machine::default() }
}

fn chosen(us: &str, directories: &[(&str, DaemonThere)], is_on_network: bool) -> Option<usize> {
    let candidate =
        |&(owner, daemon): &(&str, _)| Candidate { owner: (!owner.is_empty()).then(|| machine(owner)), daemon };
    choose(&machine(us), &directories.iter().map(candidate).collect::<Vec<_>>(), is_on_network)
}

#[test]
fn a_state_with_no_claim_is_ours_unless_another_machine_runs_it() {
    for (daemon, expected) in [(NoSign, Some(0)), (Reachable, Some(0)), (Elsewhere, None)] {
        assert_eq!(chosen("a desk 1 7", &[("", daemon)], true), expected);
    }
}

#[test]
fn a_machine_finds_its_state_after_a_restart_and_never_takes_anothers() {
    for daemon in [NoSign, Elsewhere] {
        for first in ["a desk 1 7", "b clone 1 7"] {
            assert_eq!(chosen("b lab 2 7", &[(first, daemon)], true), None);
            assert_eq!(chosen("b lab 3 7", &[(first, daemon), ("b lab 2 7", NoSign)], true), Some(1));
        }
    }
    assert_eq!(chosen("b lab 2 7", &[("b lab 1 7", Elsewhere)], true), None);
    assert_eq!(chosen("b lab 2 7", &[("b lab 1 7", NoSign), ("b lab 2 7", NoSign)], true), Some(1));
}

#[test]
fn a_new_host_name_or_a_container_gets_no_second_state() {
    assert_eq!(chosen("a cafe 1 7", &[("a desk 1 7", NoSign)], true), Some(0));
    assert_eq!(chosen("a cafe 2 7", &[("a desk 1 7", NoSign)], false), Some(0));
    for daemon in [NoSign, Reachable] {
        assert_eq!(chosen("c box 1 8", &[("a desk 1 7", daemon)], true), Some(0));
    }
}

#[test]
fn a_container_that_came_first_after_a_restart_joins_its_host() {
    assert_eq!(chosen("a desk 2 7", &[("a desk 1 7", NoSign), ("c box 2 8", Reachable)], false), Some(0));
    assert_eq!(chosen("c box 2 8", &[("a desk 2 7", Reachable), ("c box 2 8", Reachable)], false), Some(0));
}

#[test]
fn a_box_is_told_from_a_container_that_was_started_again() {
    let began =
        |words, init_start, command: &str| Machine { init_start, init_command: command.into(), ..machine(words) };
    let (outer, inner) = (began("a desk 1 7", 10, "init"), began("a desk 1 8", 20, "bwrap"));
    assert!(inner.is_boxed_in(&outer) && !outer.is_boxed_in(&inner) && !inner.is_boxed_in(&inner));
    assert!(!began("a desk 1 8", 20, "init").is_boxed_in(&outer));
    assert!(!began("a next 1 8", 20, "bash").is_boxed_in(&outer));
    assert!(!began("a desk 2 8", 20, "bwrap").is_boxed_in(&outer));
    let host = Machine { namespace: Some(Namespace::OUTERMOST), ..outer };
    assert!(began("a desk 1 8", 20, "init").is_boxed_in(&host));
}

#[test]
fn a_files_pid_domain_says_where_its_pid_is() {
    let boxed = |has_our_id| PidDomain::Boxed { namespace: Namespace(8), has_our_id };
    for (system, domain, expected) in [
        ("linux", "linux:a:pid:[7]", PidDomain::Ours),
        ("linux", "linux::pid:[7]", PidDomain::Ours),
        ("linux", "", PidDomain::Ours),
        ("linux", "linux:a:pid:[8]", boxed(true)),
        ("linux", "linux:b:pid:[8]", boxed(false)),
        ("linux", "linux:b:pid:[7]", PidDomain::Foreign),
        ("linux", "darwin", PidDomain::Foreign),
        ("macos", "linux:a:pid:[7]", PidDomain::Foreign),
        ("macos", "darwin", PidDomain::Ours),
        ("windows", "linux:a:pid:[7]", PidDomain::Foreign),
        ("windows", "win32:desk", PidDomain::Ours),
    ] {
        let text = format!(r#"{{"pidDomain":"{domain}"}}"#);
        assert_eq!(PidDomain::of(&text, system, "a", Some(Namespace(7))), expected, "{domain} on {system}");
    }
}

proptest! {
    #![proptest_config(crate::seeded::cases(256))]

    #[test]
    fn a_qualified_pid_keeps_its_first_namespace(pid in 0..1_u32 << 22, first: u64, second: u64) {
        let qualified = Namespace(first).qualify(pid);
        prop_assert_eq!(Namespace::split(pid), None);
        prop_assert_eq!(Namespace::split(Namespace(second).qualify(qualified)), Some((Namespace(first).mark(), pid)));
    }
}

#[test]
fn a_machine_with_a_directory_stays_there_when_anothers_daemon_comes_within_reach() {
    let [them, us] = ["a", "b"].map(|boot| Machine { boot: boot.into(), ..Machine::default() });
    let candidates = [them, us.clone()].map(|owner| Candidate { owner: Some(owner), daemon: Reachable });
    assert_eq!(choose(&us, &candidates, true), Some(1));
}
