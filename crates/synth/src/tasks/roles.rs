//! Drift by a change of roles: some of the features that matter trade places with ones that do not.

use rand::RngExt;
use stream_core::{Domain, Param, Settings};

use crate::generator::Segments;
use crate::{ChangePoint, Random};

pub const SEGMENTS: Param =
    Param::new("segments", "4", Domain::Count(1, 1_000_000), "number of equal segments");
pub const TRANSITION: Param = Param::new(
    "transition",
    "0",
    Domain::Closed(0.0, 1.0),
    "share of a segment over which its rule takes over; 0 is abrupt",
);

/// Where each role of a rule stands. Role `i` starts as feature `i`. At each change the first
/// `moved` roles go on by as many places, round a ring of their first places and the spare features.
pub struct Roles {
    roles: usize,
    width: usize,
    moved: usize,
    segments: Segments,
    transition: u64,
}

impl Roles {
    pub fn new(settings: &Settings, roles: usize, width: usize, moved: usize) -> Self {
        let segments = Segments::new(settings, settings.count(&SEGMENTS));
        let transition = (settings.number(&TRANSITION) * segments.length as f64).round() as u64;
        Self { roles, width, moved, segments, transition }
    }

    /// The segment whose rule a row follows. In a transition the chance of the new one rises linearly.
    pub fn segment_of(&self, position: u64, random: &mut Random) -> usize {
        let (segment, rows_in) = self.segments.locate(position);
        let lingers = (rows_in as f64) < random.random::<f64>() * self.transition as f64;
        segment.saturating_sub(lingers.into())
    }

    pub fn feature_of(&self, role: usize, segment: usize) -> usize {
        if role >= self.moved {
            return role;
        }
        let staying = self.roles - self.moved;
        let place = (role + segment * self.moved) % (self.width - staying);
        if place < self.moved { place } else { place + staying }
    }

    /// The starts of the segments for which `differs` holds, or of all if roles move.
    pub fn change_points(&self, differs: impl Fn(usize) -> bool) -> Vec<ChangePoint> {
        let starts = (1..).zip(self.segments.boundaries());
        let changes = starts.filter(|&(segment, _)| self.moved > 0 || differs(segment));
        changes.map(|(_, start)| ChangePoint::gradual(start, self.transition)).collect()
    }
}
