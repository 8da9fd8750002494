//! `run`, `compare`, `generate` and `list`.

use crate::workbench::{Workbench, column};

#[test]
fn the_summary_stands_beside_its_rivals() {
    let (summary, notes) =
        Workbench::with_shop().expect(0, "run shop.csv --id order --learner ftrl-adp --window 100");
    insta::assert_snapshot!(format!("{notes}\n{summary}"));
}

#[test]
fn json_and_predictions_tell_the_same_story() {
    let bench = Workbench::with_shop();
    let summary = bench.json("run shop.csv --id order --predictions p.csv");
    let predictions = bench.read("p.csv");
    assert!(predictions.starts_with("row,order,probability,prediction,label\n1,o1,"));
    let answers =
        column(&predictions, "probability").into_iter().map(|p| p.parse::<f64>().unwrap());
    let likelihoods: Vec<_> = answers
        .zip(column(&predictions, "label"))
        .map(|(p, y)| if y == "1" { p } else { 1.0 - p })
        .collect();
    let log_loss = -likelihoods.iter().map(|likelihood| likelihood.ln()).sum::<f64>() / 600.0;
    assert!((summary["log_loss"].as_f64().unwrap() - log_loss).abs() < 1e-9);
    let errors = column(&predictions, "prediction")
        .into_iter()
        .zip(column(&predictions, "label"))
        .filter(|(a, b)| a != b)
        .count();
    assert_eq!((&summary["rows"], &summary["errors"]), (&600.into(), &errors.into()));
    assert!(summary["learner"].as_str().unwrap().starts_with("auto") && errors < 20, "{summary}");
}

#[test]
fn losing_to_a_trivial_rival_is_said_plainly() {
    let bench = Workbench::new();
    bench.write("runs.svm", ["1 1:1\n".repeat(50), "0 1:1\n".repeat(50)].concat().repeat(4));
    assert!(
        bench.expect(0, "run runs.svm --learner ftrl-p").1.contains("the model loses to no-change")
    );
    let rival = |delay| {
        bench.json(&format!("run runs.svm --delay {delay}"))["no_change_error_rate"].clone()
    };
    assert_eq!([rival(0), rival(9)], [8.0 / 400.0, 80.0 / 400.0]);
}

#[test]
fn scaling_rescues_a_learner_from_a_timestamp() {
    let bench = Workbench::new();
    let row = |n: u64| format!("{},{y},{y}\n", 1_700_000_000 + 60 * n, y = n * n % 7 % 2);
    bench.write("t.csv", format!("time,flag,y\n{}", (0..2000).map(row).collect::<String>()));
    let error = |flags| bench.json(&format!("run t.csv {flags}"))["error_rate"].as_f64().unwrap();
    assert!(error("--learner ftrl-adp") > 0.2);
    assert!(error("--learner ftrl-adp --scale") < error("--learner ftrl-adp --drop time") + 0.01);
    assert!(error("") < 0.01);
}

#[test]
fn a_row_of_weight_zero_or_without_a_label_is_not_learned() {
    let bench = Workbench::new();
    bench.write("w.csv", "x,w,y\n1,1,1\n1,0,0\n1,1,\n1,1,0\n");
    let predictions = bench.ok("run w.csv --weight w --learner pa1 --predictions -");
    let answers = column(&predictions, "probability");
    assert!(answers[0] != answers[1] && answers[1] == answers[2] && answers[2] == answers[3]);
    assert_eq!(column(&predictions, "label"), ["1", "0", "", "0"]);
}

#[test]
fn an_identifier_cannot_become_a_formula() {
    let bench = Workbench::new();
    bench.write("f.csv", "row,x,y\n=1+1,1,1\n\"a,b\",2,0\n-5,1,1\n");
    assert_eq!(
        column(&bench.ok("run f.csv --id row --predictions -"), "id"),
        ["'=1+1", "a,b", "-5"]
    );
}

#[test]
fn mistakes_get_the_place_and_the_remedy() {
    let bench = Workbench::with_shop();
    bench.write("bad.svm", "1 1:1\n0 1:x\n");
    bench.write("empty.csv", "a,y\n");
    bench.refuses("run bad.svm", &["bad.svm", "line 2", "--skip-bad-rows"]);
    bench.refuses("run nowhere.csv", &["nowhere.csv"]);
    bench.refuses("run empty.csv", &["empty.csv", "no rows"]);
    bench.refuses("run shop.csv --learner ftrl-apd", &["--learner", "did you mean `ftrl-adp`"]);
    bench.refuses("run shop.csv --learner ftrl-dp:decay=2", &["`decay`", "at most 1", "`2`"]);
    bench.refuses("run shop.csv --learner ftrl-dp:dekay=1", &["did you mean `decay`"]);
    bench.refuses("run shop.csv --threshold 2", &["from 0 to 1"]);
    bench.refuses("run shop.csv --checkpoint-every 5", &["--save"]);
    bench.refuses("run shop.csv --save nowhere/m", &["cannot write nowhere/m"]);
    bench.refuses("generate see", &["did you mean `sea`"]);
    bench.refuses("generate sea --profile print", &["did you mean `printed`"]);
    assert_eq!(bench.json("run bad.svm --skip-bad-rows")["skipped_rows"], 1);
}

#[test]
fn no_output_overwrites_an_input_or_another_output() {
    let bench = Workbench::with_shop();
    bench.ok("run shop.csv --drop order --save m");
    let before = [bench.bytes("shop.csv"), bench.bytes("m")];
    for arguments in [
        "run shop.csv --save ./shop.csv",
        "run shop.csv --predictions shop.csv",
        "run shop.csv --load m --report m",
        "run shop.csv --save new --predictions ./new",
        "predict m shop.csv --predictions m",
    ] {
        bench.refuses(arguments, &["would overwrite"]);
    }
    assert_eq!([bench.bytes("shop.csv"), bench.bytes("m")], before);
}

#[test]
fn compare_ranks_learners_as_run_scores_them() {
    let bench = Workbench::with_shop();
    let ranking = bench.json(
        "compare shop.csv --drop order --delay 3 --learners ftrl-dp:decay=0.8,l1=0,naive-bayes pa1",
    );
    let ranking = ranking.as_array().unwrap();
    assert_eq!(ranking.len(), 5);
    assert!(ranking.is_sorted_by_key(|entry| entry["errors"].as_u64()));
    for entry in ranking {
        let alone = bench.json(&format!(
            "run shop.csv --drop order --delay 3 --learner {}",
            entry["learner"].as_str().unwrap()
        ));
        assert_eq!(entry["errors"], alone["errors"], "{entry}");
    }
    assert!(bench.ok("compare shop.csv --drop order").contains("model size"));
}

#[test]
fn generated_rows_read_back_the_same_in_both_formats() {
    let bench = Workbench::new();
    bench.write("sea.svm", bench.ok("generate sea-noisy --rows 800 --seed 3"));
    bench.ok("generate sea-noisy:rows=800 --seed 3 --output sea.csv");
    assert_eq!(bench.json("run sea.svm"), bench.json("run sea.csv"));
    assert_eq!(
        bench.ok("generate sea --rows 800 --change-points"),
        "row,duration\n201,0\n401,0\n601,0\n"
    );
    bench.write("mine.toml", "generator = 'sea'\n[parameters]\nrows = 800\nflips = 0.1\n");
    assert_eq!(bench.ok("generate mine.toml --seed 3"), bench.read("sea.svm"));
}

#[test]
fn list_and_completions_cover_what_there_is() {
    let bench = Workbench::new();
    let list = bench.ok("list");
    assert!(
        ["ftrl-adp", "decay=0.9", "ddm", "moving-gaussians", "sea-noisy"]
            .iter()
            .all(|word| list.contains(word))
    );
    assert_eq!(
        bench.json("list")["learners"].as_array().unwrap().len(),
        driftline::catalog().learners(driftline::Task::Binary).count()
    );
    assert!(bench.ok("completions bash").contains("--checkpoint-every"));
}

#[test]
fn real_exports_need_no_flags() {
    let Some(data) = test_data::folder("running the Bank and Elec2 exports") else { return };
    let bench = Workbench::new();
    for (file, flags, rows) in [
        ("bank-additional-full.csv", "--drop duration", 41_188),
        ("electricity-normalized.arff", "", 45_312),
    ] {
        std::fs::copy(data.join("streams").join(file), bench.path(file)).unwrap();
        let summary = bench.json(&format!("run {file} {flags}"));
        assert_eq!(summary["rows"], rows);
        assert_eq!(summary["warnings"], serde_json::json!([]));
    }
}
