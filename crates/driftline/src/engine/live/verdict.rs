//! What is wrong with a feed, which comes before anything that its scores say.

use std::time::Duration;

use report::words::count;
use stream_core::Delay;

use super::{DELAY_BINS, LiveEngine};
use crate::{Level, Report, Verdict};

/// The shares of recent rows that may lack a feature, and of recent labels that may find no row.
const MOST_MISSING: f64 = 0.05;
const MOST_UNMATCHED: f64 = 0.25;
/// Labels are overdue once rows have come without any for so long, and for longer than 99% have taken.
const LEAST_SILENCE_SECONDS: i64 = 600;

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

impl LiveEngine {
    /// If the feed is broken, the verdict that takes the place of its `report`'s.
    pub fn verdict_on_feed(&self, report: &Report) -> Option<Verdict> {
        self.on_ids(report).or_else(|| self.on_features()).or_else(|| self.on_silence(report))
    }

    fn on_ids(&self, report: &Report) -> Option<Verdict> {
        // A label that only came before its row is no longer counted once that has come.
        let (recent, unmatched) =
            (self.feed().recent_unmatched, report.summary.arrivals.unmatched_labels);
        let is_broken = recent.share.min(unmatched as f64 / f64::from(recent.of)) > MOST_UNMATCHED;
        (recent.of > 0 && is_broken).then(|| {
            let reason = format!(
                "About {} of the latest labels matched no row, and {} in all. Check that labels and \
                 rows write their ids alike.",
                percent(recent.share),
                count(unmatched)
            );
            Verdict::new(Level::Bad, "Labels are not finding their rows", reason)
        })
    }

    fn on_features(&self) -> Option<Verdict> {
        let feed = Some(self.feed()).filter(|feed| feed.recent_missing.share > MOST_MISSING)?;
        let (commonest, _) = feed.missing_features.iter().max_by_key(|(_, rows)| **rows)?;
        let mut reason = format!(
            "About {} of the latest rows lacked a feature that rows have always had, most often `{}`.",
            percent(feed.recent_missing.share),
            commonest.escape_debug()
        );
        let new =
            feed.unknown_features.keys().take(3).map(|name| format!("`{}`", name.escape_debug()));
        let new = new.reduce(|list, name| format!("{list}, {name}"));
        reason.extend(new.map(|names| format!(" New names have come: {names}.")));
        Some(Verdict::new(Level::Bad, "A feature has gone missing", reason))
    }

    fn on_silence(&self, report: &Report) -> Option<Verdict> {
        let (feed, delays) = (self.feed(), self.label_delays());
        let silence =
            (feed.last_row_at?.unix_micros() - feed.last_label_at?.unix_micros()) / 1_000_000;
        let mut slower = delays.iter().sum::<u64>() / 100;
        let bin = delays.iter().rposition(|&labels| {
            let is_reached = labels > slower;
            slower = slower.saturating_sub(labels);
            is_reached
        })?;
        let usual = *DELAY_BINS.get(bin)?;
        (report.pending_rows > 0 && silence > LEAST_SILENCE_SECONDS.max(usual.into())).then(|| {
            let reason = format!(
                "Rows have come for {} minutes without a label, and {} are waiting. Until now, 99% \
                 of labels came within {}.",
                count(silence as u64 / 60),
                count(report.pending_rows),
                Delay::Time(Duration::from_secs(usual.into()))
            );
            Verdict::new(Level::Watch, "Labels are overdue", reason)
        })
    }
}
