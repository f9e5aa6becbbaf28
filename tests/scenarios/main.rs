//! Makes a test of each file in the folders beside this one, such as `rules::errors`. A new file needs no build.

#[path = "../scenarios.rs"]
mod scenarios;

use andon::{
    agents,
    model::{hiding::Hider, settings::Settings},
};
use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for folder in ["recorded", "rules"] {
        for (name, text) in scenarios::files(folder) {
            trials.push(Trial::test(format!("{folder}::{}", name.trim_end_matches(".txt")), move || {
                let mut mistakes = scenarios::mistakes(&text);
                // Hiding text must change no state.
                let hiding =
                    Settings { hider: Some(Hider { salt: 7, dialects: agents::DIALECTS }), ..agents::settings() };
                let hidden = scenarios::mistakes_under(hiding, &text);
                mistakes.extend(hidden.iter().map(|mistake| format!("with hide_text, {mistake}")));
                if mistakes.is_empty() { Ok(()) } else { Err(mistakes.join("\n").into()) }
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
