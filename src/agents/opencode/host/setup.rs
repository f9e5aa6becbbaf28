//! OpenCode needs no set-up, so `setup` only says so, and `doctor` checks that its files can be understood.

use super::{
    database::{self, Database, Unreadable},
    log_file::{self, LogFile},
};
use crate::{
    agents::opencode::DIALECT,
    host::{
        agent_setup::{Finding, Findings, Leftovers, Plan, Setup, Steps, Wanted, fault, note, ok},
        clock,
        paths::Paths,
    },
    model::view::View,
};
use anyhow::Result;
use std::path::Path;

const UPDATE: &str = "Update andon. If that doesn't help, please report it with the output of `opencode --version`.";

pub struct NothingToSetUp;

impl Setup for NothingToSetUp {
    fn is_needed(&self) -> bool {
        false
    }

    fn plan(&self, _paths: &Paths, _wanted: &Wanted) -> Result<Plan> {
        let change = |_, report: &mut Steps| {
            report.push("OpenCode needs no set-up: andon reads its database and log.".into());
            Ok(())
        };
        Ok(Plan { change: Box::new(change), warnings: Vec::new() })
    }

    fn uninstall(&self, _paths: &Paths, _report: &mut Steps) -> Result<Leftovers> {
        Ok(Leftovers { needs_program: None, warning: None })
    }

    fn examine(&self, paths: &Paths, _view: &View, _has_remotes: bool) -> Findings {
        let Some(home) = paths.agent_dir(DIALECT.name) else { return Findings::new() };
        let mut findings: Vec<_> = database::all_with_named(home).iter().map(|path| check_database(path)).collect();
        if findings.is_empty() {
            findings
                .push(ok(format!("no database in {} yet; it will be found when OpenCode first runs", home.display())));
        }
        findings.extend(check_log(&log_file::folder(home).join(log_file::NAME)));
        findings.into_iter().map(|finding| (DIALECT.name, finding)).collect()
    }
}

fn check_database(path: &Path) -> Finding {
    let Err(unreadable) = Database::open_briefly(path).and_then(|database| database.check(clock::now())) else {
        return ok(path.display().to_string());
    };
    let fact = format!("{} {unreadable}", path.display());
    match unreadable {
        Unreadable::Missing => ok(format!("{} is still empty", path.display())),
        Unreadable::Locked => note(fact, "andon keeps trying. If it stays so, close whatever else has it open."),
        Unreadable::Changed(_) => fault(fact, UPDATE),
        Unreadable::Broken(_) => fault(fact, "See whether OpenCode itself can still open it."),
    }
}

fn check_log(path: &Path) -> Option<Finding> {
    let mut log = LogFile::default();
    path.metadata().ok().filter(|file| file.len() > 0)?;
    let loss = "so requests for permission can't be seen";
    match log.read(path, |_| false) {
        Err(error) => {
            Some(fault(format!("{} can't be read ({error}), {loss}", path.display()), "Check its permissions."))
        }
        Ok(false) => Some(fault(
            format!("{} has a format that this version of andon doesn't know, {loss}", path.display()),
            UPDATE,
        )),
        Ok(true) => None,
    }
}
