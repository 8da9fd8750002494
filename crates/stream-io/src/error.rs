//! What went wrong, where, and what to do about it.

use std::{fmt, io};

use stream_core::{Message, message};

/// An input that cannot be read. Its message gives the place, the text found and the remedy.
#[derive(Clone, Debug)]
pub struct InputError(Box<Details>);

#[derive(Clone, Debug, Default)]
struct Details {
    input: Option<String>,
    /// The word for the unit, "line" or "row", and its number.
    place: Option<(&'static str, u64)>,
    column: Option<String>,
    message: Message,
    skippable: bool,
    /// Whether skipping such rows is likelier to hide a wrong task than to help.
    is_not_to_skip: bool,
    io_kind: Option<io::ErrorKind>,
}

pub(crate) type Result<T, E = InputError> = std::result::Result<T, E>;

impl InputError {
    /// A fault that ends the reading.
    #[cold]
    pub(crate) fn new(message: impl Into<Message>) -> Self {
        Self(Box::new(Details { message: message.into(), ..Details::default() }))
    }

    /// A fault in one row, after which the next can still be read.
    #[cold]
    pub(crate) fn bad_row(message: impl Into<Message>) -> Self {
        let mut error = Self::new(message);
        error.0.skippable = true;
        error
    }

    pub(crate) fn repeated(column: impl AsRef<[u8]>) -> Self {
        Self::bad_row("it occurs twice in the row; keep one value").in_column(column)
    }

    pub(crate) fn io(doing: &str, cause: &io::Error) -> Self {
        let mut error = Self::new(format!("{doing}: {cause}"));
        error.0.io_kind = cause.raw_os_error().map(|_| cause.kind());
        error
    }

    pub(crate) fn fatal(mut self) -> Self {
        self.0.skippable = false;
        self
    }

    pub(crate) fn not_to_skip(mut self) -> Self {
        self.0.is_not_to_skip = true;
        self
    }

    pub(crate) fn in_input(mut self, name: &str) -> Self {
        self.0.input.get_or_insert_with(|| name.to_owned());
        self
    }

    pub(crate) fn at(mut self, unit: &'static str, number: u64) -> Self {
        self.0.place = Some((unit, number));
        self
    }

    /// The number of its line or row.
    pub(crate) fn number(&self) -> Option<u64> {
        self.0.place.map(|(_, number)| number)
    }

    pub(crate) fn in_column(mut self, name: impl AsRef<[u8]>) -> Self {
        self.0.column = Some(quote(name));
        self
    }

    /// Whether the fault lies in a single row, which `skip_bad_rows` would pass over.
    pub(crate) fn is_bad_row(&self) -> bool {
        self.0.skippable
    }

    /// The operating system's reason, if it was the one to refuse.
    pub fn io_kind(&self) -> Option<io::ErrorKind> {
        self.0.io_kind
    }

    /// The error of a row that stopped the reading, with the way to go on.
    pub(crate) fn offering_to_skip(mut self, options: Message) -> Self {
        if self.0.skippable && !self.0.is_not_to_skip {
            self.0.message =
                message!("{}. To go on past such rows, use {}", self.0.message, options);
        }
        self
    }
}

impl From<InputError> for Message {
    fn from(error: InputError) -> Self {
        let Details { input, place, column, message, .. } = *error.0;
        let place = place.map(|(unit, number)| format!("{unit} {number}"));
        let column = column.map(|name| format!("column {name}"));
        let parts: Vec<String> = [input, place, column].into_iter().flatten().collect();
        if parts.is_empty() { message } else { message!("{}: {}", parts.join(", "), message) }
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Message::from(self.clone()).fmt(f)
    }
}

impl std::error::Error for InputError {}

/// A user's text as it is shown in a message: short, and with no control character for a terminal
/// to obey.
pub(crate) fn quote(text: impl AsRef<[u8]>) -> String {
    format!("`{}`", printable(text.as_ref()))
}

pub(crate) fn printable(text: &[u8]) -> String {
    const MAX_BYTES: usize = 80;
    let mut shown = String::new();
    for c in String::from_utf8_lossy(&text[..text.len().min(MAX_BYTES)]).chars() {
        if c.is_control() { shown.extend(c.escape_default()) } else { shown.push(c) }
    }
    if text.len() > MAX_BYTES {
        shown.push_str("...");
    }
    shown
}

/// The first few of `names`, for a message.
pub(crate) fn list<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    const MAX_LISTED: usize = 12;
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(MAX_LISTED).map(|n| printable(n.as_bytes())).collect();
    match names.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Checks text that is about to be kept.
pub(crate) fn utf8(text: &[u8]) -> Result<&str> {
    str::from_utf8(text).map_err(|_| {
        InputError::new(message!(
            "{} is not UTF-8[; name the file's encoding, as in {--encoding windows-1252}]",
            quote(text)
        ))
    })
}
