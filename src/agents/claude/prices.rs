//! What a token weighs. Plan limits have no published formula, so API prices stand in for one, and only the ratios
//! between them matter.

use crate::model::usage::Tokens;
use alloc::{collections::BTreeMap, string::String};
use core::ops::RangeInclusive;
use serde::{Deserialize, Serialize};

/// A major and a minor version.
type Version = (u32, u32);

/// Each family's prices for input and for cache reads, in US dollars per million tokens, newest model first.
/// A model of no known family is priced as the first row.
const TABLE: &[(&str, RangeInclusive<Version>, f64, f64)] = &[
    ("opus", (5, 5)..=(5, 5), 4.0, 0.20),
    ("opus", (4, 5)..=(5, 0), 5.0, 0.50),
    ("opus", (4, 0)..=(4, 1), 15.0, 1.50),
    ("fable", (5, 2)..=(5, 2), 8.0, 0.20),
    ("fable", (5, 1)..=(5, 1), 10.0, 0.25),
    ("fable", (5, 0)..=(5, 0), 10.0, 1.0),
    ("mythos", (5, 1)..=(5, 1), 10.0, 0.25),
    ("mythos", (5, 0)..=(5, 0), 10.0, 1.0),
    ("sonnet", (5, 5)..=(5, 5), 2.0, 0.10),
    ("sonnet", (5, 0)..=(5, 0), 2.0, 0.20),
    ("sonnet", (4, 0)..=(4, 6), 3.0, 0.30),
    ("haiku", (5, 5)..=(5, 5), 0.10, 0.01),
    ("haiku", (4, 5)..=(4, 5), 1.0, 0.10),
];

/// The one model whose price depends on the length of the prompt, the length, and the factor beyond it.
const LONG_PROMPT: (&str, Version, u64, f64) = ("haiku", (5, 5), 100_000, 5.0);
const FAST_FACTOR: f64 = 2.0;
const US_ONLY_FACTOR: f64 = 1.1;

/// A model, and the options that change its price.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Service {
    pub model: String,
    pub fast: bool,
    pub us_only: bool,
    /// Whether the responses' ids show that another service than Anthropic's own gave them.
    pub foreign: bool,
}

/// One model's prices. Those left out follow from `input` by the ratios that most models share.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { input = 4 }")]
pub struct Price {
    input: Dollars,
    output: Option<Dollars>,
    cache_write_5m: Option<Dollars>,
    cache_write_1h: Option<Dollars>,
    cache_read: Option<Dollars>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64")]
struct Dollars(f64);

impl TryFrom<f64> for Dollars {
    type Error = &'static str;

    fn try_from(amount: f64) -> Result<Self, Self::Error> {
        if (0.0..=1e6).contains(&amount) { Ok(Self(amount)) } else { Err("a price is a number from 0 to 1000000") }
    }
}

/// The built-in table, under the user's own prices. Each of those applies to the models whose id contains its key.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Prices(BTreeMap<String, Price>);

impl Prices {
    pub fn rate(&self, service: &Service) -> Rate {
        let model = service.model.to_ascii_lowercase();
        let own = self.0.iter().filter(|(key, _)| model.contains(&key.to_ascii_lowercase()));
        let (price, long_prompt) = match own.max_by_key(|(key, _)| key.len()) {
            Some((_, price)) => (*price, false),
            None => built_in(&model),
        };
        let factor = if service.fast { FAST_FACTOR } else { 1.0 } * if service.us_only { US_ONLY_FACTOR } else { 1.0 };
        let or_ratio = |given: Option<Dollars>, ratio: f64| factor * given.map_or(price.input.0 * ratio, |own| own.0);
        Rate {
            input: factor * price.input.0,
            output: or_ratio(price.output, 5.0),
            cache_write_5m: or_ratio(price.cache_write_5m, 1.25),
            cache_write_1h: or_ratio(price.cache_write_1h, 2.0),
            cache_read: or_ratio(price.cache_read, 0.1),
            long_prompt,
            is_on_plan: !service.foreign && is_anthropics_own_name(&model),
        }
    }
}

/// Only such a model can be a plan's. Bedrock's names are like `us.anthropic.claude-…-v1:0`, Vertex's like
/// `claude-…@20250929`, and a router's like `anthropic/claude-…`.
fn is_anthropics_own_name(model: &str) -> bool {
    let is_claude = model.starts_with("claude") || TABLE.iter().any(|(family, ..)| model.starts_with(family));
    model.is_empty() || (is_claude && !model.contains(['@', ':', '/']))
}

/// The table's price for a model, and whether long prompts cost more.
fn built_in(model: &str) -> (Price, bool) {
    let version = version(model);
    let mut family = TABLE.iter().filter(|(family, ..)| model.contains(family));
    let exact = family.clone().find(|(_, versions, ..)| versions.contains(&version));
    let (name, versions, input, read) = exact.or_else(|| family.next()).unwrap_or(&TABLE[0]);
    let (input, cache_read) = (Dollars(*input), Some(Dollars(*read)));
    let price = Price { input, output: None, cache_write_5m: None, cache_write_1h: None, cache_read };
    (price, (*name, *versions.start()) == (LONG_PROMPT.0, LONG_PROMPT.1))
}

/// Reads `claude-opus-4-5-20251101`, `claude-3-5-haiku` and `us.anthropic.claude-opus-4-20250514-v1:0` alike.
fn version(model: &str) -> Version {
    let words = model.split(|character: char| !character.is_ascii_alphanumeric());
    let number = |word: &str| word.parse::<u32>().ok().filter(|_| word.len() <= 2);
    let mut numbers = words.map(number).skip_while(Option::is_none).map_while(|number| number);
    (numbers.next().unwrap_or(0), numbers.next().unwrap_or(0))
}

/// The prices of one [`Service`], ready to apply to many responses.
#[derive(Clone, Copy, Debug)]
pub struct Rate {
    input: f64,
    output: f64,
    cache_write_5m: f64,
    cache_write_1h: f64,
    cache_read: f64,
    long_prompt: bool,
    pub is_on_plan: bool,
}

impl Rate {
    /// Whether a sum of responses weighs what they do one by one.
    pub fn weighs_sums(&self) -> bool {
        !self.long_prompt
    }

    /// The weight of one response, in millionths of a dollar.
    pub fn weigh(&self, tokens: &Tokens) -> f64 {
        let weight = self.input * tokens.input as f64
            + self.output * tokens.output as f64
            + self.cache_write_5m * tokens.cache_write_5m as f64
            + self.cache_write_1h * tokens.cache_write_1h as f64
            + self.cache_read * tokens.cache_read as f64;
        if self.long_prompt && tokens.prompt() > LONG_PROMPT.2 { weight * LONG_PROMPT.3 } else { weight }
    }
}
