//! One limit as every surface draws it.

use super::{
    forecast::whole_seconds,
    limit::{Reading, Scope, Source},
    step_start,
    view::lags,
};
use crate::{
    base::{text::Text, time::Millis},
    device::{pace, protocol::Severity},
};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LimitView {
    pub key: Text,
    pub scope: Scope,
    pub label: Text,
    /// Such as `5h`, for a status line or beside an account's name.
    pub short_label: Text,
    /// May pass 100.
    pub percent: f32,
    /// The bar's colour.
    pub severity: Severity,
    /// No other limit of the account is fuller.
    pub tightest: bool,
    pub resets_at: Option<Millis>,
    pub window_seconds: Option<u32>,
    /// The percent that an even pace would have reached by now: the place of the tick on the bar.
    pub even_pace: Option<f32>,
    /// The percent forecast for the reset.
    pub projected: Option<f32>,
    /// `None` when it is too early to tell, or the reading too old.
    pub outlook: Option<Outlook>,
    pub source: Source,
    pub read_at: Millis,
    /// It is old, or much older than the account's latest reading, and so is shown with its age and no forecast.
    pub lags: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Outlook {
    Reached,
    RunsOut {
        at: Millis,
    },
    OnPace {
        percent: f32,
    },
    /// Its window has ended, and nothing has been read of the next.
    Reset {
        at: Millis,
    },
}

impl LimitView {
    /// `latest` is when any limit of its login was last read.
    pub(super) fn of(reading: &Reading, latest: Option<Millis>, now: Millis) -> Self {
        // The daemon's view is up to a step old, and a command's must agree with it.
        let as_of = step_start(now).max(reading.at.min(now));
        let Reading { limit, source, at, .. } = reading;
        let lags = reading.is_old(as_of) || lags(*at, latest);
        let forecast = reading.forecast(as_of).filter(|_| !lags);
        let outlook = match forecast {
            _ if limit.percent >= 100.0 => Some(Outlook::Reached),
            None => None,
            Some(forecast) => Some(
                forecast
                    .runs_out_at
                    .map_or(Outlook::OnPace { percent: forecast.projected }, |at| Outlook::RunsOut { at }),
            ),
        };
        Self {
            key: limit.key.clone(),
            scope: limit.scope(),
            label: limit.label(),
            short_label: limit.short_label(),
            percent: limit.percent,
            severity: pace::severity(limit.percent, limit.severity),
            tightest: false,
            resets_at: limit.resets_at,
            window_seconds: limit.window.map(whole_seconds),
            even_pace: reading.pace(as_of).map(|pace| pace.elapsed * 100.0),
            projected: forecast.map(|forecast| forecast.projected),
            outlook,
            source: *source,
            read_at: *at,
            lags,
        }
    }

    /// What is left of a reading once its window has ended.
    pub(super) fn after_reset(reading: &Reading) -> Self {
        Self {
            percent: 0.0,
            severity: Severity::Normal,
            resets_at: None,
            even_pace: None,
            projected: None,
            outlook: Some(Outlook::Reset { at: reading.expires_at() }),
            ..Self::of(reading, Some(reading.at), reading.at)
        }
    }

    pub fn runs_out_at(&self) -> Option<Millis> {
        if let Some(Outlook::RunsOut { at }) = self.outlook { Some(at) } else { None }
    }
}
