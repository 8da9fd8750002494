//! State of model formats 1 and 2, rewritten with version 1 of every section of format 3.
//!
//! This is as frozen as the layouts that it reads. Later versions go on from what it writes.

// `fields!` names the type of each field after the field.
#![allow(non_camel_case_types)]

use serde::Serialize;
use stream_core::{Section, StateError, StateReader, StateWriter};

use super::old_layouts as old;

type Upgraded = Result<(), StateError>;

const fn first(name: &str) -> Section<'_> {
    Section::new(name, 1)
}

/// Writes records, each in a section of its own.
macro_rules! records {
    ($out:ident, $kind:ident: $($name:literal => $record:expr),* $(,)?) => {
        $($out.record(Section::$kind($name, 1), &$record);)*
    };
}

/// A record whose fields are these variables.
macro_rules! fields {
    ($($field:ident),*) => {{
        #[derive(Serialize)]

        struct Record<$($field),*> { $($field: $field),* }
        Record { $($field),* }
    }};
}

pub fn scaler(input: &mut StateReader<'_>, out: &mut StateWriter) -> Upgraded {
    records!(out, new: "scaler" => input.read::<old::Scaler>()?);
    Ok(())
}

/// Format 1 has the online experts alone, and format 2 gained its sections one by one.
pub fn binary(input: &mut StateReader<'_>, out: &mut StateWriter) -> Upgraded {
    let online: old::Online = input.read()?;
    let old::Online { labels, mean_weight, last_label, next_review, .. } = online;
    let mean_lateness: f32 = input.section(first("lateness"), StateReader::read)?.unwrap_or(0.0);
    let class_weights = match input.section(first("class weights"), StateReader::read)? {
        Some(saved) => saved,
        None if labels > 0 && mean_weight != 1.0 => old::ClassWeights::Literal,
        None => old::ClassWeights::Factored(Default::default()),
    };
    let order = input.section(first("label order"), StateReader::read::<old::BinaryLabelOrder>)?;
    let order = order.unwrap_or_default();
    let gated = input.section(first("table"), StateReader::read)?;
    out.section(first("auto"), |out| {
        out.section(first("online"), |out| {
            records!(out, new:
                "scaler" => online.scaler, "bank" => online.bank, "joint" => online.joint,
                "forest" => online.forest, "neighbours" => online.neighbours,
                "stack" => online.stack, "mixers" => online.mixers, "periodic gate" => online.gate,
                "memory" => online.memory,
                "sample weights" => fields!(labels, mean_weight, mean_lateness),
                "progress" => fields!(last_label, next_review),
            );
        });
        records!(out, new: "class weights" => class_weights, "label order" => order);
        if let Some(gated) = gated {
            out.section(first("gated tabular"), |out| gated_tabular(gated, out));
        }
    });
    Ok(())
}

fn gated_tabular(old: old::GatedTabular, out: &mut StateWriter) {
    let old::GatedTabular { labels, mean_weight, mean_lateness, .. } = old;
    let (is_trace_lost, last_censored) = (old.is_trace_lost, old.last_censored);
    let is_fit_paused = old.tabular.is_fit_paused;
    tabular(old.tabular, out);
    records!(out, new:
        "sample weights" => fields!(labels, mean_weight, mean_lateness),
        "backoff gate" => old.gate, "flip guard" => old.flip_guard,
        "progress" => fields!(is_trace_lost, last_censored, is_fit_paused),
    );
}

fn tabular(mut old: old::Tabular, out: &mut StateWriter) {
    // A fit that was under way is begun again.
    old.fit.into_iter().for_each(|(role, _)| old.trees.due[role as usize] = 0);
    out.section(first("tabular"), |out| {
        records!(out, new:
            "layout" => old.layout, "keys" => old.keys, "target statistics" => old.statistics,
        );
        out.section(first("boosting"), |out| {
            records!(out, new: "window" => old.window);
            records!(out, derived: "trees" => old.trees);
        });
        records!(out, new: "statistics filter" => old.filter, "pace" => old.pace);
        records!(out, derived: "blend" => old.blend, "batch blend" => old.batch_blend);
    });
}

pub fn multiclass(input: &mut StateReader<'_>, out: &mut StateWriter) -> Upgraded {
    let old: old::Multiclass = input.required_section(first("classes"), StateReader::read)?;
    let old::Multiclass { ensemble, classes, due, mean_weight, is_trace_lost, .. } = old;
    let due = if old.fit.is_some() { 0 } else { due };
    let (labels, mean_lateness) = (old.statistics.labels, 0.0);
    out.section(first("auto"), |out| {
        records!(out, new:
            "scaler" => old.scaler, "layout" => old.layout, "keys" => old.keys,
            "window" => old.window, "softmax" => old.softmax, "class statistics" => old.statistics,
            "neighbours" => old.neighbours,
        );
        out.section(first("boosting"), |out| {
            records!(out, derived: "trees" => fields!(ensemble, classes, due));
        });
        records!(out, new:
            "reranker" => old.reranker, "batch reranker" => old.batch_reranker, "pace" => old.pace,
            "alarm" => old.alarm, "sample weights" => fields!(labels, mean_weight, mean_lateness),
            "label order" => old.label_order, "progress" => fields!(is_trace_lost),
        );
    });
    Ok(())
}

pub fn regression(input: &mut StateReader<'_>, out: &mut StateWriter) -> Upgraded {
    let (is_trace_lost, scales, stage): (bool, u32, _) =
        input.required_section(first("number"), StateReader::read)?;
    out.section(first("auto"), |out| {
        records!(out, new: "progress" => fields!(is_trace_lost, scales));
        let (scale, old) = match stage {
            old::Stage::Gathering(rows) => return out.record(first("first rows"), &rows),
            old::Stage::Learning(scale, experts) => (scale, *experts),
        };
        let old::Regression { squares, labels, mean_weight, mean_lateness, .. } = old;
        records!(out, new:
            "label scale" => scale, "scaler" => old.scaler, "bank" => old.bank,
            "bank mixer" => old.mixer, "slow bank mixer" => old.slow_mixer,
        );
        tabular(old.tabular, out);
        records!(out, new:
            "errors" => fields!(squares),
            "sample weights" => fields!(labels, mean_weight, mean_lateness), "alarm" => old.alarm,
        );
    });
    Ok(())
}
