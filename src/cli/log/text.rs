//! The log for people: the sessions, the projects, what to allow and what to resume.

use crate::{
    agents::AGENTS,
    base::{format, time::Millis},
    host::outputs::{
        resume,
        table::{fit, fitted},
    },
    model::turns::{Lane, Mishap, Outcome, Summary, Totals},
};
use jiff::{Timestamp, ZonedDateTime, tz::TimeZone};
use std::{cmp::Reverse, time::Duration};

/// For a pipe, which may end in a pager or a message.
const USUAL_WIDTH: usize = 80;

/// A month's failures and ended sessions would bury all else.
const MOST_LISTED: usize = 10;

pub struct Page {
    /// `None` for today.
    pub since: Option<Millis>,
    pub now: Millis,
    pub zone: TimeZone,
    pub width: Option<usize>,
}

impl Page {
    pub fn render(&self, summary: &Summary) -> String {
        let since = self.since.map(|since| self.zoned(since).strftime("%a %-d %b %Y %H:%M").to_string());
        if summary.lanes.is_empty() {
            return since.map_or("No turns today.\n".into(), |since| format!("No turns since {since}.\n"));
        }
        let heading = since.map_or("Today".into(), |since| format!("Since {since}"));
        let parts = [
            format!("{heading}: {}\n", summary.totals.words()),
            self.sessions(summary),
            self.earlier_mishaps(summary),
            self.projects(summary),
            self.tools(summary),
            self.resumable(summary),
        ];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn sessions(&self, summary: &Summary) -> String {
        const SESSION: usize = 0;
        const AGENT: usize = 1;
        const TITLE: usize = 2;
        const TURNS: usize = 3;
        let sessions = || summary.lanes.iter().filter_map(|lane| lane.session);
        let has_several_agents = sessions().zip(sessions().skip(1)).any(|(one, next)| one.who.agent != next.who.agent);
        let rows = summary.lanes.iter().map(|lane| {
            let who = lane.session.map(|session| &session.who);
            let [turns, worked, waited] = figures(lane.totals);
            [
                who.map_or("jobs".into(), |who| who.on_host(&who.label).to_string()),
                who.filter(|_| has_several_agents).map(|who| who.agent.to_string()).unwrap_or_default(),
                who.and_then(|who| who.title.as_deref()).unwrap_or_default().into(),
                turns,
                worked,
                waited,
                self.latest(lane),
            ]
        });
        let header = ["SESSION", "AGENT", "TITLE", "TURNS", "WORKED", "WAITED", "LAST TURN"];
        let steps = [(TITLE, 32), (SESSION, 24), (TURNS, 0), (TITLE, 16), (SESSION, 16), (AGENT, 0), (TITLE, 0)];
        fitted(header, rows, self.width(), &steps)
    }

    /// The turns that failed or died, but for those that a session's own row shows. The latest come first.
    fn earlier_mishaps(&self, summary: &Summary) -> String {
        let mishaps = summary.lanes.iter().flat_map(|lane| {
            let shown = lane.session.and(lane.turns.last()).and_then(|turn| turn.end);
            lane.mishaps.iter().filter(move |mishap| Some((mishap.at, mishap.outcome)) != shown)
        });
        let mut mishaps: Vec<_> = mishaps.collect();
        mishaps.sort_by_key(|mishap| Reverse(mishap.at));
        let rows = mishaps.iter().take(MOST_LISTED).map(|Mishap { who, at, outcome }| {
            let name = format!("{}{}", who.on_host(&who.label), if who.job { " (job)" } else { "" });
            [name, format!("{} {}", outcome.name(), self.moment(*at))]
        });
        with_rest(fitted(["SESSION", "EARLIER TURN"], rows, self.width(), &[(0, 16)]), mishaps.len())
    }

    /// Such as `failed 14:05`, or `working`.
    fn latest(&self, lane: &Lane) -> String {
        match lane.turns.last().and_then(|turn| turn.end) {
            Some((at, _)) => format!("{} {}", lane.word(), self.moment(at)),
            None => lane.word().into(),
        }
    }

    fn projects(&self, summary: &Summary) -> String {
        let rows = summary.projects.iter().map(|(name, totals)| {
            let [turns, worked, waited] = figures(*totals);
            let paused = if summary.totals.paused.as_secs() == 0 { String::new() } else { length(totals.paused) };
            [name.to_string(), turns, worked, waited, paused]
        });
        fitted(["PROJECT", "TURNS", "WORKED", "WAITED", "PAUSED"], rows, self.width(), &[(0, 8)])
    }

    fn tools(&self, summary: &Summary) -> String {
        if summary.tools.is_empty() {
            return String::new();
        }
        let rows = summary.tools.iter().map(|it| [it.tool.to_string(), it.dialogs.to_string(), length(it.waited)]);
        fitted(["PERMISSION FOR", "ASKED", "WAITED"], rows, self.width(), &[(0, 14)])
    }

    /// What died comes first, and then the latest. A command is never cut, so that it can be pasted.
    fn resumable(&self, summary: &Summary) -> String {
        let sessions = summary.lanes.iter().filter_map(|lane| {
            let (session, (at, outcome)) = (lane.session?, lane.turns.last()?.end?);
            Some(((outcome == Outcome::Died, at), lane, &session.who, resume::command(session, AGENTS)?))
        });
        let mut sessions: Vec<_> = sessions.collect();
        sessions.sort_by_key(|(rank, ..)| Reverse(*rank));
        let lines = sessions.iter().take(MOST_LISTED).map(|(_, lane, who, command)| {
            let place = who.host.as_ref().map(|host| format!(" on {host}")).unwrap_or_default();
            let title = who.title.as_ref().map(|title| format!(": {title}")).unwrap_or_default();
            let heading = format!("{}{place}, {}{title}", who.label, self.latest(lane));
            format!("{}\n  {command}\n", fit(&heading, self.width()))
        });
        with_rest(format!("TO RESUME\n{}", lines.collect::<String>()), sessions.len())
    }

    /// `14:05` today, and otherwise `20 Nov 14:05`.
    fn moment(&self, at: Millis) -> String {
        let at = self.zoned(at);
        at.strftime(if at.date() == self.zoned(self.now).date() { "%H:%M" } else { "%-d %b %H:%M" }).to_string()
    }

    fn zoned(&self, at: Millis) -> ZonedDateTime {
        Timestamp::from_millisecond(at.0).unwrap_or_default().to_zoned_datetime(self.zone.clone())
    }

    fn width(&self) -> usize {
        self.width.unwrap_or(USUAL_WIDTH)
    }
}

/// A `list` of the first of so many things, or nothing if there are none.
fn with_rest(list: String, count: usize) -> String {
    match count.saturating_sub(MOST_LISTED) {
        _ if count == 0 => String::new(),
        0 => list,
        more => format!("{list}and {more} more, which the dashboard's log shows\n"),
    }
}

fn figures(totals: Totals) -> [String; 3] {
    [totals.turns.to_string(), length(totals.worked), length(totals.waited)]
}

fn length(span: Duration) -> String {
    if span.as_secs() == 0 { "-".into() } else { format::total(span.as_secs()) }
}
