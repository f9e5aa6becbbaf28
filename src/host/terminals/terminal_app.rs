//! macOS's own Terminal, through AppleScript.

use super::{Found, Occupant, Shown, Terminal, apple_script::Scripts};

const SCRIPTS: Scripts = Scripts {
    bundle: "com.apple.Terminal",
    // Its settings are a window too, which has no tabs.
    select: "\
        repeat with w in windows
            try
                repeat with t in tabs of w
                    if tty of t is device then
                        set selected of t to true
                        set miniaturized of w to false
                        set frontmost of w to true
                        activate
                        return true
                    end if
                end repeat
            end try
        end repeat",
    is_selected: "return frontmost and tty of selected tab of front window is device",
};

pub struct TerminalApp;

impl Terminal for TerminalApp {
    fn title(&self) -> &'static str {
        "Terminal.app"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["terminal"]
    }

    fn ids(&self) -> &'static [&'static str] {
        &["TERM_PROGRAM", "TERM_SESSION_ID"]
    }

    fn claims(&self, occupant: &Occupant) -> bool {
        occupant.get("TERM_PROGRAM") == Some("Apple_Terminal")
    }

    fn look(&self, occupant: &Occupant) -> anyhow::Result<Found> {
        Ok(SCRIPTS.look(occupant))
    }

    fn select(&self, occupant: &Occupant) -> anyhow::Result<Shown> {
        SCRIPTS.select(occupant)
    }
}
