//! All that knows one agent, a folder for each. Other code takes the list, and names none of them.

pub mod claude;
pub mod claude_desktop;

#[cfg(feature = "host")]
use crate::host::config::Config;
#[cfg(feature = "host")]
use crate::host::config::Schema;
#[cfg(feature = "host")]
use crate::host::config::Section;
#[cfg(feature = "host")]
use crate::host::paths::Paths;
#[cfg(feature = "host")]
use crate::host::terminals;
use crate::model::{dialect::Dialects, settings::Settings};

/// The first is the default agent.
#[cfg(feature = "host")]
pub const ALL: &[&dyn crate::host::agent::Agent] = &[&claude::host::Claude];

pub const DIALECTS: Dialects = Dialects(&[&claude::DIALECT]);

/// The default settings, with every agent's dialect.
pub fn settings() -> Settings {
    Settings { dialects: DIALECTS, ..Settings::default() }
}

/// The paths that this environment names, with every agent's directory. See [`Paths::from_env`].
#[cfg(feature = "host")]
pub fn paths() -> std::io::Result<Paths> {
    let of_terminals = terminals::ALL.iter().flat_map(|terminal| terminal.variables().kept);
    let kept_variables = ALL.iter().flat_map(|agent| agent.kept_variables()).chain(of_terminals);
    let paths = Paths::from_env(ALL.iter().filter_map(|agent| agent.home()))?;
    Ok(Paths { kept_variables: kept_variables.copied().collect(), ..paths })
}

/// What all the agents add to `config.toml`.
#[cfg(feature = "host")]
pub fn schema() -> Schema {
    let sections = ALL.iter().filter_map(|agent| agent.config_section());
    Schema { dialects: DIALECTS, sections: sections.chain([Section::of::<claude_desktop::config::Keys>()]).collect() }
}

/// The config, with every agent's keys.
#[cfg(feature = "host")]
pub fn config(paths: &Paths) -> Config {
    Config::load(paths, &schema())
}
