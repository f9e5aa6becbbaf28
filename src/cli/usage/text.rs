//! `andon usage` for a person. Every mark reads without colour too, on a light or a dark terminal.

use super::{
    chart,
    survey::{Project, Report, Summary},
};
use crate::{
    base::{format, text::Text},
    host::outputs::{bar, shorten, table::fit},
    model::usage::{AccountView, Extra, LimitView, Scope, Tokens, age},
};
use std::fmt::Write;
use unicode_width::UnicodeWidthStr;

/// The report fills the terminal between these widths.
const WIDTHS: (usize, usize) = (40, 100);
const PIPED_WIDTH: usize = 80;

/// Further projects are summed in one row.
const MOST_PROJECTS: usize = 10;

/// ANSI styles.
pub const PLAIN: u8 = 0;
pub const BOLD: u8 = 1;
pub const DIM: u8 = 2;
pub const RED: u8 = 31;
pub const AMBER: u8 = 33;
const CYAN: u8 = 36;

pub struct Page {
    text: String,
    colour: bool,
    pub width: usize,
}

impl Page {
    /// One line of styled pieces. What doesn't fit is cut.
    pub fn line<S: AsRef<str>>(&mut self, pieces: impl IntoIterator<Item = (u8, S)>) {
        let (mut room, mut current) = (self.width, PLAIN);
        for (style, piece) in pieces {
            let piece = fit(piece.as_ref(), room);
            room -= piece.width();
            if self.colour && style != current && !piece.trim().is_empty() {
                write!(self.text, "\x1b[0;{style}m").ok();
                current = style;
            }
            self.text += &piece;
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        self.text += if current == PLAIN { "\n" } else { "\x1b[0m\n" };
    }

    /// `left` and `right` at the two margins, or on two lines if they would meet.
    pub fn spread(&mut self, left: &[(u8, &str)], right: &[(u8, &str)]) {
        let width = |pieces: &[(u8, &str)]| pieces.iter().map(|(_, piece)| piece.width()).sum::<usize>();
        match self.width.checked_sub(width(left) + width(right)).filter(|gap| *gap >= 2 || width(right) == 0) {
            Some(gap) => self.line([left, &[(PLAIN, &" ".repeat(gap))], right].concat()),
            None => [left, right].into_iter().filter(|side| width(side) > 0).for_each(|side| self.line(side.to_vec())),
        }
    }

    fn paragraph(&mut self, style: u8, lead: &str, words: &str) {
        let (mut lead, mut line) = (lead.to_owned(), String::new());
        for word in words.split(' ') {
            if !line.is_empty() && lead.width() + line.width() + word.width() > self.width {
                self.line([(BOLD, &lead), (style, &std::mem::take(&mut line))]);
                lead = " ".repeat(lead.width());
            }
            line += word;
            line += " ";
        }
        self.line([(BOLD, &*lead), (style, line.trim_end())]);
    }

    /// An empty line, except at the top.
    pub fn gap(&mut self) {
        self.text.extend((!self.text.is_empty()).then_some('\n'));
    }
}

pub fn render(whole: &Report, colour: bool, width: Option<usize>) -> String {
    let (agents, chief) = (&whole.agents, &whole.agents[whole.chief]);
    let mut page = Page { text: String::new(), colour, width: width.unwrap_or(PIPED_WIDTH).clamp(WIDTHS.0, WIDTHS.1) };
    let used: Vec<_> = agents.iter().filter(|report| report.has_limits() || report.has_projects()).collect();
    // With nothing to show, the chief agent's part says how to get something.
    for report in if used.is_empty() { vec![chief] } else { used } {
        let is_chief = report.agent.dialect() == chief.agent.dialect();
        let mut shown: Vec<_> = report.accounts.iter().filter(|account| account.has_limits()).collect();
        // In the order of the other surfaces.
        shown.sort_by_key(|account| &account.account);
        if shown.is_empty() && is_chief {
            shown.push(&report.accounts[0]);
        }
        for view in &shown {
            page.gap();
            account(&mut page, report, view);
        }
        if let Some(tokens) = &report.tokens {
            if tokens.by_account.is_empty() {
                projects(&mut page, report, report.agent.dialect().title, tokens.days, &tokens.projects);
            }
            for table in &tokens.by_account {
                projects(&mut page, report, &table.title, table.days, &table.projects);
            }
            page.paragraph(DIM, "", &tokens.scan.words());
        }
    }
    page.text
}

fn account(page: &mut Page, report: &Summary, account: &AccountView) {
    let words = report.agent.usage_words();
    let title =
        if !account.label.is_empty() { format!("{} ({})", words.heading, account.label) } else { words.heading.into() };
    let plan = account.plan.as_ref().map(|plan| format!("  {}", plan.words(&report.zone))).unwrap_or_default();
    let origin = account
        .source
        .zip(account.read_at)
        .map(|(from, at)| format!("{}, {}", bar::origin(from, &account.agent), age(at, report.now)));
    page.spread(&[(BOLD, &title), (PLAIN, &plan)], &[(DIM, &origin.unwrap_or_default())]);
    if let Some(refresh) = account.failed_refresh() {
        page.paragraph(
            AMBER,
            "",
            &format!("Last refresh, {}: {}.", age(refresh.at, report.now), refresh.outcome.words(&account.agent)),
        );
    }
    if !account.has_limits() && account.plan.is_none() && report.has_projects() {
        page.paragraph(DIM, "", "No plan limits are known. An API key has none.");
    } else if !account.has_limits() {
        page.gap();
        page.paragraph(PLAIN, "", words.no_limits);
        page.gap();
        words.ways.iter().for_each(|(command, effect)| page.paragraph(PLAIN, &format!("  {command:23}"), effect));
    }
    for view in account.all_limits() {
        page.gap();
        limit(page, report, view);
    }
    if let Some((chart, week)) = account.chart.as_ref().zip(account.limit(Scope::Week)) {
        page.gap();
        chart::draw(page, chart, week, report);
    }
    let apps: Vec<_> = account.apps.iter().map(|app| format!("{} {}", app.label, format::share(app.percent))).collect();
    let lagging = account.lagging_fetch().map(|at| format!(" (as of {})", age(at, report.now))).unwrap_or_default();
    if !apps.is_empty() || account.extra.is_some() {
        page.gap();
    }
    if !apps.is_empty() {
        page.paragraph(PLAIN, "Week by app  ", &(apps.join(" · ") + &lagging));
    }
    if let Some(extra) = &account.extra {
        page.paragraph(
            if matches!(extra, Extra::Full(_)) { RED } else { PLAIN },
            "Extra usage  ",
            &(extra.words() + &lagging),
        );
    }
}

fn limit(page: &mut Page, report: &Summary, limit: &LimitView) {
    let read = limit.age_words(report.now).map(|age| format!("  {age}")).unwrap_or_default();
    page.spread(&[(BOLD, &limit.label), (DIM, &read)], &[(BOLD, &format::percent(limit.percent))]);

    page.line(bar::cells(limit, page.width, [(bar::colour(limit.severity), "█"), (DIM, "░"), (BOLD, "┃")]));

    let style = bar::outlook_colour(limit);
    let (reset, outlook) = (limit.reset_words(report.now, &report.zone), limit.outlook_words(report.now, &report.zone));
    if reset.is_some() || outlook.is_some() {
        page.spread(&[(DIM, &reset.unwrap_or_default())], &[(style, &outlook.unwrap_or_default())]);
    }
}

fn projects(page: &mut Page, report: &Summary, title: &str, days: Option<u32>, rows: &[Project]) {
    page.gap();
    let period = match days {
        None => "this week".into(),
        Some(1) => "today".into(),
        Some(days) => format!("last {days} days"),
    };
    let of_limit = days.is_none();
    let note = if of_limit { "estimated share of the weekly limit" } else { "share weighted by price" };
    page.spread(&[(BOLD, &format!("{title} by project")), (PLAIN, &format!(", {period}"))], &[(DIM, note)]);
    if rows.is_empty() {
        let account = Text::new(&report.accounts[0].account);
        page.paragraph(DIM, "", &format!("The transcripts in {account} have no responses from this period."));
    } else {
        project_table(page, rows, of_limit);
    }
}

fn project_table(page: &mut Page, projects: &[Project], of_limit: bool) {
    let figures = |projects: &[Project]| {
        let sum = |figure: fn(&Project) -> f32| projects.iter().map(figure).sum::<f32>();
        let share = |percent: f32| if percent > 0.0 { format::share(percent) } else { "-".into() };
        let tokens = format::count(projects.iter().map(|project| project.tokens).sum::<Tokens>().total());
        let (week, today) =
            (sum(|row| row.of_limit.unwrap_or_default().0), sum(|row| row.of_limit.unwrap_or_default().1));
        let percents = if of_limit {
            format!("{:>6}{:>7}", share(week), share(today))
        } else {
            format!("{:>7}", share(sum(|row| row.share)))
        };
        (sum(|row| row.share), format!("{percents}{tokens:>8}"))
    };
    let (listed, rest) =
        projects.split_at(if projects.len() > MOST_PROJECTS + 1 { MOST_PROJECTS } else { projects.len() });
    let mut rows: Vec<_> = listed.chunks(1).map(|row| (PLAIN, row[0].name.to_string(), figures(row))).collect();
    rows.extend((!rest.is_empty()).then(|| (DIM, format!("{} others", rest.len()), figures(rest))));

    let header = if of_limit { "  week  today  tokens" } else { "  share  tokens" };
    let names = rows.iter().map(|(_, name, _)| name.width()).max().unwrap_or(0).min(page.width / 3);
    let all_names: Vec<_> = rows.iter().map(|(_, name, _)| name.as_str()).collect();
    let bar = page.width - names - header.len() - 2;
    let largest = rows.iter().map(|(.., (share, _))| *share).fold(f32::MIN_POSITIVE, f32::max);
    page.spread(&[], &[(DIM, header)]);
    for (style, name, (share, figures)) in &rows {
        let (name, filled) = (shorten::among(name, &all_names, names), "━".repeat(bar::filled(share / largest, bar)));
        let name = format!("{name}{:1$}", "", names + 2 - name.width());
        page.line([
            (*style, name),
            (if *style == DIM { DIM } else { CYAN }, format!("{filled:bar$}")),
            (*style, figures.clone()),
        ]);
    }
}
