//! A program written against release 4cf493e. It leans on what additions most easily break: type
//! inference, exhaustive matches, struct literals, glob imports and traits implemented outside.

use std::io::Cursor;
use std::time::Duration;

use driftline::eval::*;
use driftline::experiment::{Experiment, Runner, Source};
use driftline::io::*;
use driftline::*;

/// Says yes as often as it has been told yes.
#[derive(Default)]
struct Share([f64; 2]);

impl Persist for Share {
    fn save(&self, out: &mut StateWriter) {
        out.write(&self.0);
    }

    fn restore(&mut self, input: &mut StateReader<'_>) -> Result<(), StateError> {
        self.0 = input.read()?;
        StateError::unless(self.0.iter().all(|count| *count >= 0.0), "a count is negative")
    }
}

impl Learner for Share {
    fn predict(&self, _row: Row<'_>) -> f64 {
        (self.0[1] + 1.0) / (self.0[0] + self.0[1] + 2.0)
    }

    fn learn(&mut self, example: Example<'_>) -> Outcome {
        let probability = self.predict(example.row());
        self.0[usize::from(example.label())] += example.weight();
        Outcome::new(probability, Signal::Stable)
    }

    fn weights(&self) -> Option<Weights> {
        Some(Weights { bias: self.0[1], features: Vec::new() })
    }

    fn gauges(&self) -> Vec<Gauge> {
        vec![Gauge::new("yeses", self.0[1])]
    }
}

static MINE: &[LearnerEntry] = &[Entry {
    name: "share",
    summary: "the share of yeses",
    params: &[],
    build: |_| Ok(Box::new(Share::default())),
}];

fn orders() -> Cursor<String> {
    let line = |n: usize| format!("o{n},{},{},{}\n", n * 7 % 10, ["a", "b"][n % 2], n * 7 % 10 < 4);
    Cursor::new(format!("order,price,shop,sold\n{}", (0..500).map(line).collect::<String>()))
}

fn options() -> ReadOptions {
    let mut options = ReadOptions::default();
    (options.label, options.id) = (Some("sold".into()), Some("order".into()));
    (options.format, options.decimal) = (Some(Format::Csv), Some(Decimal::Point));
    options.labels = Labels::Required;
    options
}

fn shared<T: Send + Sync>(value: T) -> T {
    value
}

#[test]
fn a_learner_of_ones_own_runs_in_the_loop_and_is_saved() {
    let catalog = Catalog::default().with_learners(MINE);
    let build = || catalog.learner("share").unwrap().build();
    let (mut batch, row) = (Batch::default(), RowBuf::from_dense(&[1.0]));
    (0..10).for_each(|n| batch.push(Record::new(row.as_row(), Some(n > 1), 1.0)));
    batch.push(Record::new(row.as_row(), None, 1.0));

    let mut prequential = shared(Prequential::new(build(), 3));
    let (mut scorecard, mut answers) = (shared(Scorecard::new(Scoring::default())), Vec::new());
    prequential.run(batch.iter(), &mut scorecard, |probability| answers.push(probability));
    assert_eq!(answers[..6], [0.5, 0.5, 0.5, 0.5, 1.0 / 3.0, 0.25]);
    let delay: u64 = prequential.delay();
    let pending: usize = prequential.rows_pending();
    assert_eq!(
        (delay, pending, prequential.rows_seen(), prequential.rows_learned()),
        (3, 2, 11, 8)
    );
    let Summary { rows, unlabelled_rows, model, curve, drifts, .. } =
        scorecard.summary(prequential.learner());
    assert_eq!((rows, unlabelled_rows, scorecard.rows(), drifts.count()), (10, 1, 11, 0));
    assert_eq!(curve.points().last().unwrap().errors, model.errors);

    let (bytes, mut again) = (StateWriter::bytes_of(&prequential), Prequential::new(build(), 0));
    let mut input = StateReader::new(&bytes, 1);
    again.restore(&mut input).unwrap();
    input.finish().unwrap();
    again.set_delay(0);
    let Step { probability, no_change, majority, signal, .. } =
        again.step(Record::new(row.as_row(), None, 1.0));
    assert_eq!((probability, no_change, majority), (0.75, true, true));
    match signal {
        Signal::Stable => {}
        Signal::Warning | Signal::Drift => panic!("nothing has changed"),
    }
}

#[test]
fn a_model_learns_a_file_and_answers_a_row() -> Result<(), Box<dyn std::error::Error>> {
    let mut model = shared(Model::new(DEFAULT_LEARNER)?);
    let mut reader = ReadAhead::spawn(Reader::from_read(orders(), "orders", &options(), None)?);
    let (mut batch, mut scorecard) = (Batch::default(), Scorecard::new(Scoring::default()));
    loop {
        match reader.next(&mut batch, Duration::from_secs(1))? {
            Fetched::Rows => assert_eq!(batch.id(0), "o0"),
            Fetched::Idle => {}
            Fetched::End => break,
        }
        model.prequential_mut().run(batch.iter(), &mut scorecard, drop);
    }
    *model.schema_mut() = reader.schema();
    assert!(scorecard.error_rate().unwrap() < 0.1);
    assert!(scorecard.summary(model.learner()).beaten_by().is_empty());

    let folder = tempfile::tempdir()?;
    model.save(folder.path().join("shop.model"))?;
    let loaded = Model::load(folder.path().join("shop.model"))?;
    assert_eq!(loaded.to_bytes(), model.to_bytes());
    assert_eq!((loaded.recipe().name(), loaded.schema().id_column()), ("auto", Some("order")));
    assert_eq!(loaded.strongest_features(1).unwrap()[0].0, "price");
    assert!(matches!(Model::from_bytes(b"no"), Err(ModelError::NotAModel)));
    assert!(matches!(Model::load(folder.path().join("absent")), Err(Error::File { .. })));

    let (mut encoder, mut row) = (Encoder::default(), RowBuf::default());
    encoder.push(Name::Text("price"), Value::Number(1.0));
    encoder.push(Name::Text("shop"), Value::Text("b"));
    encoder.encode_known(loaded.schema(), &mut row)?;
    assert!(loaded.predict(row.as_row()) > 0.5);
    let mut notes: Vec<f64> = Vec::new();
    let mut late = learner("auto")?;
    assert_eq!(late.predict_noting(row.as_row(), &mut notes), late.predict(row.as_row()));
    assert_eq!(late.learn_late(Example::new(row.as_row(), true), &notes), Signal::Stable);
    assert_eq!(detector("ddm")?.update(1.0)?, Signal::Stable);
    Ok(())
}

#[test]
fn a_bad_row_says_where_it_is() {
    let text = Cursor::new(orders().into_inner() + "o500,dear,a,true\n");
    let mut reader = Reader::from_read(text, "orders", &options(), None).unwrap();
    let mut batch = Batch::default();
    let error: InputError =
        std::iter::repeat_with(|| reader.fill(&mut batch)).find_map(Result::err).unwrap();
    assert_eq!((error.line(), error.is_bad_row(), error.io_kind()), (Some(502), true, None));
    match Input::from_arg("-".as_ref()) {
        Input::Stdin => {}
        Input::Path(path) => panic!("{} is no file", path.display()),
    }
}

#[test]
fn a_contest_and_an_experiment_agree() -> Result<(), Box<dyn std::error::Error>> {
    let text = "repeats = 1\ndelay = 4\nstreams = ['sea:rows=800']\nlearners = ['ftrl-adp']";
    let mut experiment = Experiment::parse("study.toml", text, |path| Some(path.to_owned()))?;
    experiment.delay += 1_u64;
    let results = Runner::default().run(&experiment)?;

    let stream = &experiment.streams[0];
    assert!(matches!(stream.source, Source::Generated(_)));
    let mut contest = Contest::new([learner("ftrl-adp")?], 5, experiment.scoring);
    stream.source.pour(experiment.seed_of(&stream.name, 0), |batch| {
        contest.feed(batch);
        true
    })?;
    let Finish { outcome, .. } = contest.finish().remove(0);
    assert_eq!(outcome, results.runs()[0].outcome);
    assert_eq!(outcome?.summary.rows, 800);
    Ok(())
}
