//! The declarations above `@data`.

use super::tokens::{Tokens, ends_word};
use crate::cell::MAX_CELLS;
use crate::error::{InputError, Result, quote, utf8};
use crate::formats::cells::Cells;
use crate::formats::words::line_length;
use crate::kind::Kind;
use crate::source::Lines;

pub(super) struct Attribute {
    pub(super) name: String,
    pub(super) kind: Kind,
    /// Whether its values may yet make it text, or the clock.
    pub(super) is_open: bool,
    /// What a sparse row means by leaving it out.
    pub(super) omitted: Vec<u8>,
}

/// Consumes the header, counting its lines in `line`.
pub(super) fn read(lines: &mut Lines, line: &mut u64) -> Result<Vec<Attribute>> {
    let mut attributes = Vec::new();
    loop {
        let Some(length) = line_length(lines.text()) else {
            if lines.has_ended() {
                return Err(InputError::new("there is no @data line; is the file cut short?"));
            }
            lines.wait().map_err(|error| error.at("line", *line))?;
            continue;
        };
        let is_last = declaration(&lines.text()[..length], &mut attributes)
            .map_err(|error| error.fatal().at("line", *line))?;
        lines.consume(length);
        *line += 1;
        if is_last {
            return Ok(attributes);
        }
    }
}

/// Takes in one line, and says whether it is `@data`.
fn declaration(line: &[u8], attributes: &mut Vec<Attribute>) -> Result<bool> {
    let mut tokens = Tokens(line.trim_ascii());
    if tokens.peek().is_none() {
        return Ok(false);
    }
    match &*word(&mut tokens)?.to_lowercase() {
        "@relation" => {}
        "@attribute" if attributes.len() < MAX_CELLS => attributes.push(attribute(&mut tokens)?),
        "@attribute" => {
            return Err(InputError::new(format!("there are more than {MAX_CELLS} attributes")));
        }
        "@data" if !attributes.is_empty() => return Ok(true),
        "@data" => return Err(InputError::new("no @attribute line comes before @data")),
        _ => return Err(Tokens(line.trim_ascii()).unexpected("@relation, @attribute or @data")),
    }
    Ok(false)
}

fn word(tokens: &mut Tokens<'_>) -> Result<String> {
    let mut cells = Cells::default();
    tokens.value(ends_word, &mut cells)?;
    Ok(utf8(cells.get(0))?.to_owned())
}

fn attribute(tokens: &mut Tokens<'_>) -> Result<Attribute> {
    let name = word(tokens)?;
    if tokens.take(b'{') {
        let mut values = Cells::default();
        tokens.value(|byte| byte == b',' || byte == b'}' || ends_word(byte), &mut values)?;
        return Ok(Attribute {
            name,
            kind: Kind::Categorical,
            is_open: false,
            omitted: values.get(0).to_vec(),
        });
    }
    let declared = word(tokens)?;
    // A range may follow a numeric type, as in `real[0,1]`.
    let (kind, omitted) = match declared.to_lowercase().split(['[', '(']).next() {
        Some("numeric" | "real" | "integer") => (Kind::Numeric, "0"),
        Some("string") => (Kind::Categorical, ""),
        Some("date") => (Kind::Date, ""),
        _ => {
            return Err(InputError::new(format!(
                "the type {} cannot be read; use numeric, string, date or a list in braces, and \
                 put quotes around a name with spaces",
                quote(declared)
            ))
            .in_column(name));
        }
    };
    Ok(Attribute { name, kind, is_open: kind != Kind::Numeric, omitted: omitted.into() })
}
