//! Results go to standard output; progress, notes and warnings go to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use indicatif::{ProgressBar, ProgressStyle};
pub use report::words::{count, counted};

/// Prints a result.
pub fn print(text: impl Display) -> io::Result<()> {
    writeln!(io::stdout(), "{}", text.to_string().trim_end())
}

/// Prints a remark. If nobody is there to read it, the work goes on.
pub fn note(text: impl Display) {
    writeln!(io::stderr(), "{}", text.to_string().trim_end()).ok();
}

pub fn warn(text: impl Display) {
    note(format_args!("warning: {text}"));
}

/// Whether the error is only that the next program in a pipeline has had enough.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// A bar on a terminal, and nothing elsewhere. It clears itself when dropped.
pub fn progress_bar(total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), "{bar:30} {percent:>3}%  {eta} left  {msg}"),
        None => (ProgressBar::no_length(), "{spinner} {elapsed}  {msg}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the template is well formed"))
}
