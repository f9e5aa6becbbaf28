//! `andon status` as a plugin of SwiftBar or xbar: a title, and a menu of the sessions and the limits.
//!
//! A line is a text, a `|`, and parameters. The two programs read it differently, so each has a format.

use super::{MOST_ROWS, session_row};
use crate::{
    base::format::percent,
    device::protocol::Severity,
    host::{
        clock,
        outputs::{click, table},
    },
    model::{usage::LimitView, view::View},
};
use jiff::tz::TimeZone;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bar {
    Swift,
    X,
}

const SEPARATOR: &str = "---\n";

impl Bar {
    /// `parts` are those of the status line. `failure` is why the daemon does not answer.
    pub fn menu(self, parts: &[(String, u8)], view: &View, failure: Option<String>) -> String {
        // A menu bar has little room, so the title is only the first part. With none, the item must still be there.
        let (title, colour) = parts.first().map_or(("○", table::DIM), |(text, colour)| (text, *colour));
        let mut menu = self.item(title, Some(colour), &[]) + SEPARATOR;
        for session in view.iter().take(MOST_ROWS) {
            let (mark, colour) = table::mark(session);
            let row = format!("{mark} {}", session_row(view, session));
            menu += &self.item(&row, session.needs_you.then_some(colour), &click::command(&session.key));
        }
        let more = view.sessions.len().checked_sub(MOST_ROWS).filter(|more| *more > 0);
        let none = view.sessions.is_empty().then(|| "No sessions".into());
        menu.extend(
            failure.or(none).or(more.map(|more| format!("{more} more"))).map(|note| self.item(&note, None, &[])),
        );

        for account in view.usage.with_limits() {
            menu += SEPARATOR;
            if view.usage.has_several() {
                menu += &self.item(&account.title(), None, &[]);
            }
            menu.extend(account.all_limits().into_iter().map(|limit| self.limit(limit)));
        }
        menu + SEPARATOR + &self.item("Open the dashboard", None, &click::andon(&["open"]))
    }

    fn limit(self, limit: &LimitView) -> String {
        let (now, zone) = (clock::now(), TimeZone::system());
        let used = format!("{} {}", limit.label, percent(limit.percent));
        let words = [Some(used), limit.age_words(now), limit.outlook_words(now, &zone), limit.reset_words(now, &zone)];
        let colour = (limit.severity != Severity::Normal).then(|| crate::host::outputs::bar::colour(limit.severity));
        self.item(&words.into_iter().flatten().collect::<Vec<_>>().join(" · "), colour, &[])
    }

    /// One line. `colour` is an ANSI code, and `command` a program and its arguments.
    fn item(self, text: &str, colour: Option<u8>, command: &[String]) -> String {
        // Neither program can escape a bar, and in both two leading dashes make a submenu.
        let text = text.trim_start_matches(['-', ' ']).replace('|', "¦");
        let mut line = match self {
            // SwiftBar reads backslash escapes, and in a stream starts a new menu wherever it finds three tildes.
            Self::Swift => format!("{} | symbolize=false", text.replace('\\', r"\\").replace("~~", r"~\~")),
            // xbar refuses the whole menu over one parameter that it does not know.
            Self::X => format!("{text} |"),
        };
        line += " emojize=false ansi=false";
        line.extend(colour.and_then(rgb).map(|colour| format!(" color={colour}")));
        // Nor can either escape anything in a value. Without such a variable, a command has a fair chance still.
        let words = command.iter().filter(|word| !word.contains(|c: char| c.is_control() || "\"\\".contains(c)));
        for (place, word) in words.enumerate() {
            line +=
                &if place == 0 { format!(" terminal=false bash={word}") } else { format!(" param{place}=\"{word}\"") };
        }
        line + "\n"
    }
}

/// For one of [`table::mark`]'s ANSI codes, a colour that can be read on a light bar and on a dark one.
fn rgb(colour: u8) -> Option<&'static str> {
    Some(match colour {
        31 => "#e5392f",
        32 => "#2a9d4b",
        33 => "#bf8300",
        34 => "#2f7ff0",
        35 => "#a862d9",
        36 => "#1b98ad",
        _ => return None,
    })
}
