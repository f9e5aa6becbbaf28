//! The text of our extension. Text in, text out.
//!
//! An extension's hooks run in untrusted folders too, where those in the user's settings don't.

use crate::{
    agents::gemini::HOOKS,
    host::setup::json::{Item, Json, Span, quote},
};
use anyhow::Result;

/// That of the extension and of each hook.
pub const NAME: &str = "andon";

pub const MANIFEST: &str = r#"{
  "name": "andon",
  "version": "1.0.0",
  "description": "Tells andon what this session is doing. `andon uninstall` removes it."
}
"#;

/// In milliseconds. The hook ends itself long before.
const TIMEOUT: u32 = 5000;

/// The client runs a hook through a shell and takes no `args`. It shows what a hook prints, and takes most failures for
/// a refusal, so a program that has been deleted must do neither.
const COMMAND: [&str; 2] = if cfg!(windows) {
    ["try { & '", "' hook --agent gemini *> $null } catch {}; exit 0"]
} else {
    ["'", "' hook --agent gemini >/dev/null 2>&1 || true"]
};

/// How that shell spells a single quote inside single quotes.
const QUOTE: &str = if cfg!(windows) { "''" } else { r"'\''" };

/// `hooks/hooks.json`, to which the user may have added entries of their own.
pub struct Hooks(Json);

impl Hooks {
    pub fn parse(text: &str) -> Result<Self> {
        let json = Json::parse(text)?;
        if let Some(hooks) = json.member(&json.root(), "hooks") {
            json.expect(&hooks.value, '{', "`hooks`")?;
            for (event, groups) in HOOKS.iter().filter_map(|event| Some((event, json.member(&hooks.value, event)?))) {
                json.expect(&groups.value, '[', &format!("`{event}`"))?;
            }
        }
        Ok(Self(json))
    }

    pub fn text(&self) -> &str {
        self.0.text()
    }

    pub fn install(&mut self, program: &str) {
        for event in HOOKS {
            let wanted = group(event, program);
            if matches!(&self.ours(event)[..], [only] if self.text()[only.value.clone()] == wanted) {
                continue;
            }
            self.remove(event);
            let hooks = self.0.object_in_root("hooks");
            match self.0.member(&hooks, event) {
                Some(groups) => self.0.append(&groups.value, &wanted),
                None => self.0.append(&hooks, &format!("{}: [{wanted}]", quote(event))),
            }
        }
    }

    pub fn uninstall(&mut self) {
        HOOKS.iter().for_each(|event| self.remove(event));
    }

    /// Whether it has no entry of anyone's.
    pub fn is_empty(&self) -> bool {
        let is_empty = |item: &Item| item.key.as_deref() == Some("hooks") && self.0.items(&item.value).is_empty();
        self.0.items(&self.0.root()).iter().all(is_empty)
    }

    /// The events for which it has no entry of ours.
    pub fn missing(&self) -> Vec<&'static str> {
        HOOKS.iter().copied().filter(|event| self.ours(event).is_empty()).collect()
    }

    /// The program that our entries run.
    pub fn program(&self) -> Option<String> {
        let group = HOOKS.iter().find_map(|event| self.ours(event).pop())?;
        let command: String = self.0.get(&self.hooks_of(&group.value).first()?.value, "command")?;
        Some(command.strip_prefix(COMMAND[0])?.strip_suffix(COMMAND[1])?.replace(QUOTE, "'"))
    }

    /// The event goes with its last entry.
    fn remove(&mut self, event: &str) {
        while let Some((group, groups)) = self.ours(event).pop().zip(self.groups(event)) {
            self.0.remove(if self.0.elements(&groups.value).len() == 1 { &groups } else { &group });
        }
    }

    fn groups(&self, event: &str) -> Option<Item> {
        self.0.member(&self.0.member(&self.0.root(), "hooks")?.value, event)
    }

    fn ours(&self, event: &str) -> Vec<Item> {
        let is_ours = |group: &Item| matches!(&self.hooks_of(&group.value)[..], [hook] if self.0.get::<String>(&hook.value, "name").is_some_and(|name| name == NAME));
        self.groups(event).iter().flat_map(|groups| self.0.elements(&groups.value)).filter(is_ours).collect()
    }

    fn hooks_of(&self, group: &Span) -> Vec<Item> {
        self.0.member(group, "hooks").map(|hooks| self.0.elements(&hooks.value)).unwrap_or_default()
    }
}

fn group(event: &str, program: &str) -> String {
    let command = quote(&[COMMAND[0], &program.replace('\'', QUOTE), COMMAND[1]].concat());
    // The automatic one comes before every request, and says nothing.
    let matcher = if event == "PreCompress" { r#""matcher": "manual", "# } else { "" };
    format!(
        r#"{{ {matcher}"hooks": [{{ "name": "{NAME}", "type": "command", "command": {command}, "timeout": {TIMEOUT} }}] }}"#
    )
}
