//! The parts of the benchmark that can be run alone. Each prepares only what it needs.

use anyhow::Result;

use super::inputs::Inputs;
use super::measure::Job;
use super::tools::Tools;
use super::{jobs, nightly_jobs, path_jobs, scaling_jobs, series_jobs, server_jobs, task_jobs};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Group {
    /// Intrusion beside Vowpal Wabbit
    Intrusion,
    /// Spam beside Vowpal Wabbit
    Spam,
    /// Millions of features beside Vowpal Wabbit
    UrlShape,
    /// The parsers
    Readers,
    /// `flights` through each format and each option of the reader
    Paths,
    /// `ddm-ht` beside MOA's
    Moa,
    /// Python and Rust beside River
    InMemory,
    /// Each learner and detector beside its namesake
    Namesakes,
    /// The paper's Table 2 on one thread and on two
    Table2,
    /// 5 and 50 million rows into `auto`
    LongPipes,
    /// A million rows that wait for their labels
    Waiting,
    /// Ten million rows out of order, and a night after a short and a long history
    Nightly,
    /// Endless input under a cap on memory
    Limits,
    /// `auto` and `auto-fast` on the real tables, and `auto` of the latest release
    Tables,
    /// LightGBM and MOA's forest on the real tables, which takes about twenty minutes
    TablePeers,
    /// `driftline predict` on a million rows beside LightGBM
    Scoring,
    /// The slowest single row of each real table
    SlowestRow,
    /// Explanations of `rain`, and what watching it for changes costs
    Explaining,
    /// The table `news` beside `vw --oaa`
    News,
    /// The memory of 1,000 classes
    ManyClasses,
    /// Time and memory at ten times the rows, for each task
    Growth,
    /// The same at ten times the columns, the categories and the series
    Scaling,
    /// `driftline forecast` beside AutoETS and LightGBM on the real sets of series
    Series,
    /// `driftline forecast` of 100,000 series, and a week more
    ManySeries,
    /// `driftline serve` beside River behind uvicorn
    Serving,
    /// `driftline serve` with ten million events, and with 1,000 models
    ServingSize,
    /// Events from Kafka beside a Python consumer with River. The command needs its feature `kafka`
    Kafka,
    /// A model for each of 1,000 keys on Spark, beside River
    Spark,
}

impl Group {
    pub fn needs_tables(self) -> bool {
        matches!(
            self,
            Self::Paths
                | Self::Tables
                | Self::TablePeers
                | Self::Scoring
                | Self::SlowestRow
                | Self::Explaining
                | Self::News
                | Self::Serving
                | Self::ServingSize
                | Self::Kafka
                | Self::Spark
        )
    }

    pub fn jobs(self, tools: &Tools, inputs: &Inputs) -> Result<Vec<Job>> {
        let list = match self {
            Self::Intrusion => jobs::intrusion,
            Self::Spam => jobs::spam,
            Self::UrlShape => jobs::url_shape,
            Self::Readers => jobs::readers,
            Self::Paths => path_jobs::paths,
            Self::Moa => jobs::against_moa,
            Self::InMemory => jobs::in_memory,
            Self::Namesakes => jobs::namesakes,
            Self::Table2 => jobs::table2,
            Self::LongPipes => jobs::long_pipes,
            Self::Waiting => jobs::waiting_rows,
            Self::Nightly => nightly_jobs::nightly,
            Self::Limits => jobs::limits,
            Self::Tables => task_jobs::ours_on_tables,
            Self::TablePeers => task_jobs::peers_on_tables,
            Self::Scoring => task_jobs::scoring,
            Self::Scaling => scaling_jobs::ten_times,
            Self::SlowestRow => task_jobs::slowest_rows,
            Self::Explaining => task_jobs::explaining,
            Self::News => task_jobs::news,
            Self::ManyClasses => task_jobs::many_classes,
            Self::Growth => task_jobs::growth,
            Self::Series => series_jobs::real_sets,
            Self::ManySeries => series_jobs::many_series,
            Self::Serving => server_jobs::speed,
            Self::ServingSize => server_jobs::size,
            Self::Kafka => server_jobs::kafka,
            Self::Spark => server_jobs::spark,
        };
        list(tools, inputs)
    }
}
