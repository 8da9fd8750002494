#!/usr/bin/env bash
# A script written against release 4cf493e. Never edit it: it must run as it stands.
set -euxo pipefail
driftline() { "$DRIFTLINE" "$@"; }
has_keys() { for key in "${@:2}"; do grep -q "\"$key\":" "$1"; done; }
exits() { local status=0; "${@:2}" || status=$?; [ "$status" = "$1" ]; }

driftline --version
driftline list | grep ftrl-adp >/dev/null
driftline completions bash >completions.bash
driftline generate sea --seed 1 --rows 3000 --output sea.csv
driftline generate sea --seed 2 --rows 500 --output next.csv

driftline run sea.csv --learner ftrl-dp:decay=0.95 --scale --delay 48 --threshold 0.4 --window 100 \
  --save sea.model --checkpoint-every 1000 --predictions sea.out --report sea.html --json >run.json
scores=(learner rows unlabelled_rows positives errors error_rate no_change_error_rate
  majority_error_rate recent_rows recent_error_rate no_change_recent_error_rate
  majority_recent_error_rate log_loss auc pr_auc threshold precision recall kappa temporal_kappa
  beaten_by drifts drift_rows)
has_keys run.json "${scores[@]}" skipped_rows delay pending_rows gauges warnings
grep -q '"rows":3000,' run.json
grep -q '"delay":48,' run.json
grep -q '"pending_rows":48,' run.json
grep -q '<svg' sea.html
[ "$(head -1 sea.out)" = row,probability,prediction,label ]
[ "$(wc -l <sea.out)" -eq 3001 ]

driftline run next.csv --load sea.model --save sea.model --delay 0 --verbose
driftline inspect sea.model --top 2 --json >inspect.json
has_keys inspect.json learner parameters bytes rows_seen rows_learned delay pending_rows drifts \
  drift_rows gauges features positive_class negative_class strongest_features
grep -q '"rows_seen":3500,"rows_learned":3500,"delay":0,' inspect.json
driftline predict sea.model - --threshold 0.2 <next.csv >next.out
[ "$(wc -l <next.out)" -eq 501 ]

driftline compare sea.csv --learners auto,ftrl-dp:decay=0.8,l1=0 --delay 10 --json >compare.json
has_keys compare.json "${scores[@]}" rows_per_second model_bytes
grep -q '^\[{"learner":"auto"' compare.json

{
  echo 'order;day;price;till;note;count;state'
  for n in $(seq 200); do
    echo "o$n;2024-01-$((n / 20 + 10));$((n * 7 % 10)),5;$((n % 4));none;2;$((n * 7 % 10 / 4))"
  done
  echo 'o201;2024-01-21;dear;1;none;2;0'
} >shop.txt
reading=(--label state --positive 0 --drop note --categorical till --weight count --id order
  --format csv --encoding utf-8 --delimiter ';' --header yes --decimal comma --hash-bits 10
  --max-row-bytes 1000 --max-features 1000)
exits 2 driftline run shop.txt "${reading[@]}" --save shop.model 2>error.txt
grep -q 'line 202.*--skip-bad-rows' error.txt
driftline inspect shop.model --json | grep '"rows_learned":200,' >/dev/null
driftline run shop.txt "${reading[@]}" --skip-bad-rows --predictions - >shop.out
[ "$(head -1 shop.out)" = row,order,probability,prediction,label ]
grep -q '^200,o200,' shop.out

driftline detect sea.out
driftline reweight sea.csv next.csv --out weights.csv
driftline run sea.csv --weight-file weights.csv

cat >study.toml <<'END'
title = "A study"
seed = 3
repeats = 2
delay = 5
learners = ["auto", { spec = "ftrl-dp", grid = { decay = [0.8, 0.9] } }]
streams = ["sea:rows=500", { file = "next.csv", read = { label = "label" } }]
END
driftline experiment study.toml --out study

exits 2 driftline run absent.csv
exits 2 driftline run sea.csv --delay -1
exits 2 driftline predict sea.csv sea.csv
