//! How spans, moments, shares and money are written, on every surface. All spans are in seconds.

use alloc::{format, string::String};

const MINUTE: u32 = 60;
const HOUR: u32 = 3600;
const DAY: u32 = 86_400;
const WEEKDAYS: [&str; 7] = ["Thu", "Fri", "Sat", "Sun", "Mon", "Tue", "Wed"];
const MONTHS: [&str; 12] = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// A running clock: `42s`, `5m03s`, `1h5m` or `2d0h12m`. It can't be taken for a time of day.
pub fn stopwatch(seconds: impl Into<u64>) -> String {
    let seconds = seconds.into();
    match (seconds / 86_400, seconds / 3600 % 24, seconds / 60 % 60, seconds % 60) {
        (0, 0, 0, seconds) => format!("{seconds}s"),
        (0, 0, minutes, seconds) => format!("{minutes}m{seconds:02}s"),
        (0, hours, minutes, _) => format!("{hours}h{minutes}m"),
        (days, hours, minutes, _) => format!("{days}d{hours}h{minutes}m"),
    }
}

/// A sum of spans: like a [`stopwatch`], but as `52h5m`, since nobody counts work in days of 24 hours.
pub fn total(seconds: u64) -> String {
    if seconds < DAY.into() { stopwatch(seconds) } else { format!("{}h{}m", seconds / 3600, seconds / 60 % 60) }
}

/// A rough span still to come: `43 min`, `2 h 05 min` or `5 d 11 h`, rounded up to minutes.
pub fn duration(seconds: u32) -> String {
    match seconds.div_ceil(MINUTE) {
        minutes @ ..60 => format!("{minutes} min"),
        minutes @ ..1440 => format!("{} h {:02} min", minutes / 60, minutes % 60),
        minutes => format!("{} d {} h", minutes / 1440, minutes / 60 % 24),
    }
}

/// A rough span gone by: `just now`, `12 min ago`, `3 h ago` or `4 d ago`, rounded down.
pub fn age(seconds: u32) -> String {
    match seconds {
        ..MINUTE => "just now".into(),
        MINUTE..HOUR => format!("{} min ago", seconds / MINUTE),
        _ if seconds < 2 * DAY => format!("{} h ago", seconds / HOUR),
        _ => format!("{} d ago", seconds / DAY),
    }
}

/// `1 subagent` or `2 subagents`, and `None` for none.
pub fn subagents(count: usize) -> Option<String> {
    (count > 0).then(|| format!("{count} subagent{}", if count == 1 { "" } else { "s" }))
}

/// Rounded, but never up to 100: that says that nothing is left.
pub fn whole_percent(percent: f32) -> u32 {
    libm::roundf(if percent < 100.0 { percent.min(99.0) } else { percent }) as u32
}

/// `27%`.
pub fn percent(percent: f32) -> String {
    format!("{}%", whole_percent(percent))
}

/// With its first letter in upper case.
pub fn capitalised(words: &str) -> String {
    words.chars().take(1).flat_map(char::to_uppercase).chain(words.chars().skip(1)).collect()
}

/// Like [`percent`], but a trace reads `<1%`.
pub fn share(value: f32) -> String {
    if value > 0.0 && value < 1.0 { "<1%".into() } else { percent(value) }
}

/// `812`, `8.1k`, `81M` or `1.2B`.
pub fn count(tokens: u64) -> String {
    let units = [(1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")];
    match units.into_iter().map(|(size, unit)| (tokens as f64 / size, unit)).find(|(amount, _)| *amount >= 0.9995) {
        Some((amount, unit)) => format!("{amount:.*}{unit}", usize::from(amount < 9.95)),
        None => format!("{tokens}"),
    }
}

/// `$12.40`, `R$12.40` or `EUR 12.40`.
pub fn money(amount: &str, currency: &str) -> String {
    match currency {
        "" | "USD" => format!("${amount}"),
        "BRL" => format!("R${amount}"),
        _ => format!("{currency} {amount}"),
    }
}

/// `14:05` today, `Wed 04:00` within six days, else `20 Nov 04:00`: the Unix second `at`, to the nearest minute.
pub fn moment(at: i64, now: i64, utc_offset: i32) -> String {
    let local = at.saturating_add(i64::from(utc_offset) + 30);
    let (day, second) = (local.div_euclid(DAY.into()), local.rem_euclid(DAY.into()));
    let time = format!("{:02}:{:02}", second / 3600, second / 60 % 60);
    match day - local_day(now, utc_offset) {
        0 => time,
        1..=6 => format!("{} {time}", weekday(day)),
        _ => {
            let (_, month, day) = civil(day);
            format!("{day} {month} {time}")
        }
    }
}

/// `14 Feb 2026`.
pub fn date(at: i64, utc_offset: i32) -> String {
    let (year, month, day) = civil(local_day(at, utc_offset));
    format!("{day} {month} {year}")
}

/// Local days since 1 January 1970.
pub fn local_day(at: i64, utc_offset: i32) -> i64 {
    at.saturating_add(utc_offset.into()).div_euclid(DAY.into())
}

/// The name of a [`local_day`].
pub fn weekday(day: i64) -> &'static str {
    WEEKDAYS[day.rem_euclid(7) as usize]
}

/// Year, month and day. Years are counted from March, which puts the leap day last.
fn civil(day: i64) -> (i64, &'static str, i64) {
    let days_before = |year: i64| year * 365 + year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    let since_year_zero = day + 719_468;
    let estimate = (since_year_zero * 400).div_euclid(146_097) + 1;
    let year = (estimate - 2..=estimate).rfind(|&year| days_before(year) <= since_year_zero).unwrap_or(estimate);
    let day_of_year = since_year_zero - days_before(year);
    // From March, every five months have 153 days.
    let month = (5 * day_of_year + 2) / 153;
    (year + month / 10, MONTHS[(month + 2) as usize % 12], day_of_year - (153 * month + 2) / 5 + 1)
}
