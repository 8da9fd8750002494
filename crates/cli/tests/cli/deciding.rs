//! Costs, alert rates and thresholds, and the advice when positives are rare.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::workbench::{Workbench, column};

/// Writes `fraud.csv`, with 2% positives, most of them in one corner. Returns each row's true chance.
fn write_fraud(bench: &Workbench, rows: usize) -> Vec<f64> {
    let (mut rng, mut csv) = (ChaCha8Rng::seed_from_u64(1), "a,b,c,fraud\n".to_owned());
    let row = |_| {
        let [a, b, c] = [(); 3].map(|()| rng.random_range(0..1000));
        let chance = if (400..600).contains(&a) && b < 200 { 0.38 } else { 0.005 };
        csv += &format!("{a},{b},{c},{}\n", u8::from(rng.random_bool(chance)));
        chance
    };
    let chances = (0..rows).map(row).collect();
    bench.write("fraud.csv", csv);
    chances
}

fn flags(csv: &str, name: &str) -> Vec<bool> {
    column(csv, name).iter().map(|cell| cell == "1").collect()
}

/// False positives, false negatives and true positives.
fn outcomes(said: &[bool], labels: &[bool]) -> [usize; 3] {
    [(&true, &false), (&false, &true), (&true, &true)]
        .map(|kind| said.iter().zip(labels).filter(|&pair| pair == kind).count())
}

fn counts(summary: &Value) -> [usize; 3] {
    ["false_positives", "false_negatives", "true_positives"]
        .map(|key| summary[key].as_u64().unwrap() as usize)
}

#[test]
fn costs_come_within_a_tenth_of_the_least_possible_and_stay_with_the_model() {
    let bench = Workbench::new();
    let chances = write_fraud(&bench, 100_000);
    let summary = bench.json("run fraud.csv --cost-fp 2 --cost-fn 38 --predictions p.csv --save m");
    let served = bench.read("p.csv");
    let (said, labels) = (flags(&served, "prediction"), flags(&served, "label"));
    let cost = |said: &[bool]| {
        let [false_positives, false_negatives, _] = outcomes(said, &labels);
        (2 * false_positives + 38 * false_negatives) as f64
    };
    assert_eq!((counts(&summary), &summary["threshold"]), (outcomes(&said, &labels), &json!(0.05)));
    assert_eq!(
        ["cost", "always_yes_cost", "always_no_cost"].map(|key| summary[key].as_f64().unwrap()),
        [cost(&said), cost(&vec![true; said.len()]), cost(&vec![false; said.len()])]
    );
    let least = cost(&chances.iter().map(|&chance| chance > 0.05).collect::<Vec<_>>());
    assert!(cost(&said) < 1.1 * least, "{} against {least}", cost(&said));

    write_fraud(&bench, 2000);
    let threshold = |arguments: &str| bench.json(arguments)["threshold"].as_f64().unwrap();
    assert_eq!(threshold("run fraud.csv --load m"), 0.05);
    assert_eq!(threshold("run fraud.csv --load m --cost-fn 18"), 0.1);
    assert_eq!(threshold("predict m fraud.csv --predictions p.csv --threshold 0.5"), 0.5);
    assert_eq!(threshold("predict m fraud.csv --predictions p.csv"), 0.05);
    let served = bench.read("p.csv");
    let above =
        column(&served, "probability").into_iter().map(|p| p.parse::<f64>().unwrap() > 0.05);
    assert_eq!(flags(&served, "prediction"), above.collect::<Vec<_>>());
    assert_eq!(bench.json("inspect m")["cost_fn"], 38.0);
}

#[test]
fn a_late_label_is_scored_by_the_answer_that_was_served_and_a_repeated_id_gets_it_again() {
    let (bench, mut rng) = (Workbench::new(), ChaCha8Rng::seed_from_u64(2));
    let values: Vec<f64> = (0..3000).map(|_| rng.random()).collect();
    let label = |id: usize| (values[id] > 0.7) != (id >= 1500);
    let row = |id: usize| json!({"id": id, "x": values[id]});
    let mut events = Vec::new();
    for id in 0..values.len() {
        events.push(row(id));
        events.extend(id.checked_sub(150).map(row));
        events.extend(id.checked_sub(300).map(|id| json!({"id": id, "y": label(id)})));
        events.extend(id.checked_sub(400).map(row));
    }
    let lines =
        |events: &[Value]| events.iter().map(|event| format!("{event}\n")).collect::<String>();
    let run = |events: &[Value], more: &str| {
        bench.write("e.jsonl", lines(events));
        let arguments = format!("run e.jsonl --join --id id --label y --predictions p.csv {more}");
        (bench.json(&arguments), bench.read("p.csv"))
    };
    let start = "--task binary --learner ftrl-adp --alert-rate 10%";
    let (summary, served) = run(&events, start);
    let mut first_answers = Vec::new();
    for (id, is_yes) in column(&served, "id").iter().zip(flags(&served, "prediction")) {
        match first_answers.get(id.parse::<usize>().unwrap()) {
            Some(&first) => assert_eq!(first, is_yes, "id {id}"),
            None => first_answers.push(is_yes),
        }
    }
    let labels: Vec<_> = (0..2700).map(label).collect();
    assert_eq!(counts(&summary), outcomes(&first_answers, &labels));
    let alerts = first_answers.iter().filter(|&&is_yes| is_yes).count();
    assert!(summary["alerts"] == alerts && (280..=320).contains(&alerts), "{alerts}");

    bench.ok("run e.jsonl --join --id id --label y --task binary --alert-rate 10% --save whole");
    let frozen = bench.json("predict whole e.jsonl --join --id id --predictions f.csv");
    let (ids, said) =
        (column(&bench.read("f.csv"), "id"), flags(&bench.read("f.csv"), "prediction"));
    let first = |id: usize| said[ids.iter().position(|own| *own == id.to_string()).unwrap()];
    assert_eq!(counts(&frozen), outcomes(&(0..2700).map(first).collect::<Vec<_>>(), &labels));
    assert!((frozen["alert_rate"].as_f64().unwrap() - 0.1).abs() < 0.01);

    let (before, after) = events.split_at(5001);
    let halves = [run(before, &format!("{start} --save m")), run(after, "--load m")];
    let said = halves.each_ref().map(|(_, served)| flags(served, "prediction"));
    assert_eq!(said.concat(), flags(&served, "prediction"));
    let [one, other] = halves.map(|(summary, _)| counts(&summary));
    assert_eq!([0, 1, 2].map(|kind| one[kind] + other[kind]), counts(&summary));
}

#[test]
fn rare_positives_bring_advice_in_place_of_a_loss_to_majority() {
    let bench = Workbench::new();
    write_fraud(&bench, 4000);
    let (text, warnings) = bench.expect(0, "run fraud.csv --learner naive-bayes --report r.html");
    assert!(warnings.contains("error rate misleads") && warnings.contains("--alert-rate"));
    assert!(!warnings.contains("loses to") && text.contains("best F1"), "{warnings}{text}");
    let page = bench.read("r.html");
    let places = ["How good", "Do not go by the error rate", "Choose when to say yes", "best F1"];
    assert!(places.map(|words| page.find(words).unwrap()).is_sorted());

    let summary = bench.json("run fraud.csv --learner naive-bayes");
    let row = &summary["thresholds"][3];
    let chosen = bench
        .json(&format!("run fraud.csv --learner naive-bayes --threshold {}", row["threshold"]));
    assert_eq!((&chosen["precision"], &chosen["recall"]), (&row["precision"], &row["recall"]));
    assert_eq!(chosen["warnings"], json!([]));
}

#[test]
fn compare_ranks_by_the_score_that_is_asked_for() {
    let bench = Workbench::new();
    write_fraud(&bench, 4000);
    let compare = "compare fraud.csv --learners naive-bayes,pa1,ftrl-adp";
    assert!(bench.expect(0, compare).1.contains("--rank-by pr-auc"));
    for (flags, key, sign) in [
        ("--rank-by pr-auc", "pr_auc", -1.0),
        ("--rank-by log_loss", "log_loss", 1.0),
        ("--cost-fn 20", "cost", 1.0),
        ("--alert-rate 5%", "precision", -1.0),
        ("--alert-rate 5% --rank-by f1", "f1", -1.0),
    ] {
        let (ranking, warnings) = bench.expect(0, &format!("{compare} {flags} --json"));
        let ranking: Vec<Value> = serde_json::from_str(&ranking).unwrap();
        assert!(ranking.is_sorted_by_key(|own| sign * own[key].as_f64().unwrap()), "{flags}");
        assert!(
            ranking[0]["learner"] == "naive-bayes" && !warnings.contains("misleads"),
            "{flags}"
        );
    }
}

#[test]
fn predict_scores_the_labels_that_it_is_given_in_every_task() {
    let bench = Workbench::with_shop();
    for (label, key) in
        [("sold", "errors"), ("colour", "errors"), ("price --task regression", "mae")]
    {
        bench.ok(&format!("run shop.csv --drop order --label {label} --save m"));
        let (served, text) = bench.expect(0, "predict m shop.csv");
        assert!(text.contains("600 labelled rows"), "{text}");
        let pairs = column(&served, "prediction").into_iter().zip(column(&served, "label"));
        let number = |cell: String| cell.parse::<f64>().unwrap();
        let loss = |(said, label)| match key {
            "mae" => (number(said) - number(label)).abs() / 600.0,
            _ => f64::from(said != label),
        };
        let found = bench.json("predict m shop.csv --predictions p.csv")[key].as_f64().unwrap();
        assert!((found - pairs.map(loss).sum::<f64>()).abs() < 1e-9, "{label}");
    }
    bench.write("new.csv", "colour,sold\nred,yes\n");
    assert!(!bench.expect(0, "predict m new.csv").1.contains("labelled"));
}

#[test]
fn a_count_keeps_its_band_above_its_least_and_rows_before_any_label_are_told_apart() {
    let (bench, mut rng) = (Workbench::new(), ChaCha8Rng::seed_from_u64(3));
    let counts: Vec<u32> = (0..1500)
        .map(|n| if n == 0 { 0 } else { 1 + rng.random_range(0..10_u32).pow(2) })
        .collect();
    let run = |shift: u32| {
        let rows = counts.iter().map(|count| format!("1,{}\n", count + shift));
        bench.write("n.csv", format!("x,y\n{}", rows.collect::<String>()));
        bench.json("run n.csv --task regression --learner mean --delay 20 --predictions p.csv")
    };
    let (shifted, plain) = (run(1_000_000), run(0));
    let lower = column(&bench.read("p.csv"), "lower");
    assert!(lower[21..].iter().all(|cell| cell.parse::<f64>().unwrap() >= 0.0));
    assert!(lower[..21].iter().all(|cell| cell.is_empty()));
    let [far, near] = [&shifted, &plain].map(|own| own["mae"].as_f64().unwrap());
    assert!((far - near).abs() < 0.1 && shifted["blind_rows"] == 21, "{far} against {near}");
    assert_eq!(shifted["informed_mae"], shifted["mae"]);
}

#[test]
fn impossible_choices_are_refused() {
    let bench = Workbench::with_shop();
    for (arguments, words) in [
        ("run shop.csv --alert-rate 1", ["--alert-rate", "1% or 0.01"]),
        ("run shop.csv --alert-rate some", ["--alert-rate", "1% or 0.01"]),
        ("run shop.csv --cost-fp -1", ["--cost-fp", "above 0"]),
        ("run shop.csv --cost-fn nan", ["--cost-fn", "above 0"]),
        ("run shop.csv --cost-fn 9 --threshold 0.5", ["--threshold and --cost-fn", "leave out"]),
        ("run shop.csv --label colour --alert-rate 1%", ["--alert-rate", "binary"]),
        ("compare shop.csv --rank-by cost", ["--cost-fp", "needs costs"]),
        ("compare shop.csv --label colour --rank-by auc", ["multiclass", "log-loss, f1"]),
        ("run shop.csv --every 0", ["--every", "at least 1"]),
    ] {
        bench.refuses(arguments, &words);
    }
}
