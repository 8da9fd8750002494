//! What to read, and how.

use std::fmt;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use stream_core::Task;

use crate::Frame;
use crate::kind::Kind;
use crate::number::Decimal;

/// Where rows come from.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Input {
    /// A file or a named pipe.
    Path(PathBuf),
    /// Standard input.
    Stdin,
    /// A table in memory.
    Frame(Frame),
}

impl Input {
    /// The input that a command-line argument names: `-` is standard input.
    pub fn from_arg(arg: &Path) -> Self {
        if arg == Path::new("-") { Self::Stdin } else { Self::Path(arg.to_owned()) }
    }

    /// Whether it can be read more than once, as a pipe cannot.
    pub fn is_stored(&self) -> bool {
        match self {
            Self::Path(path) => path.is_file() || path.is_dir(),
            Self::Stdin => false,
            Self::Frame(_) => true,
        }
    }
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => path.display().fmt(f),
            Self::Stdin => f.write_str("standard input"),
            Self::Frame(frame) => f.write_str(&frame.name),
        }
    }
}

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// A label, then index:value pairs
    Libsvm,
    /// A table whose delimiter is found from its first rows
    Csv,
    /// A table separated by tabs
    Tsv,
    /// Weka's and MOA's format, dense or sparse
    Arff,
    /// Vowpal Wabbit text
    Vw,
    /// One JSON object a line
    Jsonl,
    /// Apache Parquet
    Parquet,
    /// An Excel workbook
    Xlsx,
}

impl Format {
    /// The format that a file's name stands for, if any.
    pub fn by_name(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let mut endings = name.rsplit('.').take(name.matches('.').count());
        match endings
            .find(|ending| !matches!(*ending, "gz" | "gzip" | "zst" | "zstd" | "bz2" | "xz"))?
        {
            "svm" | "libsvm" | "svmlight" => Some(Self::Libsvm),
            "csv" | "tsv" | "tab" => Some(Self::Csv),
            "arff" => Some(Self::Arff),
            "vw" => Some(Self::Vw),
            "jsonl" | "ndjson" | "json" => Some(Self::Jsonl),
            "parquet" | "pq" => Some(Self::Parquet),
            "xlsx" | "xlsm" => Some(Self::Xlsx),
            _ => None,
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Libsvm => "LIBSVM",
            Self::Csv => "CSV",
            Self::Tsv => "TSV",
            Self::Arff => "ARFF",
            Self::Vw => "Vowpal Wabbit text",
            Self::Jsonl => "JSON Lines",
            Self::Parquet => "Parquet",
            Self::Xlsx => "Excel workbook",
        })
    }
}

/// How a table's cells are quoted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Quotes {
    /// A quote within quotes is written twice
    Double,
    /// A quote within quotes follows a backslash
    Backslash,
    /// A quote is a character like any other
    None,
}

/// Which features a reader may derive without being asked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Deriving {
    /// Words from text, the calendar from a lone column of dates that is in order, and
    /// what other dates give beside a clock.
    #[default]
    Freely,
    /// The same, where labels go by the clock, so that every row must have a time.
    ForTiming,
    /// None.
    Nothing,
}

/// Whether the input holds labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Labels {
    /// A table must have a label column. Single rows may still lack a label.
    #[default]
    Required,
    /// The label column may be absent, as when predicting.
    Optional,
    /// Every column is a feature.
    None,
}

/// How to read an input. Whatever is not set is decided from the input itself.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::Args))]
#[cfg_attr(feature = "clap", command(about = None, long_about = None))]
#[serde(rename_all = "kebab-case", default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ReadOptions {
    /// The label column. Default: the one named label, class, target or y, else the last
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", help_heading = INPUT))]
    pub label: Option<String>,

    /// The task: binary (classification), multiclass or regression. Default: the loaded model's,
    /// else what the first labels show
    #[cfg_attr(feature = "clap", arg(long, help_heading = INPUT))]
    pub task: Option<Task>,

    /// The label value that counts as positive; every other value is then negative
    #[cfg_attr(feature = "clap", arg(long, value_name = "VALUE", help_heading = INPUT))]
    #[cfg_attr(feature = "clap", arg(allow_negative_numbers = true))]
    pub positive: Option<String>,

    /// Columns to leave out
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", help_heading = INPUT))]
    #[cfg_attr(feature = "clap", arg(value_delimiter = ','))]
    pub drop: Vec<String>,

    /// Columns whose values are categories even though they look like numbers or dates
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", help_heading = INPUT))]
    #[cfg_attr(feature = "clap", arg(value_delimiter = ','))]
    pub categorical: Vec<String>,

    /// Columns whose words are features. Default: those of mostly distinct phrases
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", help_heading = INPUT))]
    #[cfg_attr(feature = "clap", arg(value_delimiter = ','))]
    pub text: Vec<String>,

    /// Columns of dates, besides the clock, whose hour, weekday and month are features
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", help_heading = INPUT))]
    #[cfg_attr(feature = "clap", arg(value_delimiter = ','))]
    pub calendar: Vec<String>,

    /// Pairs of columns whose combinations are features
    #[cfg_attr(feature = "clap", arg(long, value_name = "A:B,C:D", help_heading = INPUT))]
    #[cfg_attr(feature = "clap", arg(value_delimiter = ','))]
    pub cross: Vec<String>,

    /// A column of sample weights: a row of weight 2 counts twice, and one of 0 is not learned
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", help_heading = INPUT))]
    pub weight: Option<String>,

    /// A column that identifies each row. It is copied to the predictions, and a row that comes
    /// again gets its first answer and is not learned twice
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", help_heading = INPUT))]
    pub id: Option<String>,

    /// The clock: a column of dates, times or Unix seconds, whose hour, weekday and month are
    /// features. Default: the only column of dates, if it is in order
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", help_heading = TIME))]
    pub time: Option<String>,

    /// How times are written, if that is unclear: day-first, month-first, excel, unix, unix-ms,
    /// unix-us, unix-ns, or a pattern such as "%d/%m/%Y %H:%M"
    #[cfg_attr(feature = "clap", arg(long, value_name = "FORMAT", help_heading = TIME))]
    pub date_format: Option<String>,

    /// A column that says when each row's label became known. It is learned then, and not before
    #[cfg_attr(feature = "clap", arg(long, value_name = "COLUMN", help_heading = TIME))]
    pub label_time: Option<String>,

    /// A table of outcomes, in any format and order: the --id, the label, and perhaps the
    /// --label-time. Rows that have none yet are predicted and held
    #[cfg_attr(feature = "clap", arg(long = "labels", value_name = "FILE", help_heading = TIME))]
    #[cfg_attr(feature = "clap", arg(value_parser = input_parser()))]
    #[serde(skip)]
    pub outcomes: Option<Input>,

    /// Read events: a row without a label is predicted and held, and a later row with its --id and
    /// a label is that label
    #[cfg_attr(feature = "clap", arg(long, help_heading = TIME))]
    pub join: bool,

    /// The format. Default: from the extension, else from the first rows
    #[cfg_attr(feature = "clap", arg(long, help_heading = INPUT))]
    pub format: Option<Format>,

    /// The name of a workbook's sheet. Default: the only one that holds a table
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", help_heading = INPUT))]
    pub sheet: Option<String>,

    /// The text encoding, such as windows-1252. Default: UTF-8, or what a byte-order mark says
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", help_heading = INPUT))]
    pub encoding: Option<String>,

    /// What separates the cells of a table: one character, `tab` or `space`
    #[cfg_attr(feature = "clap", arg(long, value_name = "CHAR", help_heading = INPUT))]
    pub delimiter: Option<String>,

    /// How a table's cells are quoted. Default: double
    #[cfg_attr(feature = "clap", arg(long, value_name = "STYLE", help_heading = INPUT))]
    pub quotes: Option<Quotes>,

    /// Whether a table starts with a row of column names. Without one, columns are named 0, 1, ...
    #[cfg_attr(feature = "clap", arg(long, value_name = "yes|no", help_heading = INPUT))]
    #[cfg_attr(feature = "clap", arg(value_parser = clap::builder::BoolishValueParser::new()))]
    #[cfg_attr(feature = "clap", arg(hide_possible_values = true))]
    pub header: Option<bool>,

    /// The decimal mark of a table's numbers
    #[cfg_attr(feature = "clap", arg(long, value_name = "MARK", help_heading = INPUT))]
    pub decimal: Option<Decimal>,

    /// The cells of CSV that are missing, besides empty ones; '' for none. Default: the loaded
    /// model's, else NA, N/A, NaN, null, ? and the like
    #[cfg_attr(feature = "clap", arg(long, value_name = "A,B", help_heading = INPUT))]
    #[cfg_attr(feature = "clap", arg(value_delimiter = ',', allow_hyphen_values = true))]
    pub missing: Option<Vec<String>>,

    /// Hash features into 2^BITS buckets (1 to 30), which bounds memory for endless vocabularies
    #[cfg_attr(feature = "clap", arg(long, value_name = "BITS", help_heading = INPUT))]
    pub hash_bits: Option<u8>,

    /// Go on past rows that cannot be read, and report their count
    #[cfg_attr(feature = "clap", arg(long, help_heading = INPUT))]
    pub skip_bad_rows: bool,

    /// Refuse a row longer than this
    #[cfg_attr(feature = "clap", arg(long, value_name = "BYTES", help_heading = INPUT))]
    #[cfg_attr(feature = "clap", arg(default_value_t = MAX_ROW_BYTES))]
    pub max_row_bytes: usize,

    /// Refuse an input with more distinct features than this
    #[cfg_attr(feature = "clap", arg(long, value_name = "COUNT", help_heading = INPUT))]
    #[cfg_attr(feature = "clap", arg(default_value_t = MAX_FEATURES))]
    pub max_features: usize,

    /// Whether the input holds labels. The caller's job decides this, so it is not a flag or a key.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub labels: Labels,

    /// If it names any, a table of several columns has no features but these, in any letter case.
    /// They need not exist. Like `labels`, it follows from the caller's job.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub only: Vec<String>,

    /// Which features may be derived unasked.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub deriving: Deriving,

    /// Whether the first labels decide a task that nothing else does. Otherwise it is binary.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub infers_task: bool,

    /// The label of a row whose wait ends, which must be a class even if no row has it.
    #[cfg_attr(feature = "clap", arg(skip))]
    #[serde(skip)]
    pub default_label: Option<String>,
}

#[cfg(feature = "clap")]
const INPUT: &str = "Reading the input";
#[cfg(feature = "clap")]
const TIME: &str = "Time and late labels";
#[cfg(feature = "clap")]
fn input_parser() -> impl clap::builder::TypedValueParser<Value = Input> {
    use clap::builder::{PathBufValueParser, TypedValueParser};
    PathBufValueParser::new().map(|path| Input::from_arg(&path))
}

const MAX_ROW_BYTES: usize = 64 << 20;
pub(crate) const MAX_FEATURES: usize = 1 << 26;

impl Default for ReadOptions {
    fn default() -> Self {
        Self {
            label: None,
            task: None,
            positive: None,
            drop: Vec::new(),
            categorical: Vec::new(),
            text: Vec::new(),
            calendar: Vec::new(),
            cross: Vec::new(),
            weight: None,
            id: None,
            time: None,
            date_format: None,
            label_time: None,
            outcomes: None,
            join: false,
            format: None,
            sheet: None,
            encoding: None,
            delimiter: None,
            quotes: None,
            header: None,
            decimal: None,
            missing: None,
            hash_bits: None,
            skip_bad_rows: false,
            max_row_bytes: MAX_ROW_BYTES,
            max_features: MAX_FEATURES,
            labels: Labels::Required,
            only: Vec::new(),
            deriving: Deriving::Freely,
            infers_task: false,
            default_label: None,
        }
    }
}

impl ReadOptions {
    /// Only those that say how the input's bytes are read as cells.
    pub(crate) fn of_the_format(&self) -> Self {
        let Self { format, quotes, header, decimal, max_row_bytes, .. } = *self;
        let (sheet, encoding) = (self.sheet.clone(), self.encoding.clone());
        let delimiter = self.delimiter.clone();
        Self {
            format,
            sheet,
            encoding,
            delimiter,
            quotes,
            header,
            decimal,
            max_row_bytes,
            ..Self::default()
        }
    }

    /// Those for the table of outcomes, which has a format of its own.
    pub(crate) fn for_outcomes(&self) -> Self {
        let (format, sheet, delimiter, quotes, header, decimal) = Default::default();
        Self { format, sheet, delimiter, quotes, header, decimal, ..self.clone() }
    }

    /// Every column that an option names, with the kind that the option gives it.
    pub(crate) fn declared_columns(&self) -> impl Iterator<Item = (&str, Kind)> {
        let lists = [
            (&self.categorical[..], Kind::Categorical),
            (&self.text[..], Kind::Text),
            (&self.calendar[..], Kind::Calendar),
            (&self.drop[..], Kind::Dropped),
            (self.time.as_slice(), Kind::Time),
            (self.label_time.as_slice(), Kind::LabelTime),
            (self.id.as_slice(), Kind::Id),
            (self.weight.as_slice(), Kind::Weight),
            (self.label.as_slice(), Kind::Label),
        ];
        lists
            .into_iter()
            .flat_map(|(names, kind)| names.iter().map(move |name| (name.trim(), kind)))
    }
}
