//! Files and pipes to rows.
//!
//! A [`Reader`] turns LIBSVM, CSV, ARFF, Vowpal Wabbit text, JSON Lines, Parquet or a workbook into
//! batches of rows, and [`ReadAhead`] does so on another thread. Both grow a [`Schema`], which records
//! what each feature index means and belongs in a saved model. An [`Encoder`] builds the same rows
//! from values in memory.
//!
//! This crate is internal. Programs use the `driftline` crate.
//!
//! ```
//! use stream_core::Batch;
//! use stream_io::{ReadOptions, Reader};
//!
//! let text = "1 3:0.5 4000000000:2\n-1 3:1\n";
//! let mut reader = Reader::from_read(text.as_bytes(), "two.svm", &ReadOptions::default(), None)?;
//! let mut batch = Batch::default();
//! let mut labels = Vec::new();
//! while reader.fill(&mut batch)? {
//!     labels.extend(batch.iter().map(|record| record.label));
//! }
//! assert_eq!(labels, [Some(1.0), Some(0.0)]);
//! assert_eq!(reader.schema().feature_name(1), "4000000000");
//! # Ok::<(), stream_io::InputError>(())
//! ```

mod cell;
mod codes;
mod context;
mod date;
mod date_name;
mod date_spelling;
mod encoder;
mod error;
mod formats;
mod frame;
mod json;
mod kind;
mod label_survey;
mod long_table;
mod missing;
mod number;
mod opening;
mod options;
mod ordering;
mod partition;
mod parts;
mod period;
mod placeholder_date;
mod raw_rows;
mod read_ahead;
mod reader;
mod recent;
mod scan;
mod schema;
mod sink;
mod sorter;
mod source;
mod status;
mod survey;
mod table;
mod task_choice;
mod time_cell;
mod time_number;
mod zone;

pub use cell::Value;
pub use encoder::{Encoder, Name, Oddities, Sample};
pub use error::InputError;
pub use frame::{Frame, FrameCells};
pub use long_table::{LongTable, is_code};
pub use number::Decimal;
pub use options::{Deriving, Format, Input, Labels, Quotes, ReadOptions};
pub use ordering::id_order;
pub use parts::parts_of;
pub use period::Spelling;
pub use placeholder_date::placeholder_date;
pub use read_ahead::{Fetched, ReadAhead};
pub use reader::Reader;
pub use schema::{Origin, Schema, Trial};
pub use sorter::{Sorted, Sorter};
pub use status::Status;
