//! A model's report as HTML. The model stands still while that is drawn, so it is kept for a while.

use std::time::Instant;

use driftline::Engine;
use report::Page;

use crate::settings::json_key;

/// A drawing is kept for so many times as long as it took.
const KEPT_FOR: u32 = 100;

pub struct Drawing {
    pub html: String,
    width: f64,
    stale_at: Instant,
}

impl Drawing {
    pub fn of(engine: &Engine, width: f64) -> Self {
        let (start, mut page) = (Instant::now(), Page::new("").with_figure_width(width));
        engine.add_report_to(&mut page, json_key);
        Self { html: page.into_body(), width, stale_at: start + KEPT_FOR * start.elapsed() }
    }

    pub fn is_stale(&self, width: f64) -> bool {
        self.width != width || self.stale_at < Instant::now()
    }
}
