//! The time that each detector takes for a row, on the series that its peer is timed on.

#[path = "../tests/peers/series.rs"]
mod series;

use divan::Bencher;
use divan::counter::ItemsCount;
use stream_core::Signal;

#[divan::bench(args = drift_detect::DETECTORS.iter().map(|entry| entry.name))]
fn update(bencher: Bencher<'_, '_>, name: &str) {
    let (recipe, all) = (drift_detect::catalog().detector(name).unwrap(), series::all());
    let rows: usize = all.iter().map(|(_, misses)| misses.len()).sum();
    bencher.counter(ItemsCount::new(rows)).bench(|| {
        let drifts = all.iter().map(|(_, misses)| {
            let mut detector = recipe.build();
            misses.iter().filter(|&&miss| detector.record(miss) == Signal::Drift).count()
        });
        drifts.sum::<usize>()
    });
}

fn main() {
    divan::main();
}
