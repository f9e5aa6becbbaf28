//! iTerm2, through AppleScript.

use super::{Found, Occupant, Shown, Terminal, apple_script::Scripts};

const SCRIPTS: Scripts = Scripts {
    bundle: "com.googlecode.iterm2",
    select: "\
        repeat with w in windows
            repeat with t in tabs of w
                repeat with s in sessions of t
                    if tty of s is device then
                        select s
                        select t
                        select w
                        activate
                        return true
                    end if
                end repeat
            end repeat
        end repeat",
    is_selected: "return frontmost and tty of current session of current window is device",
};

pub struct ITerm;

impl Terminal for ITerm {
    fn title(&self) -> &'static str {
        "iTerm2"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["iterm2", "itermserver"]
    }

    fn ids(&self) -> &'static [&'static str] {
        &["TERM_PROGRAM", "ITERM_SESSION_ID"]
    }

    fn claims(&self, occupant: &Occupant) -> bool {
        occupant.get("TERM_PROGRAM") == Some("iTerm.app")
    }

    fn look(&self, occupant: &Occupant) -> anyhow::Result<Found> {
        Ok(SCRIPTS.look(occupant))
    }

    fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown> {
        SCRIPTS.select(occupant)
    }
}
