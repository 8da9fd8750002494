//! Files and pipes to rows.
//!
//! A [`Reader`] turns LIBSVM, CSV, ARFF, Vowpal Wabbit text, JSON Lines or Parquet into batches of
//! rows, and [`ReadAhead`] does so on another thread. Both grow a [`Schema`], which records what
//! each feature index means and belongs in a saved model. An [`Encoder`] builds the same rows from
//! values in memory.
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
//! assert_eq!(labels, [Some(true), Some(false)]);
//! assert_eq!(reader.schema().feature_name(1), "4000000000");
//! # Ok::<(), stream_io::InputError>(())
//! ```

mod cell;
mod context;
mod date;
mod encoder;
mod error;
mod formats;
mod label_survey;
mod number;
mod options;
mod parts;
mod read_ahead;
mod reader;
mod recent;
mod returning_ids;
mod scan;
mod schema;
mod sink;
mod source;
mod survey;
mod table;
mod task_choice;
mod time_cell;

pub use encoder::{Encoder, Name, Sample, Value};
pub use error::InputError;
pub use options::{Decimal, Deriving, Format, Input, Labels, Quotes, ReadOptions};
pub use read_ahead::{Fetched, ReadAhead};
pub use reader::Reader;
#[doc(hidden)]
pub use schema::Origin;
pub use schema::{Schema, Trial};
