//! `explain`, and the importance of columns.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::workbench::{Workbench, column};

/// A repeatable number from -1 to 1.
pub fn draw(row: usize, column: usize) -> f64 {
    let mut bits = (row * 16 + column + 1) as u64;
    for _ in 0..2 {
        bits = bits.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        bits ^= bits >> 31;
    }
    (bits % 2001) as f64 / 1000.0 - 1.0
}

pub fn town(row: usize) -> &'static str {
    ["Ayr", "Bath", "=Cork", "Derby", "Ely"][(2.49 * (1.0 + draw(row, 9))) as usize]
}

/// Rows of four numbers and a town, whose label is `rule` of the row's number and its numbers.
pub fn table(rows: usize, rule: impl Fn(usize, [f64; 4]) -> String) -> String {
    let mut text = "a,b,c,noise,town,label\n".to_owned();
    for row in 0..rows {
        let x @ [a, b, c, noise] = std::array::from_fn(|at| draw(row, at));
        writeln!(text, "{a},{b},{c},{noise},{},{}", town(row), rule(row, x)).unwrap();
    }
    text
}

pub fn yes_or_no(row: usize, margin: f64) -> String {
    u8::from(0.5 + draw(row, 8) / 2.0 < 1.0 / (1.0 + (-margin).exp())).to_string()
}

fn numbers(csv: &str, name: &str) -> Vec<f64> {
    column(csv, name).iter().map(|cell| cell.parse().unwrap()).collect()
}

/// Each column's effect on each row.
fn effects(csv: &str) -> BTreeMap<String, Vec<f64>> {
    let mut by_column = BTreeMap::<_, Vec<_>>::new();
    for (name, effect) in column(csv, "column").into_iter().zip(numbers(csv, "effect")) {
        by_column.entry(name).or_default().push(effect);
    }
    by_column
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}

#[test]
fn a_linear_learner_gets_each_weight_times_the_distance_from_the_mean() {
    let bench = Workbench::new();
    let margin = |row, [a, b, ..]: [f64; 4]| 2.0 * a - b + f64::from(town(row) == "Bath");
    // So few rows are all kept, and the means are theirs.
    bench.write("sgd.csv", table(256, |row, x| yes_or_no(row, margin(row, x))));
    bench.write("rls.csv", table(256, |row, x| (margin(row, x) + draw(row, 8)).to_string()));
    for learner in ["sgd", "rls"] {
        bench.ok(&format!("run {learner}.csv --learner {learner} --save m"));
        let found = effects(&bench.ok(&format!("explain m {learner}.csv")));
        let inspected = bench.json("inspect m");
        let weight = |name: &str| {
            let mut features = inspected["strongest_features"].as_array().unwrap().iter();
            features.find(|own| own["name"] == name).unwrap()["weight"].as_f64().unwrap()
        };
        for (at, name) in ["a", "b", "c", "noise", "town"].into_iter().enumerate() {
            let term = |row| match name {
                "town" => weight(&format!("town={}", town(row))),
                _ => weight(name) * draw(row, at),
            };
            let usual = mean((0..256).map(term));
            assert!(
                (0..256).all(|row| (found[name][row] - (term(row) - usual)).abs() < 1e-9),
                "{name}"
            );
        }
    }
}

#[test]
fn auto_shows_a_band_and_an_interaction_and_gives_noise_next_to_nothing() {
    let bench = Workbench::new();
    let band = |a: f64| if a.abs() < 0.4 { 1.8 } else { -1.2 };
    let margin = |[a, b, c, _]: [f64; 4]| band(a) + 4.0 * b * c;
    bench.write("yes.csv", table(12_000, |row, x| yes_or_no(row, margin(x))));
    bench.write("number.csv", table(12_000, |row, x| (margin(x) + draw(row, 8)).to_string()));
    bench.write("few.csv", table(200, |_, _| String::new()));
    for input in ["yes.csv", "number.csv"] {
        bench.ok(&format!("run {input} --save m"));
        let found = effects(&bench.ok("explain m few.csv"));
        let miss = |name: &str, truth: &dyn Fn(usize) -> f64| {
            mean((0..200).map(|row| (found[name][row] - truth(row)).abs()))
        };
        let half_product = |row| 2.0 * draw(row, 1) * draw(row, 2);
        let misses = [
            miss("a", &|row| band(draw(row, 0))),
            miss("b", &half_product),
            miss("c", &half_product),
            miss("noise", &|_| 0.0),
            miss("town", &|_| 0.0),
        ];
        println!("{input} {misses:?}");
        // To miss the band altogether is to be off by 1.44, and the product by 0.5.
        assert!(
            misses.iter().zip([0.4, 0.25, 0.25, 0.1, 0.1]).all(|(own, most)| *own < most),
            "{misses:?}"
        );
        assert_eq!(bench.json("inspect m")["importance"][0]["column"], "a");
    }
}

#[test]
fn effects_add_up_to_the_prediction_of_any_learner_and_task() {
    let bench = Workbench::new();
    let class = |_, [a, b, ..]: [f64; 4]| {
        ["low", "mid", "high"][(0.74 * (2.0 + a + b)) as usize].to_owned()
    };
    bench.write("binary.csv", table(1500, |row, x| yes_or_no(row, 2.0 * x[0])));
    bench.write("multiclass.csv", table(1500, class));
    bench.write("regression.csv", table(1500, |_, x| (50.0 * x[0] * x[1]).to_string()));
    bench.write("new.csv", "town,a,b,c,noise\nYork,0.3,,0,1\n=Cork,-0.2,0.1,0.1,0\n");
    let runs = [
        ("binary", "auto --cross town:a"),
        ("binary", "naive-bayes"),
        ("binary", "ftrl-adp --hash-bits 12"),
        ("multiclass", "auto --delay 20"),
        ("regression", "auto"),
        ("regression", "knn"),
    ];
    for (task, learner) in runs {
        bench.ok(&format!("run {task}.csv --save m --learner {learner}"));
        let (answers, why) = (bench.ok("predict m new.csv"), bench.ok("explain m new.csv"));
        let totals = match task {
            "regression" => numbers(&answers, "prediction"),
            _ => numbers(&answers, "probability").iter().map(|p| (p / (1.0 - p)).ln()).collect(),
        };
        for csv in [&why, &bench.ok("explain m new.csv --top 1")] {
            let mut sums = [0.0; 2];
            numbers(csv, "row")
                .iter()
                .zip(numbers(csv, "effect"))
                .for_each(|(row, own)| sums[*row as usize - 1] += own);
            assert!(
                sums.iter().zip(&totals).all(|(a, b)| (a - b).abs() < 1e-3),
                "{learner}: {sums:?} {totals:?}"
            );
        }
        if !learner.contains("hash") {
            assert!(
                why.starts_with("row,column,value,effect\n") && effects(&why).len() == 6,
                "{why}"
            );
            assert!(
                ["1,town,York,", "1,b,,", "1,c,0,", "2,town,'=Cork,"]
                    .iter()
                    .all(|own| why.contains(own)),
                "{why}"
            );
        }
        if task == "multiclass" {
            assert!(why.contains(&format!("1,(base),{},", column(&answers, "prediction")[0])));
        }
    }
}

#[test]
fn a_text_is_one_column_or_its_words() {
    let bench = Workbench::new();
    let line = |row: usize| {
        format!("{} now for room {},{}\n", ["call", "WIN"][row % 2], row / 2 % 7, row % 2)
    };
    bench.write("mail.csv", format!("message,label\n{}", (0..300).map(line).collect::<String>()));
    bench.write("new.csv", "key,message\nk1,Room to win\n");
    bench.ok("run mail.csv --text message --save m");
    let [whole, words] =
        ["", "--words"].map(|flag| bench.ok(&format!("explain m new.csv --id key {flag}")));
    assert_eq!(column(&whole, "column"), ["message", "(base)"]);
    assert!(words.starts_with("row,id,column,value,effect\n1,k1,message,win,"), "{words}");
    assert!(
        (effects(&words)["message"].iter().sum::<f64>() - effects(&whole)["message"][0]).abs()
            < 1e-9
    );
}

#[test]
fn a_model_that_kept_no_rows_is_explained_against_its_input() {
    let bench = Workbench::new();
    let kept = concat!(env!("CARGO_MANIFEST_DIR"), "/../driftline/tests/models/format-1/sgd.model");
    bench.write("m", std::fs::read(kept).unwrap());
    assert!(bench.ok("inspect m").contains("no recent rows"));
    let name = bench.json("inspect m")["strongest_features"][0]["name"].clone();
    let name = name.as_str().unwrap().split('=').next().unwrap();
    println!("{}", bench.ok("inspect m"));
    bench.write("new.jsonl", format!("{{\"{name}\": 1}}\n{{\"{name}\": 3}}\n"));
    let (why, notes) = bench.expect(0, "explain m new.jsonl");
    let found = &effects(&why)[name];
    assert!(
        notes.contains("first rows of this input")
            && found[0] != 0.0
            && (found[0] + found[1]).abs() < 1e-9
    );
}
