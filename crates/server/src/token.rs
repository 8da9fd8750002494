//! The bearer token, which is never an argument, as others can read those.

use std::path::Path;

use crate::error::Error;

const VARIABLE: &str = "DRIFTLINE_TOKEN";

pub fn find(file: Option<&Path>) -> Result<Option<String>, Error> {
    let (source, text) = match (file, std::env::var_os(VARIABLE)) {
        (Some(path), _) => {
            let text = std::fs::read_to_string(path);
            let cannot_read = |cause| Error(format!("cannot read {}: {cause}", path.display()));
            (path.display().to_string(), text.map_err(cannot_read)?)
        }
        (None, Some(text)) => (VARIABLE.to_owned(), text.to_string_lossy().into_owned()),
        (None, None) => return Ok(None),
    };
    let token = text.trim_start_matches('\u{feff}').trim();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Error(format!(
            "{source} must hold one token, of ASCII with no spaces; `openssl rand -hex 32` makes one"
        )));
    }
    Ok(Some(token.to_owned()))
}
