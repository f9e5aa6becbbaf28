//! The forecast of a five-hour limit. `cargo test usage::forecast -- --nocapture` prints the replay's errors.

use super::limits::{ACCOUNT, HOUR, Plan, at, window};
use andon::{
    agents::claude,
    device::pace,
    model::{
        names::Nicknames,
        usage::{Limit, Outlook, SessionUsage, Spent, Usage},
    },
};
use serde_json::{Value, json};
use std::{ops::Range, time::Duration};

const MINUTES: usize = 300;
const WINDOWS: u64 = 100;

fn five_hour(percent: f64) -> Value {
    json!({"five_hour": window(percent, 5 * HOUR)})
}

fn minutes_left(plan: &Plan) -> Option<u64> {
    plan.view().limits[0].runs_out_at().map(|end| end.since(at(plan.clock)).as_secs() / 60)
}

#[test]
fn a_burst_brings_the_end_near_on_every_surface_and_a_pause_takes_it_away() {
    // Through status lines, and through the cache, which is how other agents' limits arrive.
    for by_cache in [false, true] {
        let (mut plan, mut warnings) = (Plan::default(), Vec::new());
        for (responses, (minute, percent)) in (1..).zip([(160, 64.0), (162, 72.0), (164, 80.0)]) {
            plan.clock = minute * 60;
            let limits = five_hour(percent);
            let rises = if by_cache { plan.cache(plan.clock, limits) } else { plan.report("a", responses, limits) };
            warnings.push(rises[0].warns);
        }
        // The window's average would promise 41 minutes.
        assert_eq!((minutes_left(&plan), warnings), (Some(8), vec![false, true, false]));
        assert_eq!(plan.line("b", 0, json!(null)), "5h 80% (resets 15:00), runs out 12:52");
        assert!(matches!(plan.board().limits[0].outlook, Some(pace::Outlook::RunsOutIn(480..510))));
        plan.clock += HOUR / 2;
        assert!(minutes_left(&plan) > Some(30));
        plan.clock += HOUR / 2;
        assert_eq!(plan.line("b", 0, json!(null)), "5h 80% (resets 15:00), as of 1 h ago");
        let limits = five_hour(80.0);
        drop(if by_cache { plan.cache(plan.clock, limits) } else { plan.report("a", 4, limits) });
        assert!(matches!(plan.view().limits[0].outlook, Some(Outlook::OnPace { percent: 80.0..90.0 })));
    }
}

#[test]
fn slowing_down_is_noticed() {
    let mut plan = Plan::default();
    for responses in 1..8 {
        plan.clock = HOUR + 600 * i64::from(responses - 1);
        plan.report("a", responses, five_hour(70.0 + f64::from(responses / 4)));
        assert!(responses > 1 || minutes_left(&plan) == Some(25));
    }
    assert_eq!(minutes_left(&plan), None);
}

struct Random(u64);

impl Random {
    fn within(&mut self, range: Range<f64>) -> f64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        range.start + (range.end - range.start) * (self.0 >> 11) as f64 / (1_u64 << 53) as f64
    }
}

/// Spells that take turns: the minutes that each lasts, and how hard the work is.
type Habit = [(Range<f64>, Range<f64>); 2];

const HABITS: [(&str, Habit); 3] = [
    ("steady", [(300.0..301.0, 1.0..1.0), (300.0..301.0, 1.0..1.0)]),
    ("bursty", [(10.0..40.0, 3.0..8.0), (30.0..90.0, 1.0..1.0)]),
    ("stop-start", [(20.0..90.0, 0.7..1.4), (15.0..75.0, 0.0..0.0)]),
];

/// The percent wanted by each minute of a made-up window, which in all is between 60 and 190.
fn demand(habit: &Habit, random: &mut Random) -> Vec<f64> {
    let starts_calm = habit[1].1.start > 0.0 && random.within(0.0..1.0) < 0.5;
    let mut sums = vec![0.0];
    for (length, effort) in habit.iter().cycle().skip(starts_calm.into()).take(MINUTES).cloned() {
        let (length, effort) = (random.within(length) as usize, random.within(effort));
        for _ in 0..length.min(MINUTES + 1 - sums.len()) {
            sums.push(sums[sums.len() - 1] + effort * random.within(0.5..1.5));
        }
    }
    let scale = random.within(60.0..190.0) / sums[MINUTES];
    sums.iter().map(|sum| sum * scale).collect()
}

/// Minutes between the forecast end of work and the true one, for the window's average and for andon.
#[derive(Default)]
struct Errors(Vec<[f64; 2]>);

impl Errors {
    fn means(&self) -> [f64; 2] {
        [0, 1].map(|method| self.0.iter().map(|errors| errors[method]).sum::<f64>() / self.0.len() as f64)
    }
}

#[derive(Default)]
struct Score {
    all: Errors,
    /// In the half hour before the limit ran out, when there is something to decide.
    last: Errors,
    ran_out: u32,
    warned_in_time: u32,
    warned_in_vain: u32,
}

impl Score {
    /// Each minute with any work has a response, which reports a whole percent.
    fn replay(&mut self, demand: &[f64]) {
        let end = demand.iter().position(|percent| *percent >= 100.0).unwrap_or(MINUTES);
        let (mut usage, mut warnings) = (Usage::default(), Vec::new());
        for minute in (1..end).filter(|minute| demand[*minute] > demand[minute - 1]) {
            let (now, percent) = (at(60 * minute as i64), demand[minute].floor());
            let (window, resets_at) = (Some(Duration::from_hours(5)), Some(at(5 * HOUR)));
            let limit =
                Limit { key: "5h".into(), window, part: None, percent: percent as f32, resets_at, severity: None };
            let report = SessionUsage { limits: vec![limit], spent: Spent { microdollars: minute as u64, api_ms: 0 } };
            warnings.extend(usage.take_report(ACCOUNT, "a", &report, now).iter().filter(|it| it.warns).map(|_| minute));
            let view = usage.view(|_| &claude::DIALECT, &Nicknames::default(), now);
            let forecast = view.accounts[0].limits[0].runs_out_at().unwrap_or(at(5 * HOUR));
            let by_average = (minute as f64 * 100.0 / percent).min(MINUTES as f64);
            let errors = [by_average, forecast.since(at(0)).as_secs_f64() / 60.0].map(|it| (it - end as f64).abs());
            self.all.0.extend((minute >= 15).then_some(errors));
            self.last.0.extend((end < MINUTES && end - minute <= 30).then_some(errors));
        }
        assert!(warnings.len() <= 1);
        if end < MINUTES {
            self.ran_out += 1;
            self.warned_in_time += u32::from(warnings.first().is_some_and(|minute| end - minute >= 10));
        } else {
            self.warned_in_vain += warnings.len() as u32;
        }
    }
}

#[test]
fn recent_use_forecasts_the_end_better_than_the_windows_average() {
    let mut sums = [0.0; 2];
    for (name, habit) in &HABITS {
        let (mut random, mut score) = (Random(17), Score::default());
        (0..WINDOWS).for_each(|_| score.replay(&demand(habit, &mut random)));
        let (Score { ran_out, warned_in_time, warned_in_vain, .. }, all) = (&score, score.all.means());
        let [old, new] = score.last.means();
        println!(
            "{name}: last half hour {old:.1} -> {new:.1} min; throughout {:.1} -> {:.1} min; \
             warned ten minutes ahead in {warned_in_time} of {ran_out}, and in vain in {warned_in_vain} of {}",
            all[0],
            all[1],
            WINDOWS - u64::from(*ran_out),
        );
        // For steady work nothing can beat the average.
        assert!(new < old + if *name == "steady" { 2.0 } else { 0.0 }, "{name}");
        assert!(all[1] < all[0] + 2.0 && warned_in_time * 10 >= ran_out * 9, "{name}");
        sums = [sums[0] + old, sums[1] + new];
    }
    assert!(sums[1] < sums[0]);
}
