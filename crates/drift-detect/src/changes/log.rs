//! The findings so far, each once.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Evidence, Finding};

const KEPT: usize = 512;
const FOLLOWED: usize = 128;
const DAY: i64 = 86_400_000_000;
/// A daily or weekly change keeps its time to within this, which allows for summer time.
const SLACK: i64 = DAY / 16;

#[derive(Clone, Serialize, Deserialize)]
struct Entry {
    finding: Finding,
    is_cyclic: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Log(Vec<Entry>);

fn is_of_same_thing(a: &Finding, b: &Finding) -> bool {
    a.column == b.column && a.kind.is_of_effect() == b.kind.is_of_effect()
}

fn goes_same_way(a: &Finding, b: &Finding) -> bool {
    let is_same_figure = a.kind.is_of_effect() || (a.kind, a.category) == (b.kind, b.category);
    is_of_same_thing(a, b) && is_same_figure && a.is_upward == b.is_upward
}

impl Log {
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        let findings = self.0.iter().filter(|entry| !entry.is_cyclic).map(|entry| &entry.finding);
        findings.filter(|finding| !finding.evidence.is_burst)
    }

    pub fn evidence(&self) -> Vec<Evidence> {
        self.0.iter().map(|entry| entry.finding.evidence).collect()
    }

    pub fn restore_evidence(&mut self, evidence: Vec<Evidence>) {
        let is_ordered = |own: &Evidence| own.rows.is_none_or(|it| it.as_flattened().is_sorted());
        let pairs = self.0.iter_mut().zip(evidence).filter(|(_, own)| is_ordered(own));
        pairs.for_each(|(entry, own)| entry.finding.evidence = own);
    }

    /// Shows `revise` the latest findings that stand, each with the row of its column's next.
    pub fn follow_up(&mut self, revise: impl Fn(&mut Finding, Option<u64>)) {
        let mut next = BTreeMap::new();
        let findings = self.0.iter_mut().rev().take(FOLLOWED).map(|entry| &mut entry.finding);
        for finding in findings.filter(|own| own.evidence.rows.is_some() && !own.evidence.is_burst)
        {
            revise(finding, next.insert(finding.column, finding.row));
        }
    }

    pub fn made(&self) -> u64 {
        self.0.last().map_or(0, |entry| entry.finding.number)
    }

    pub fn extend(&mut self, findings: Vec<Finding>, found_at: u64) {
        for finding in findings {
            self.push(Finding { number: self.made().saturating_add(1), found_at, ..finding });
        }
    }

    fn push(&mut self, new: Finding) {
        // A gradual change shows as one step after another.
        let stands = |entry: &&mut Entry| !entry.finding.evidence.is_burst;
        if let Some(last) =
            self.0.iter_mut().filter(stands).rfind(|entry| is_of_same_thing(&entry.finding, &new))
            && goes_same_way(&last.finding, &new)
            && new.row.abs_diff(last.finding.latest_row) <= new.span.max(last.finding.span) / 5 * 4
        {
            last.finding.latest_row = new.row;
            if last.finding.kind == new.kind {
                last.finding.after = new.after;
                let evidence = &mut last.finding.evidence;
                evidence.rows = evidence.rows.zip(new.evidence.rows).map(|(a, b)| [a[0], b[1]]);
                evidence.distance = evidence.distance.max(new.evidence.distance);
            }
            return;
        }
        let is_cyclic = [DAY, 7 * DAY].into_iter().any(|period| self.recurs(&new, period));
        if self.0.len() >= KEPT {
            // The latest of a cycle are needed to know the next.
            let older = &self.0[..KEPT / 2];
            self.0.remove(older.iter().position(|entry| entry.is_cyclic).unwrap_or(0));
        }
        self.0.push(Entry { finding: new, is_cyclic });
    }

    /// Whether the same has happened twice at this time of the period, in the last few. If so, those
    /// were of the cycle too.
    fn recurs(&mut self, new: &Finding, period: i64) -> bool {
        let is_in_step = |entry: &&mut Entry| {
            let gap =
                new.time.zip(entry.finding.time).map(|(a, b)| a.unix_micros() - b.unix_micros());
            let gap = gap.unwrap_or(0) + SLACK;
            goes_same_way(&entry.finding, new)
                && (1..=4).contains(&(gap / period))
                && gap % period <= 2 * SLACK
        };
        let earlier: Vec<_> = self.0.iter_mut().filter(is_in_step).collect();
        let is_cycle = earlier.len() >= 2;
        earlier.into_iter().for_each(|entry| entry.is_cyclic |= is_cycle);
        is_cycle
    }
}
