//! Bags of words whose frequencies follow Zipf's law. One word in five carries a weight, and the sum
//! over a row's words is the log odds of its label.

use rand::RngExt;
use stream_core::{Domain, Param, RowBuf};

use crate::draws::{logistic_label, normal, zipf_rank};
use crate::generator::{FLIPS, ROWS};
use crate::{Generator, GeneratorEntry, Random};

const WORDS: Param =
    Param::new("words", "20000", Domain::Count(1, 10_000_000), "size of the vocabulary");
const LENGTH: Param =
    Param::new("length", "40", Domain::Count(1, 100_000), "words drawn for each row");

pub const ENTRY: GeneratorEntry = GeneratorEntry {
    name: "text",
    summary: "Wide sparse rows of words, a few of which matter",
    params: &[ROWS, FLIPS, WORDS, LENGTH],
    build: |settings| {
        let weights = vec![0.0; settings.count(&WORDS)];
        Ok(Box::new(Text { weights, drawn: Vec::new(), length: settings.count(&LENGTH) }))
    },
};

struct Text {
    weights: Vec<f64>,
    drawn: Vec<u32>,
    length: usize,
}

impl Generator for Text {
    fn width(&self) -> usize {
        self.weights.len()
    }

    fn start(&mut self, random: &mut Random) {
        self.weights.fill_with(|| if random.random_bool(0.2) { 3.0 * normal(random) } else { 0.0 });
    }

    fn draw(&mut self, _position: u64, random: &mut Random, row: &mut RowBuf) -> f64 {
        self.drawn.clear();
        self.drawn.extend((0..self.length).map(|_| zipf_rank(self.weights.len(), random) as u32));
        self.drawn.sort_unstable();
        self.drawn.dedup();
        self.drawn.iter().for_each(|&word| row.push_number(word, 1.0));
        let margin = self.drawn.iter().map(|&word| self.weights[word as usize]).sum();
        f64::from(logistic_label(margin, random))
    }
}
