//! One learner's failure in a contest.

use driftline::frontend::Contest;
use driftline::{Batch, Example, Learner, Row};
use eval::{Prequential, Scoring, Timing};
use stream_core::{Outcome, Persist, StateError, StateReader, StateWriter};
use synth::Definition;

struct Broken;

impl Learner for Broken {
    fn predict(&self, _: Row<'_>) -> f64 {
        0.5
    }

    fn learn(&mut self, _: Example<'_>) -> Outcome {
        panic!("out of order")
    }
}

impl Persist for Broken {
    fn save(&self, _: &mut StateWriter) {}

    fn restore(&mut self, _: &mut StateReader<'_>) -> Result<(), StateError> {
        Ok(())
    }
}

#[test]
fn a_learner_that_panics_drops_out_alone() {
    let learners = [Box::new(Broken), driftline::learner("pa1").unwrap()].map(Prequential::from);
    let mut contest = Contest::new(learners, Timing::default(), Scoring::default());
    let (mut stream, mut batch) =
        (Definition::builtin("sea:rows=3000").unwrap().stream(0), Batch::default());
    while stream.fill(&mut batch) {
        contest.feed(&batch);
    }
    let finishes = contest.finish();
    assert_eq!(finishes[0].outcome, Err("the learner panicked: out of order".to_owned()));
    assert_eq!(finishes[1].outcome.as_ref().unwrap().summary.rows, 3000);
}

#[test]
fn a_file_that_changes_during_an_experiment_fails_its_runs() {
    use driftline::experiment::{Experiment, Runner};

    let folder = tempfile::tempdir().unwrap();
    let rows = folder.path().join("rows.csv");
    std::fs::write(&rows, "x,y\n1,1\n2,0\n").unwrap();
    let text = "learners = [\"sgd\"]\nstreams = [\"rows.csv\"]";
    let experiment = Experiment::parse("study.toml", text, |_| Some(rows.clone())).unwrap();
    let outcome = || Runner::default().run(&experiment).unwrap().runs()[0].outcome.clone();
    assert!(outcome().is_ok());
    std::fs::write(&rows, "x,y\n1,1\n3,0\n").unwrap();
    assert!(outcome().unwrap_err().contains("changed during the experiment"));
}
