//! How a user sets a binary classifier's decision threshold.

use eval::Policy;
use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};
use stream_core::{Message, message};

use crate::Error;
use crate::timing_options::refuse;

#[cfg(feature = "clap")]
const HEADING: &str = "The decision threshold (set one way at a time; a saved model keeps it)";

/// A threshold, costs or an alert rate, to take the place of a model's [`Policy`]. With none set,
/// it stays as the model has it.
///
/// ```
/// use driftline::io::Value;
/// use driftline::{Engine, Options};
///
/// let mut options = Options::default();
/// options.decision = serde_json::from_str(r#"{"cost_fp": 2, "cost_fn": 98}"#)?;
/// let mut engine = Engine::start("auto", options)?;
/// let answer = engine.row()?.with("amount", Value::Number(41.5)).predict("A1")?;
/// assert_eq!((answer.probability(), answer.is_yes()), (Some(0.5), Some(true)));
/// assert_eq!(engine.report().summary.threshold, 0.02);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(about = None, long_about = None))]
#[non_exhaustive]
pub struct DecisionOptions {
    /// Predict positive above this probability. Default: 0.5, or as the loaded model does
    #[cfg_attr(feature = "clap", arg(long, value_name = "P", help_heading = HEADING))]
    #[cfg_attr(feature = "clap", arg(allow_negative_numbers = true))]
    pub threshold: Option<f64>,

    /// The cost of a false positive. With --cost-fn it sets the threshold. Default: 1, or the
    /// loaded model's
    #[cfg_attr(feature = "clap", arg(long, value_name = "COST", help_heading = HEADING))]
    #[cfg_attr(feature = "clap", arg(allow_negative_numbers = true))]
    pub cost_fp: Option<f64>,

    /// The cost of a false negative, a positive that is missed. Default: 1, or the loaded model's
    #[cfg_attr(feature = "clap", arg(long, value_name = "COST", help_heading = HEADING))]
    #[cfg_attr(feature = "clap", arg(allow_negative_numbers = true))]
    pub cost_fn: Option<f64>,

    /// Predict positive for this share of the rows, such as 1% or 0.01, however the probabilities
    /// drift
    #[cfg_attr(feature = "clap", arg(long, value_name = "SHARE", help_heading = HEADING))]
    #[cfg_attr(feature = "clap", arg(allow_negative_numbers = true, value_parser = DecisionOptions::parse_share))]
    #[serde(deserialize_with = "number_or_percentage")]
    pub alert_rate: Option<f64>,
}

impl From<Option<Policy>> for DecisionOptions {
    fn from(policy: Option<Policy>) -> Self {
        let costs = policy.and_then(Policy::costs);
        Self {
            threshold: if let Some(Policy::Threshold(own)) = policy { Some(own) } else { None },
            cost_fp: costs.map(|[false_positive, _]| false_positive),
            cost_fn: costs.map(|[_, false_negative]| false_negative),
            alert_rate: policy.and_then(Policy::alert_rate),
        }
    }
}

impl DecisionOptions {
    /// An option for each way of deciding that is asked for.
    pub(crate) fn given(self) -> impl Iterator<Item = Message> {
        let costs = self
            .cost_fp
            .and(Some(message!("{--cost-fp}")))
            .or(self.cost_fn.and(Some(message!("{--cost-fn}"))));
        let rate = self.alert_rate.and(Some(message!("{--alert-rate}")));
        [self.threshold.and(Some(message!("{--threshold}"))), costs, rate].into_iter().flatten()
    }

    /// The policy of a model that had `held`, unless these options are impossible.
    pub(crate) fn apply(&self, held: Option<Policy>) -> Result<Option<Policy>, Error> {
        if let (Some(one), Some(other)) = (self.given().next(), self.given().nth(1)) {
            return refuse(message!(
                "{} and {} both set the decision threshold; leave out one",
                one,
                other
            ));
        }
        let [held_fp, held_fn] = held.and_then(Policy::costs).unwrap_or([1.0; 2]);
        let (policy, rule) = match *self {
            Self { threshold: Some(threshold), .. } => (
                Policy::Threshold(threshold),
                message!("{--threshold} must be a number from 0 to 1, not {}", threshold),
            ),
            Self { alert_rate: Some(share), .. } => (
                Policy::AlertRate(share),
                message!(
                    "{--alert-rate} must be above 0 and below 100%, not {}%; write one in a \
                     hundred as 1% or 0.01",
                    100.0 * share
                ),
            ),
            Self { cost_fp: None, cost_fn: None, .. } => return Ok(held),
            Self { cost_fp, cost_fn, .. } => (
                Policy::Costs {
                    false_positive: cost_fp.unwrap_or(held_fp),
                    false_negative: cost_fn.unwrap_or(held_fn),
                },
                message!(
                    "{--cost-fp} and {--cost-fn} must be above 0 and at most {}",
                    format!("{:e}", Policy::MAX_COST)
                ),
            ),
        };
        if policy.is_sound() { Ok(Some(policy)) } else { refuse(rule) }
    }

    /// An alert rate as it is typed: `1%` or `0.01`.
    pub fn parse_share(text: &str) -> Result<f64, String> {
        // Dividing by 100 would make 0.7% another number than 0.007.
        let percent =
            text.trim().strip_suffix('%').map(|number| format!("{}e-2", number.trim_end()));
        let number = percent.as_deref().unwrap_or(text.trim()).parse();
        number.map_err(|_| format!("`{}` is not a share, such as 1% or 0.01", text.escape_debug()))
    }
}

fn number_or_percentage<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "a share, such as 0.01 or \"1%\"")]
    enum Typed {
        Number(f64),
        Text(String),
    }
    if !input.is_human_readable() {
        return Option::deserialize(input);
    }
    let read = |typed| match typed {
        Typed::Number(number) => Ok(number),
        Typed::Text(text) => DecisionOptions::parse_share(&text).map_err(D::Error::custom),
    };
    Option::deserialize(input)?.map(read).transpose()
}

#[test]
fn an_alert_rate_is_a_fraction_or_a_percentage() {
    let read = |json: &str| serde_json::from_str(json).map(|own: DecisionOptions| own.alert_rate);
    for typed in ["0.007", "\"0.007\"", "\"0.7%\"", "\" 0.7 %\""] {
        assert_eq!(read(&format!("{{\"alert_rate\": {typed}}}")).unwrap(), Some(0.007));
    }
    assert_eq!(read("{}").unwrap(), None);
    assert!(read("{\"alert_rate\": \"few\"}").unwrap_err().to_string().contains("1% or 0.01"));
}
