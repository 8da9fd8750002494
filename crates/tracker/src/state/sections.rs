//! The name and the present version of every section. A name is unique among its siblings.

use stream_core::Section;

// The outermost section of each learner. Its version also covers the traces in tickets.
pub const AUTO: Section = Section::new("auto", 2);

// Of more than one task.
pub const SCALER: Section = Section::new("scaler", 1);
pub const SAMPLE_WEIGHTS: Section = Section::new("sample weights", 1);
pub const ALARM: Section = Section::new("alarm", 1);
pub const LAYOUT: Section = Section::new("layout", 3);
pub const KEYS: Section = Section::new("keys", 2);
pub const BOOSTING: Section = Section::new("boosting", 1);
pub const WINDOW: Section = Section::new("window", 3);
pub const PENDING_TREES: Section = Section::derived("pending trees", 1);
pub const ARBITER: Section = Section::derived("arbiter", 1);
pub const PACE: Section = Section::new("pace", 1);

// The tabular experts.
pub const TABULAR: Section = Section::new("tabular", 1);
pub const TARGET_STATISTICS: Section = Section::new("target statistics", 1);
pub const TABULAR_TREES: Section = Section::derived("trees", 1);
pub const WAITING_ROWS: Section = Section::derived("waiting rows", 1);
pub const BATCH: Section = Section::derived("batch", 2);
pub const STATISTICS_FILTER: Section = Section::new("statistics filter", 1);
pub const BLEND: Section = Section::derived("blend", 1);
pub const BATCH_BLEND: Section = Section::derived("batch blend", 1);

// Binary classification.
pub const ONLINE: Section = Section::new("online", 1);
pub const BINARY_BANK: Section = Section::new("bank", 1);
pub const JOINT: Section = Section::new("joint", 1);
pub const FOREST: Section = Section::new("forest", 2);
pub const BINARY_NEIGHBOURS: Section = Section::new("neighbours", 1);
pub const STACK: Section = Section::new("stack", 1);
pub const MIXERS: Section = Section::new("mixers", 1);
pub const PERIODIC_GATE: Section = Section::new("periodic gate", 1);
pub const MEMORY: Section = Section::new("memory", 1);
pub const ONLINE_PROGRESS: Section = Section::new("progress", 1);
pub const CLASS_WEIGHTS: Section = Section::new("class weights", 1);
pub const BINARY_LABEL_ORDER: Section = Section::new("label order", 1);
pub const GATED_TABULAR: Section = Section::new("gated tabular", 1);
pub const BACKOFF_GATE: Section = Section::new("backoff gate", 1);
pub const FLIP_GUARD: Section = Section::new("flip guard", 1);
pub const GATED_PROGRESS: Section = Section::new("progress", 1);

// Multiclass classification.
pub const SOFTMAX: Section = Section::new("softmax", 1);
pub const STEADY_SOFTMAX: Section = Section::new("steady softmax", 1);
pub const CLASS_STATISTICS: Section = Section::new("class statistics", 1);
pub const CLASS_NEIGHBOURS: Section = Section::new("neighbours", 1);
pub const CLASS_TREES: Section = Section::derived("trees", 1);
pub const RERANKER: Section = Section::new("reranker", 1);
pub const BATCH_RERANKER: Section = Section::new("batch reranker", 1);
pub const CLASS_LABEL_ORDER: Section = Section::new("label order", 1);
pub const MULTICLASS_PROGRESS: Section = Section::new("progress", 1);

// Regression.
pub const REGRESSION_PROGRESS: Section = Section::new("progress", 2);
pub const FIRST_ROWS: Section = Section::new("first rows", 1);
pub const LABEL_SCALE: Section = Section::new("label scale", 2);
pub const SHELVED: Section = Section::new("shelved", 1);
pub const REGRESSION_BANK: Section = Section::new("bank", 1);
pub const BANK_MIXER: Section = Section::new("bank mixer", 1);
pub const SLOW_BANK_MIXER: Section = Section::new("slow bank mixer", 1);
pub const ERRORS: Section = Section::new("errors", 1);
