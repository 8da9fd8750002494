//! The answers that the library serialises, as `/openapi.json` describes them.

use serde_json::{Map, Value, json};
use utoipa::ToSchema;

// The routes name these, and `schemas` fills them in.
#[derive(ToSchema)]
pub struct Status {}
#[derive(ToSchema)]
pub struct Importance {}
#[derive(ToSchema)]
pub struct Explanations {}

/// Keys, their type, and their meaning. A type is one of JSON's or the name of a schema, with `[]`
/// for an array of it, `{}` for an object of it by any names, and `?` if it may be null.
type Fields = &'static [(&'static str, &'static str, &'static str)];

const STATUS: Fields = &[
    ("name", "string", "The model's"),
    ("error", "string", "In a list of models: why this one has no status"),
    ("settings", "Settings", "With the defaults spelled out"),
    ("events", "integer", "The number of its latest event"),
    ("learner task", "string", "What learns, with every parameter, and what is predicted"),
    ("clock", "string?", "The latest time of any event"),
    ("rows unlabelled_rows skipped_rows", "integer", "Rows with a label, without, and passed over"),
    ("recent_rows", "integer", "The latest labelled rows, which the `recent` metrics cover"),
    ("pending_rows waiting_bytes", "integer", "The rows that wait for labels, and their memory"),
    ("delay delay_seconds", "number?", "A fixed delay of labels, which a server never has"),
    ("label_delays", "LabelDelays[]", "How long labels have taken"),
    ("arrivals", "integer{}", "Counts of irregular events, such as `late_labels`"),
    ("feed", "Feed", "When events came, and what was amiss with their features"),
    ("kafka", "Kafka", "Only of a model that has topics"),
    ("comparison", "Comparison", "Only of a challenger"),
    ("verdict", "object", "Its health: a `level` of good, watch, bad or unknown, and the `reason`"),
    ("latest", "object?", "The `loss` and the `baseline_loss` of the latest rows that have labels"),
    ("segments", "object[]", "Where it loses to its baseline, or is biased"),
    ("familiarity", "object", "Until labels come: how the rows differ from those that it knew"),
    ("warnings", "string[]", "What needs a look"),
    ("beaten_by", "string[]", "The baselines that have done better"),
    ("drifts", "integer", "How often the learner has signalled drift"),
    ("drift_rows drift_times", "array", "Where it last did"),
    ("gauges", "object", "The learner's own readings"),
    ("changes", "object[]", "Lasting changes in the features and the labels"),
    ("leaks treatments", "object[]", "Features that may give the label away, or are read as codes"),
    ("errors", "integer", "Classification: rows whose likeliest class was wrong"),
    (
        "error_rate no_change_error_rate majority_error_rate recent_error_rate \
         no_change_recent_error_rate majority_recent_error_rate",
        "number?",
        "Classification: the share of errors, of the model or of a baseline",
    ),
    (
        "log_loss constant_log_loss recent_log_loss constant_recent_log_loss",
        "number?",
        "Classification: nats a row, of the model or of the class shares",
    ),
    ("kappa temporal_kappa", "number?", "The share of errors saved against chance, and no-change"),
    (
        "recent_mean_prediction recent_mean_label",
        "number?",
        "Binary and regression: the means over the recent rows",
    ),
    (
        "positives alerts true_positives false_positives false_negatives",
        "integer",
        "Binary: counts of labels and of the decisions that were served",
    ),
    ("auc pr_auc", "number?", "Binary: the areas under the ROC and the precision-recall curves"),
    (
        "precision recall f1 recent_precision recent_recall alert_rate",
        "number?",
        "Binary: of the decisions that were served",
    ),
    ("threshold target_alert_rate cost_fp cost_fn", "number?", "Binary: the decision policy"),
    ("cost always_yes_cost always_no_cost", "number?", "Binary: totals, if there are costs"),
    ("thresholds", "object[]", "Binary: what other thresholds would have given"),
    ("macro_f1", "number?", "Multiclass: the mean F1 of the classes"),
    ("classes confusion", "object[]", "Multiclass: scores by class, and by label and prediction"),
    (
        "mae no_change_mae mean_mae recent_mae no_change_recent_mae mean_recent_mae informed_mae \
         median_mae",
        "number?",
        "Regression: the mean absolute error, of the model or of a baseline",
    ),
    ("rmse no_change_rmse mean_rmse", "number?", "Regression: the root mean squared error"),
    ("r2", "number?", "Regression: the share of the labels' variance that is explained"),
    ("coverage target_coverage interval_width", "number?", "Regression: of the intervals"),
    ("pinball_loss", "number?", "Regression: the mean pinball loss of the quantiles"),
    ("pinball_levels", "number[]", "Regression: the levels of those quantiles"),
    ("median_prediction_mae", "number?", "Regression: the MAE of each row's predicted median"),
    ("blind_rows", "integer", "Regression: labelled rows that had no forecast"),
    ("left_out", "integer", "After a rebuild: the events that lost their label or their row"),
    (
        "lost_waiting_rows",
        "integer",
        "After an upload or a promotion: rows that had left the log, or that the new model refused",
    ),
];

const LABEL_DELAYS: Fields = &[
    ("within_seconds", "integer?", "The end of this bin; the last has none"),
    ("labels", "integer", "Those in it"),
];

const FEED: Fields = &[
    ("first_event_at last_row_at last_label_at", "string?", "When the server received it, in UTC"),
    ("rows_with_missing_features", "integer", "They lacked one that rows have always had"),
    ("rows_with_unknown_features", "integer", "They had one that the model had never met"),
    (
        "recent_missing recent_unmatched",
        "object",
        "The `share` of recent rows, and of recent labels",
    ),
    ("missing_features unknown_features", "integer{}", "The same rows, for the first 100 names"),
];

const KAFKA: Fields = &[
    ("offsets", "object", "The next offset of each partition of each topic"),
    ("lag", "integer?", "The messages that it has yet to read"),
    ("problem", "string?", "What keeps it from reading or writing all that it should"),
    ("messages refused_messages", "integer", "Those that it has read, and has set aside"),
    ("lost_messages", "integer", "The offsets that had been deleted before it could read them"),
    ("last_refusal last_loss", "string?", "Which they were, and why"),
];

const LOSSES: Fields = &[
    ("rows", "integer", "The labelled rows that both had answered"),
    ("champion_loss challenger_loss", "number?", "The mean on those rows"),
    ("difference", "number?", "Below 0, the challenger did better"),
    ("interval", "number[]?", "The ends of the difference's 95% interval"),
];

const COMPARISON: Fields = &[
    ("champion", "string", "Its name"),
    ("metric", "string", "`log_loss`, or in regression `mae`"),
    ("later_half", "Losses", "Without the rows on which a new challenger was still learning"),
    ("better", "string?", "`challenger` or `champion`, once the later half shows which"),
    ("events_behind", "integer", "The champion's events that it has yet to take"),
    ("missed_events refused_events", "integer", "Those that had left the log, or that it refused"),
];

const IMPORTANCE: Fields = &[
    ("column", "string", "The feature's name"),
    ("mean_effect share", "number", "The mean size of its effect, and that as a share of all"),
];

const EXPLANATION: Fields = &[
    ("class", "string", "Multiclass: the predicted class, which is explained against all others"),
    ("total", "number?", "The answer as log-odds, or in regression in the label's unit"),
    ("base", "number?", "The same for a usual recent row. It and the effects add up to `total`"),
    ("effects", "Effect[]", "One for each feature, the largest first"),
];

const EFFECT: Fields = &[
    ("column", "string", "The feature's name"),
    ("value", "AnyScalar?", "What the model saw in it"),
    ("effect", "number", "How far that moved the answer"),
    ("words", "array[]", "In text: pairs of a word and its own effect"),
];

fn schema(kind: &str) -> Value {
    if let Some(kind) = kind.strip_suffix('?') {
        json!({"anyOf": [schema(kind), {"type": "null"}]})
    } else if let Some(kind) = kind.strip_suffix("[]") {
        json!({"type": "array", "items": schema(kind)})
    } else if let Some(kind) = kind.strip_suffix("{}") {
        json!({"type": "object", "additionalProperties": schema(kind)})
    } else if kind.starts_with(char::is_uppercase) {
        json!({"$ref": format!("#/components/schemas/{kind}")})
    } else {
        json!({"type": kind})
    }
}

fn object(parts: &[Fields]) -> Value {
    let mut properties = Map::new();
    for &(keys, kind, meaning) in parts.iter().copied().flatten() {
        let mut property = schema(kind);
        property["description"] = meaning.into();
        properties.extend(keys.split(' ').map(|key| (key.to_owned(), property.clone())));
    }
    json!({"type": "object", "properties": properties})
}

pub fn schemas() -> [(&'static str, Value); 10] {
    [
        ("Status", object(&[STATUS])),
        ("LabelDelays", object(&[LABEL_DELAYS])),
        ("Feed", object(&[FEED])),
        ("Kafka", object(&[KAFKA])),
        ("Losses", object(&[LOSSES])),
        ("Comparison", object(&[LOSSES, COMPARISON])),
        ("Importance", object(&[IMPORTANCE])),
        ("Effect", object(&[EFFECT])),
        ("Explanation", json!({"allOf": [schema("Answer"), object(&[EXPLANATION])]})),
        ("Explanations", json!({"oneOf": [schema("Explanation"), schema("Explanation[]")]})),
    ]
}
