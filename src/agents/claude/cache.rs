//! What Claude Code keeps in `.claude.json` about the account and its usage. None of it is a stable interface, so a
//! field that is missing or of another type costs only itself.

use super::limits::{self, SCOPED, SESSION, WEEKLY};
use crate::{
    base::{format::capitalised, text::Text, time::Millis},
    model::{
        json::Object,
        usage::{App, Cache, Extra, Limit, MOST_ROWS, Plan, Spend},
    },
};
use alloc::{boxed::Box, format, vec::Vec};
use serde::Deserialize;
use serde_json::value::RawValue;

const LONGEST_NAME: usize = 40;

/// The only two keys of the file that are decoded. The rest holds history, MCP servers and their secrets.
#[derive(Deserialize)]
pub struct CacheFile {
    #[serde(rename = "cachedUsageUtilization")]
    usage: Option<Box<RawValue>>,
    #[serde(rename = "oauthAccount")]
    account: Option<Box<RawValue>>,
}

impl From<CacheFile> for Cache {
    fn from(file: CacheFile) -> Self {
        let [usage, account] = [&file.usage, &file.account]
            .map(|raw| raw.as_ref().and_then(|raw| Object::parse(raw.get())).unwrap_or_default());
        let (login, owner) = (account.string("accountUuid"), usage.string("accountUuid"));
        // After `/login` as someone else, the old account's figures stay in the file.
        let foreign = login.is_some() && owner.is_some() && login != owner;
        let fetched_at = usage.value::<f64>("fetchedAtMs").filter(|_| !foreign).map(|at| Millis(at as i64));
        let reply = fetched_at.map(|_| usage.object("utilization")).unwrap_or_default();
        Self {
            login,
            plan: plan(&account),
            fetched_at,
            limits: limits(&reply),
            apps: apps(&reply),
            extra: extra(&reply),
        }
    }
}

fn rows<'a>(object: &Object<'a>, key: &str) -> impl Iterator<Item = Object<'a>> + use<'a> {
    let rows = object.value::<Vec<&RawValue>>(key).unwrap_or_default();
    rows.into_iter().filter_map(|row| Object::parse(row.get())).take(MOST_ROWS)
}

fn name(object: &Object, key: &str) -> Option<Text> {
    object.excerpt(key).map(|name| Text::new(&name).cut(LONGEST_NAME))
}

/// The `limits` list, and the older keys for whatever it lacks.
fn limits(reply: &Object) -> Vec<Limit> {
    let listed = rows(reply, "limits").filter_map(|row| {
        let kind = row.string("kind")?;
        let model = name(&row.object("scope").object("model"), "display_name").filter(|_| kind == SCOPED);
        limits::decode(&model.map_or(kind, |model| format!("{SCOPED}:{model}")), &row, "percent")
    });
    let older = [
        (SESSION, "five_hour"),
        (WEEKLY, "seven_day"),
        ("weekly_scoped:Opus", "seven_day_opus"),
        ("weekly_scoped:Sonnet", "seven_day_sonnet"),
    ];
    let older = older.into_iter().filter_map(|(key, name)| limits::decode(key, &reply.object(name), "utilization"));
    let mut limits: Vec<Limit> = Vec::new();
    for limit in listed.chain(older) {
        if limits.iter().all(|known| known.key != limit.key) {
            limits.push(limit);
        }
    }
    limits
}

fn apps(reply: &Object) -> Vec<App> {
    let app = |row: Object| {
        let key = name(&row, "key");
        let label = name(&row, "display_name").or_else(|| key.as_deref().map(title))?;
        Some(App {
            key: key.unwrap_or_default(),
            label,
            percent: row.percent("percent").filter(|share| (0.0..=100.0).contains(share))?,
        })
    };
    rows(&reply.object("seven_day_breakdown"), "rows").filter_map(app).collect()
}

fn extra(reply: &Object) -> Option<Extra> {
    let (spend, older) = (reply.object("spend"), reply.object("extra_usage"));
    if !spend.value("enabled").or_else(|| older.value("is_enabled"))? {
        return Some(Extra::Off);
    }
    let amount = |object: &Object, minor: &str, exponent: &str| {
        let amount = object.value::<f64>(minor)? / libm::exp10(object.value::<u8>(exponent).unwrap_or(2).into());
        Some(Text::from(format!("{amount:.2}")).cut(LONGEST_NAME))
    };
    let either = |newer: &str, key: &str| {
        amount(&spend.object(newer), "amount_minor", "exponent").or_else(|| amount(&older, key, "decimal_places"))
    };
    let currency = name(&spend.object("used"), "currency").or_else(|| name(&older, "currency"));
    // Nobody has spent less than nothing.
    if [either("used", "used_credits"), either("limit", "monthly_limit")].iter().flatten().any(|it| it.starts_with('-'))
    {
        return None;
    }
    let figures = Spend {
        currency: currency.unwrap_or_else(|| "USD".into()),
        used: either("used", "used_credits").unwrap_or_else(|| "0.00".into()),
        limit: either("limit", "monthly_limit"),
    };
    let full = spend.value("severity") == Some("critical") || older.value("spend_limit_reached") == Some(true);
    Some(if full { Extra::Full(figures) } else { Extra::On(figures) })
}

fn plan(account: &Object) -> Option<Plan> {
    let (kind, tier) = (name(account, "organizationType"), name(account, "organizationRateLimitTier"));
    let multiple = tier.as_ref().and_then(|tier| tier.split_once("max_")?.1.split_once('x')?.0.parse::<u32>().ok());
    let name = match multiple {
        Some(multiple) => format!("Max {multiple}x").into(),
        None => {
            let kind = kind?;
            let known = ["max", "pro", "team", "enterprise"].into_iter().find(|plan| kind.contains(plan));
            title(known.unwrap_or(kind.trim_start_matches("claude_")))
        }
    };
    Some(Plan { name, since: account.instant("subscriptionCreatedAt") })
}

/// `claude_code` reads `Claude Code`.
fn title(key: &str) -> Text {
    key.split('_').map(capitalised).collect::<Vec<_>>().join(" ").into()
}
