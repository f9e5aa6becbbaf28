//! The text of a service for each system. All three are built everywhere, so that any system can check them.

use crate::{base::markup, host::os::dirs};
use std::{
    env,
    path::{Path, PathBuf},
};

/// What a link's command needs to reach the same containers as the shell.
const LINK_VARIABLES: [&str; 3] = ["DOCKER_HOST", "DOCKER_CONTEXT", "KUBECONFIG"];

/// What a service runs, and with which variables.
pub struct Definition {
    pub program: String,
    pub variables: Vec<(&'static str, String)>,
}

impl Definition {
    /// With the variables that give the service the same programs and files as this shell.
    pub fn of(program: &Path, agent_dirs: Vec<(&'static str, PathBuf)>) -> anyhow::Result<Self> {
        let xdg = |name| (name, env::var_os(name).map(PathBuf::from).filter(|dir| dir.is_absolute()));
        let paths = [
            // A service's own PATH is too bare to find tmux, ssh or what the user's commands call.
            ("PATH", Some(env::join_paths(dirs::search_path())?.into())),
            ("ANDON_HOME", dirs::named_dir("ANDON_HOME")?),
        ];
        let agent_dirs = agent_dirs.into_iter().map(|(name, dir)| (name, Some(dir)));
        let paths = paths.into_iter().chain(agent_dirs).chain(["XDG_CONFIG_HOME", "XDG_STATE_HOME"].map(xdg));
        let variables = paths.filter_map(|(name, path)| Some((name, path?.display().to_string())));
        let of_links = LINK_VARIABLES.into_iter().filter_map(|name| Some((name, env::var(name).ok()?)));
        Ok(Self { program: program.display().to_string(), variables: variables.chain(of_links).collect() })
    }

    pub fn systemd_unit(&self) -> String {
        let environment: String = (self.variables.iter())
            .map(|(name, value)| format!("Environment={}\n", unit_string(&format!("{name}={value}"))))
            .collect();
        // systemd refuses a program with a quote or a backslash in its path, but takes one as an argument.
        let command = if self.program.contains(['"', '\'', '\\', '$']) {
            format!(r#"/bin/sh -c 'exec "$$0" "$$@"' {}"#, unit_string(&self.program.replace('$', "$$")))
        } else {
            unit_string(&self.program)
        };
        fill(include_str!("../../../../assets/service/andon.service"), [&command, &environment])
    }

    /// launchd discards what a program says when it can't start, unless it is given a `log`.
    pub fn launch_agent(&self, log: &str) -> String {
        let environment: String = (self.variables.iter())
            .map(|(name, value)| format!("    <key>{name}</key>\n    <string>{}</string>\n", markup::escape(value)))
            .collect();
        let (program, log) = (markup::escape(&self.program), markup::escape(log));
        fill(include_str!("../../../../assets/service/andon.plist"), [&program, &environment, &log])
    }

    /// In UTF-16, as `schtasks` wants it. A task can't set variables, and gets those of the user's account.
    pub fn logon_task(&self, user: &str) -> Vec<u8> {
        let (user, program) = (markup::escape(user), markup::escape(&self.program));
        let xml = fill(include_str!("../../../../assets/service/andon-task.xml"), [&user, &user, &program]);
        // The template is stored as UTF-8 and says so.
        format!("\u{feff}{}", xml.replacen("UTF-8", "UTF-16", 1)).encode_utf16().flat_map(u16::to_le_bytes).collect()
    }
}

/// Puts the values, in order, where the template has `{}`.
fn fill<const N: usize>(template: &str, values: [&str; N]) -> String {
    template.split("{}").zip(values.into_iter().chain([""])).flat_map(<[&str; 2]>::from).collect()
}

fn unit_string(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('%', "%%").replace('\n', r"\n"))
}
