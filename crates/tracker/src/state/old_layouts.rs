//! The structs of model formats 1 and 2. They are frozen, and use no type that may change.
//!
//! Each is read by position, and written by name as version 1 of its record. What is packed within
//! [`Bulk`] goes by position in both, so it needs no names.

use serde::{Deserialize, Serialize};
use stream_core::state::bulk;

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent, bound(serialize = "T: Serialize"))]
pub struct Bulk<T>(#[serde(serialize_with = "bulk::serialize")] T);

/// Declares structs. The fields after a semicolon are read, but are no part of the record.
macro_rules! frozen {
    ($($name:ident { $($field:ident: $type:ty),* $(; $($gone:ident: $gone_type:ty),*)? })*) => {$(
        #[derive(Default, Serialize, Deserialize)]
        pub struct $name {
            $(pub $field: $type,)*
            $($(#[serde(skip_serializing)] pub $gone: $gone_type,)*)?
        }
    )*};
}

type Lanes = [f32; 8];
/// Means and variances.
type Cell = [Lanes; 2];
/// A target and a weight.
type Label = [f32; 2];
/// The features, and the indices that are missing.
type Row = (Vec<(u32, u32, f64)>, Vec<u32>);
/// The index, mean, variance, gain, count, misfits, absence and last row of a centred feature.
type Centred = (u32, f64, f64, f64, u16, u8, f32, u16);
/// Branches of a column, a set of bins and two children, then the values of the leaves.
type Tree = ([(u8, [u32; 8], [u8; 2]); 32], Vec<f32>);
/// A place in the row, the kind of its bins, and their edges or codes.
type Column = (u8, u32, Vec<f32>);
type WeightedRows = Vec<(Row, f64)>;

#[derive(Serialize, Deserialize)]
pub enum Source {
    Number,
    Indicator,
    Category(u32),
    Minute(u32),
    Weekday(u32),
    Month(u32),
}

#[derive(Default, Serialize, Deserialize)]
pub enum Objective {
    #[default]
    Squared,
    Logistic,
    Softmax(u8),
}

#[derive(Default, Serialize, Deserialize)]
pub enum Role {
    #[default]
    LongTerm,
    Recent,
}

#[derive(Serialize, Deserialize)]
pub enum ClassWeights {
    Factored([UsualWeight; 2]),
    Literal,
}

#[derive(Deserialize)]
pub enum Stage {
    Gathering(FirstRows),
    Learning(LabelScale, Box<Regression>),
}

// Of more than one task.
frozen! {
    Scaler {
        units: Bulk<Vec<(f32, u8, u8, u16, u16, u16)>>, columns: Bulk<Vec<Centred>>, offered: u64,
        rows: u64
    }
    Block { means: Bulk<[Lanes; 16]>, covariance: Bulk<Box<[[Lanes; 16]; 16]>> }
    Filter { weights: Bulk<Vec<f32>>, covariance: Bulk<Vec<f32>>, labels: u32 }
    Mixer { weights: Bulk<Lanes>, habit: Bulk<Lanes> }
    Alarm { usual: f32, count: u32, excess: f32 }
    Layout { sources: Bulk<Vec<Source>>, columns: Bulk<Vec<u8>>; _shared: Vec<u8>, _ones: u64 }
    Keys { keys: Bulk<Vec<Vec<u8>>>, group_counts: [u8; 12] }
    Window { columns: Bulk<Vec<Vec<f32>>>, labels: Bulk<Vec<Label>>, end: u64 }
    Ensemble { columns: Bulk<Vec<Column>>, intercepts: Vec<f32>, trees: Bulk<Vec<Tree>> }
    Plan { most_trees: u16, most_leaves: u8, rate: f32 }
    Scores { objective: Objective, labels: Bulk<Vec<Label>>, predictions: Bulk<Vec<f32>> }
    Fit {
        plan: Plan, end: u64, scores: Scores, unbinned: Bulk<Vec<(u8, u32)>>,
        binned: Bulk<Vec<Vec<u8>>>, ensemble: Ensemble, recent_gain: f32
    }
    Pace { labels_since_row: u32, owed: u32 }
}

// The tabular experts.
frozen! {
    TargetStatistics { groups: Bulk<Vec<(u64, [Lanes; 2])>> }
    Crossfade { old: Ensemble, new: Ensemble, since: u64, rows: u64 }
    TabularTrees { ensembles: [Crossfade; 2], due: [u64; 2], drifted_at: u64 }
    Blend { block: Block, mixer: Mixer, observations: u8 }
    Tabular {
        link: u32, parts: u16, is_fit_paused: bool, layout: Layout, keys: Keys,
        statistics: TargetStatistics, window: Window, trees: TabularTrees, fit: Option<(Role, Fit)>,
        filter: Filter, blend: Blend, batch_blend: Mixer, pace: Pace
    }
}

// Binary classification.
frozen! {
    BinaryBank {
        pages: Bulk<Vec<([Cell; 32], [[f32; 2]; 32])>>, context: Bulk<[(Cell, [f32; 2]); 2]>
    }
    Selection { features: Vec<u32>; _places: Vec<u8> }
    Joint { block: Block, selection: Selection, lag: Lanes, age: Lanes }
    Forest {
        trees: Bulk<[([u8; 16], [f32; 16]); 16]>, leaves: Bulk<Box<[[Cell; 16]; 16]>>, grown: u64,
        selection: Selection, window: Bulk<Vec<f32>>, labels: Bulk<Vec<Label>>, kept: u64,
        credit: Bulk<Vec<f32>>, emphasis: Bulk<Vec<f32>>
    }
    BinaryNeighbours { classes: Bulk<[(Vec<Lanes>, Vec<Lanes>, u64); 2]> }
    PeriodicGate { losses: [f32; 3], since_trial: u32, since_growth: u32, rows: u64 }
    Memory { information: f32, usual: f32, evidence: f32, quiet: u16 }
    Online {
        scaler: Scaler, bank: BinaryBank, joint: Joint, forest: Forest,
        neighbours: BinaryNeighbours, stack: Block, mixers: [Mixer; 7], gate: PeriodicGate,
        memory: Memory, last_label: f32, mean_weight: f32, labels: u64, next_review: u64
    }
    UsualWeight { logarithm: f64, rows: u32 }
    Sample { rows: Bulk<WeightedRows> }
    BinaryLabelOrder { last: bool, pairs: [[u64; 2]; 2], is_harmless: bool, samples: [Sample; 2] }
    BackoffGate { losses: [f32; 2], scored: u32, labels: u64, last_earned: u64, until: u64 }
    FlipGuard { lead: f32, variance: f32 }
    GatedTabular {
        tabular: Tabular, labels: u64, mean_weight: f32, mean_lateness: f32, is_trace_lost: bool,
        last_censored: Option<u64>, gate: BackoffGate, flip_guard: FlipGuard
    }
}

// Multiclass classification.
frozen! {
    Softmax { weights: Bulk<Vec<Vec<(u32, f32, f32)>>> }
    ClassStatistics {
        classes: Bulk<Vec<([f32; 3], u64)>>, groups: Bulk<Vec<(u64, [(u32, f32); 6])>>, labels: u64
    }
    ClassNeighbours {
        axes: Bulk<Vec<(u8, Vec<f32>, Vec<f32>, f32)>>, rows: Bulk<Vec<([[u8; 32]; 2], u32)>>
    }
    Reranker { filter: Filter; _is_batch: bool }
    ClassLabelOrder {
        last: Option<u32>, runs: u64, is_mixed: bool, classes: Bulk<Vec<(u64, WeightedRows)>>
    }
    Multiclass {
        parts: u16, is_trace_lost: bool, scaler: Scaler, layout: Layout, keys: Keys, window: Window,
        softmax: Softmax, statistics: ClassStatistics, neighbours: ClassNeighbours,
        ensemble: Ensemble, classes: Vec<u32>, fit: Option<(Fit, Vec<u32>)>, due: u64,
        reranker: Reranker, batch_reranker: Reranker, pace: Pace, alarm: Alarm, mean_weight: f32,
        label_order: ClassLabelOrder
    }
}

// Regression.
frozen! {
    FirstRows { rows: Bulk<Vec<(Row, f64, f64)>> }
    LabelScale {
        origin: f64, size: f64, range: [f64; 2], last: f64, misfits: f64, floor: (f64, u32)
    }
    RegressionBank { level: Bulk<Cell>, joint: Filter, weights: Bulk<Vec<Cell>> }
    Regression {
        scaler: Scaler, bank: RegressionBank, mixer: Mixer, slow_mixer: Mixer, tabular: Tabular,
        squares: [f32; 3], mean_weight: f32, mean_lateness: f32, alarm: Alarm, labels: u64
    }
}
