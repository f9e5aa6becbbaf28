//! The doctor's checks of Gemini CLI: whether its hooks reach andon, and whether each running client is understood.

use super::{Gemini, dir, extension::NAME, process, setup::Extension};
use crate::{
    agents::gemini::DIALECT,
    host::{
        agent::Agent,
        agent_setup::{Finding, Findings, RUN_SETUP, fault, note, ok},
        clock,
        paths::Paths,
        setup::doctor::check_location,
        text_file,
    },
    model::{json::Object, view::View},
};
use std::{path::Path, time::Duration};

const LARGEST_SETTINGS: u64 = 16 << 20;

/// A client has its chat file by then, unless it has stopped to ask something.
const LONGEST_START: Duration = Duration::from_secs(30);

pub fn examine(paths: &Paths, view: &View) -> Findings {
    let clients = process::clients(&[dir(paths).into()]);
    let mut findings = vec![check_extension(dir(paths), !clients.is_empty() || Gemini.program(paths).is_some())];
    let is_listed = |pid| view.sessions.iter().any(|session| session.host.is_none() && session.pid == Some(pid));
    let unlisted = clients.iter().filter(|client| {
        !client.is_job && clock::now().since(client.started_at) > LONGEST_START && !is_listed(client.process.pid)
    });
    findings.extend(unlisted.map(|client| {
        note(
            format!("the client in {} has no session that andon can read", client.directory.display()),
            "If it is past its first questions, its files have changed shape or it is too old. Update it and andon.",
        )
    }));
    findings.into_iter().map(|finding| (DIALECT.name, finding)).collect()
}

/// Other programs keep files in the same directory, so no extension is a fault only where the client `is_used`.
fn check_extension(account: &Path, is_used: bool) -> Finding {
    let extension = match Extension::read(account) {
        Ok(extension) => extension,
        Err(error) => return fault(format!("{error:#}"), "Mend or delete the file, then run `andon setup`."),
    };
    let (folder, missing) = (extension.folder.display(), extension.hooks.missing());
    if !extension.has_our_hooks() || extension.manifest.content().is_none() {
        let finding = if is_used { fault } else { note };
        finding(format!("no extension in {folder}, so Gemini CLI's dialogs can be seen only by its title"), RUN_SETUP)
    } else if let Some(broken) = extension.hooks.program().as_ref().and_then(check_location) {
        broken
    } else if !missing.is_empty() {
        fault(format!("no hooks for {}", missing.join(", ")), RUN_SETUP)
    } else if let Some(obstacle) = obstacle(account) {
        fault(obstacle, "")
    } else {
        ok(format!("hooks in {folder}"))
    }
}

/// What keeps the extension's hooks from running, and how to mend it.
pub fn obstacle(account: &Path) -> Option<String> {
    let read = |path: &Path| text_file::read(path, LARGEST_SETTINGS).unwrap_or_default();
    let (file, switches) = (account.join("settings.json"), read(&account.join("extensions/extension-enablement.json")));
    let (text, file) = (read(&file), file.display());
    let settings = Object::parse(&text).unwrap_or_default();
    let list = |object: Object, key: &str| object.value::<Vec<String>>(key).unwrap_or_default();
    // The last rule wins, and one that begins with `!` disables.
    let rules = list(Object::parse(&switches).unwrap_or_default().object(NAME), "overrides");
    if settings.object("hooksConfig").value("enabled") == Some(false) {
        Some(format!("Gemini CLI's hooks are switched off. Remove `hooksConfig.enabled` from {file}."))
    } else if list(settings.object("hooksConfig"), "disabled").iter().any(|name| name == NAME) {
        Some(format!("andon's hooks are switched off in Gemini CLI. Take it out of `hooksConfig.disabled` in {file}."))
    } else if !list(settings.object("security"), "allowedExtensions").is_empty() {
        Some(format!("Gemini CLI loads no extension of andon's while {file} has `security.allowedExtensions`."))
    } else {
        let rule = rules.last()?.strip_prefix('!')?;
        Some(format!("andon's extension is disabled in {rule}. Run `gemini extensions enable andon`."))
    }
}
