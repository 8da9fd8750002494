//! How a record differs from those before it.

use std::collections::BTreeSet;

use stream_core::{Message, message};

use crate::error::list;

/// So many of a record's new names are kept.
const MOST_UNKNOWN: usize = 10;

/// What was amiss with the names of the latest record.
#[derive(Clone, Debug, Default)]
pub struct Oddities {
    /// The columns that records have always had and it lacked. They count as missing.
    pub absent: Vec<String>,
    /// Its first few names that the model had never met, once the model expects any.
    pub unknown: Vec<String>,
    warned_of: BTreeSet<String>,
}

impl Oddities {
    #[inline]
    pub(super) fn clear(&mut self) {
        self.absent.clear();
        self.unknown.clear();
    }

    pub(super) fn add_unknown(&mut self, names: impl Iterator<Item = Vec<u8>>) {
        let names = names.take(MOST_UNKNOWN);
        self.unknown.extend(names.map(|name| String::from_utf8_lossy(&name).into_owned()));
    }

    /// Nothing if each of the absent columns has had its warning.
    #[inline]
    pub(super) fn warning(&mut self) -> Option<Message> {
        let is_news = |name: &&String| !self.warned_of.contains(*name);
        let news: Vec<_> = self.absent.iter().filter(is_news).cloned().collect();
        if news.is_empty() {
            return None;
        }
        let suspects = match list(self.unknown.iter().map(|name| &**name)) {
            none if none.is_empty() => none,
            names => format!("; check the spelling, as it had the new {names}"),
        };
        let names = list(news.iter().map(|name| &**name));
        self.warned_of.extend(news);
        Some(message!(
            "a row lacked {}, which rows have always had, so that counts as missing{}",
            names,
            suspects
        ))
    }
}
