//! What `auto` derives from a raw table comes from the past alone, and survives a restart.

use driftline::io::Value;
use driftline::{Engine, Model, Options, Task};
use eval::Answer;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::minute;

const ROWS: usize = 5000;

#[derive(Clone, Copy)]
struct Payment {
    card: u32,
    shop: u32,
    amount: f64,
    label: f64,
    /// The row before which its label comes.
    due: usize,
}

/// The label is high at some shops, and for a card that has just been used.
fn payments(task: Task, rng: &mut ChaCha8Rng) -> Vec<Payment> {
    let longest_wait = rng.random_range(2..600);
    let is_risky: Vec<bool> = (0..80).map(|_| rng.random_bool(0.4)).collect();
    let mut card = 1;
    let next = |row: usize| {
        let is_repeat = rng.random_bool(0.25);
        card = if is_repeat { card } else { rng.random_range(1..2000) };
        let shop = rng.random_range(0..80);
        let risk = f64::from(is_repeat) + f64::from(is_risky[shop as usize]);
        let label = match task {
            Task::Binary => f64::from(rng.random_bool(0.05 + 0.45 * risk)),
            Task::Multiclass => {
                if rng.random_bool(0.8) {
                    risk
                } else {
                    0.0
                }
            }
            Task::Regression => risk + rng.random::<f64>(),
        };
        let due = row + rng.random_range(1..longest_wait);
        Payment { card, shop, amount: 50.0 * rng.random::<f64>(), label, due }
    };
    (0..ROWS).map(next).collect()
}

fn options(task: Task) -> Options {
    let mut options = Options::default();
    (options.read.task, options.read.time) = (Some(task), Some("time".to_owned()));
    options
}

/// The answers, and the model at the end. It is saved and loaded before the row `restart`.
fn serve(task: Task, payments: &[Payment], restart: usize) -> (Vec<Answer>, Engine) {
    let (mut engine, mut answers) = (Engine::start("auto", options(task)).unwrap(), Vec::new());
    for (row, payment) in payments.iter().enumerate() {
        if row == restart {
            engine = Engine::new(Model::from_bytes(&engine.model_file()).unwrap(), options(task))
                .unwrap();
        }
        let earlier = payments[..row].iter().enumerate().skip(row.saturating_sub(600));
        for (id, earlier) in earlier.filter(|(_, it)| it.due == row) {
            engine.label(&id.to_string(), Value::Number(earlier.label), 1.0, None).unwrap();
        }
        let cells = [
            ("card", payment.card.into()),
            ("shop", payment.shop.into()),
            ("amount", payment.amount),
        ];
        let open = cells
            .iter()
            .fold(engine.row().unwrap(), |open, it| open.with(it.0, Value::Number(it.1)));
        answers.push(open.at(minute(row as _)).predict(&row.to_string()).unwrap());
    }
    (answers, engine)
}

/// The same as one batch that carries each label with its time, so that all of the future is at hand.
fn replay(task: Task, payments: &[Payment]) -> Vec<Answer> {
    let mut text = "time,card,shop,amount,label,known\n".to_owned();
    for (row, Payment { card, shop, amount, label, due }) in payments.iter().enumerate() {
        text +=
            &format!("{},{card},{shop},{amount},{label},{}\n", minute(row as _), minute(*due as _));
    }
    let folder = tempfile::tempdir().unwrap();
    let (path, mut options) = (folder.path().join("payments.csv"), options(task));
    std::fs::write(&path, text).unwrap();
    (options.read.label_time, options.read.label) =
        (Some("known".to_owned()), Some("label".to_owned()));
    let (mut engine, mut answers) = (Engine::start("auto", options).unwrap(), Vec::new());
    let keep =
        |_: driftline::Event<'_>, reply: &eval::Reply| answers.extend(reply.answer().cloned());
    engine.run_input(&driftline::io::Input::Path(path), keep).unwrap();
    assert_finds_the_causes(&engine);
    answers
}

fn assert_finds_the_causes(engine: &Engine) {
    let found = engine.model().treatments();
    assert!(found.iter().any(|it| it.column == "shop" && it.taken_for.is_some()), "{found:?}");
    assert!(found.iter().any(|it| it.column == "card" && !it.activity.is_empty()), "{found:?}");
    assert!(found.iter().all(|it| it.column != "card" || it.taken_for.is_none()), "{found:?}");
}

#[test]
fn no_answer_depends_on_a_later_row_or_on_a_label_that_has_not_come() {
    for seed in 0..9 {
        let (task, mut rng) = (Task::ALL[seed % 3], ChaCha8Rng::seed_from_u64(seed as u64));
        let (one, mut other) = (payments(task, &mut rng), payments(task, &mut rng));
        let now = rng.random_range(ROWS * 3 / 4..ROWS);
        for (own, same) in other.iter_mut().zip(&one).take(now) {
            let is_unknown = same.due >= now;
            *own = if is_unknown { Payment { label: own.label, ..*same } } else { *same };
        }
        let [one, other] = [one, other].map(|payments| replay(task, &payments));
        assert!(one[..now] == other[..now], "seed {seed}");
        assert!(one[now..] != other[now..], "seed {seed}");
    }
}

#[test]
fn a_model_that_is_saved_at_any_row_goes_on_with_the_same_bits() {
    for seed in 0..9 {
        let (task, mut rng) = (Task::ALL[seed % 3], ChaCha8Rng::seed_from_u64(100 + seed as u64));
        let payments = payments(task, &mut rng);
        let restart = rng.random_range(100..[300, 1500, ROWS][seed / 3]);
        let [(straight, whole), (resumed, loaded)] =
            [ROWS, restart].map(|row| serve(task, &payments, row));
        assert_finds_the_causes(&loaded);
        assert!(straight == resumed && whole.model_file() == loaded.model_file(), "seed {seed}");
    }
}
