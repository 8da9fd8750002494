//! A model's report as HTML. The model stands still while that is drawn, so it is kept for a while.

use std::time::Instant;

use driftline::Engine;
use report::{Page, Section};

use crate::settings::json_key;

/// A drawing is kept for so many times as long as it took.
const KEPT_FOR: u32 = 100;

pub struct Drawing {
    pub sections: Vec<Section>,
    /// The model's latest event then.
    event: u64,
    stale_at: Instant,
}

impl Drawing {
    pub fn of(engine: &Engine, warnings: &[String], event: u64) -> Self {
        let (start, mut page) = (Instant::now(), Page::new(""));
        for warning in warnings {
            page.warning(&format!("Warning: {warning}."));
        }
        engine.add_report_to(&mut page, json_key);
        Self { sections: page.into_sections(), event, stale_at: start + KEPT_FOR * start.elapsed() }
    }

    pub fn is_stale(&self, event: u64) -> bool {
        self.event != event && self.stale_at < Instant::now()
    }
}
