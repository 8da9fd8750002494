# promtool test rules deploy/alerts.test.yml. Each alert must fire for `ill`, and for no other.
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'driftline_model_up{model="ill"}', values: 0x60}
      - {series: 'driftline_model_up{model="well"}', values: 1x60}
      - {series: 'driftline_model_up{model="starting"}', values: 1x8 0 0 1x50}
    alert_rule_test:
      - eval_time: 10m
        alertname: ModelDown
        exp_alerts:
          - exp_labels: {model: ill}
            exp_annotations: {summary: "ill cannot be loaded"}
  - interval: 1m
    input_series:
      - {series: 'driftline_model_recent_loss{model="ill"}', values: 0.9x60}
      - {series: 'driftline_model_recent_loss{model="well"}', values: 0.3x60}
      - {series: 'driftline_model_recent_loss{model="new"}', values: 0.9x60}
      - {series: 'driftline_model_constant_recent_loss{model="ill"}', values: 0.6x60}
      - {series: 'driftline_model_constant_recent_loss{model="well"}', values: 0.6x60}
      - {series: 'driftline_model_constant_recent_loss{model="new"}', values: 0.6x60}
      - {series: 'driftline_model_recent_rows{model="ill"}', values: 1000x60}
      - {series: 'driftline_model_recent_rows{model="well"}', values: 1000x60}
      - {series: 'driftline_model_recent_rows{model="new"}', values: 20x60}
    alert_rule_test:
      - eval_time: 40m
        alertname: WorseThanAConstant
        exp_alerts:
          - exp_labels: {model: ill}
            exp_annotations: {summary: "ill predicts worse than a constant"}
  - interval: 1m
    input_series:
      - {series: 'driftline_model_recent_mean_prediction{model="ill"}', values: 0.2x60}
      - {series: 'driftline_model_recent_mean_prediction{model="rare"}', values: 0.002x60}
      - {series: 'driftline_model_recent_mean_prediction{model="forecaster"}', values: 900x60}
      - {series: 'driftline_model_recent_mean_label{model="ill"}', values: 0.05x60}
      - {series: 'driftline_model_recent_mean_label{model="rare"}', values: 0.005x60}
      - {series: 'driftline_model_recent_mean_label{model="forecaster"}', values: 500x60}
      - {series: 'driftline_model_recent_rows{model="ill"}', values: 1000x60}
      - {series: 'driftline_model_recent_rows{model="rare"}', values: 1000x60}
      - {series: 'driftline_model_recent_rows{model="forecaster"}', values: 1000x60}
      - {series: 'driftline_model_log_loss{model="ill"}', values: 0.3x60}
      - {series: 'driftline_model_log_loss{model="rare"}', values: 0.02x60}
    alert_rule_test:
      - eval_time: 40m
        alertname: PredictionsBiased
        exp_alerts:
          - exp_labels: {model: ill}
            exp_annotations: {summary: "ill's mean probability is far from its label rate"}
  - interval: 1m
    input_series:
      - {series: 'driftline_model_label_age_seconds{model="ill"}', values: 86000+60x60}
      - {series: 'driftline_model_label_age_seconds{model="well"}', values: 5x60}
      - {series: 'driftline_model_label_age_seconds{model="unused"}', values: 90000+60x60}
      - {series: 'driftline_model_pending_rows{model="ill"}', values: 500x60}
      - {series: 'driftline_model_pending_rows{model="well"}', values: 500x60}
      - {series: 'driftline_model_pending_rows{model="unused"}', values: 0x60}
    alert_rule_test:
      - eval_time: 20m
        alertname: LabelsStopped
        exp_alerts:
          - exp_labels: {model: ill}
            exp_annotations: {summary: "ill has had no label for a day"}
  - interval: 1m
    input_series:
      - {series: 'driftline_model_refusals_total{model="ill"}', values: 0+50x60}
      - {series: 'driftline_model_refusals_total{model="well"}', values: 0+1x60}
      - {series: 'driftline_model_requests_total{model="ill"}', values: 0+1000x60}
      - {series: 'driftline_model_requests_total{model="well"}', values: 0+1000x60}
    alert_rule_test:
      - eval_time: 30m
        alertname: RequestsRefused
        exp_alerts:
          - exp_labels: {model: ill}
            exp_annotations: {summary: "ill refuses over 1% of its requests"}
  - interval: 1m
    input_series:
      - {series: 'driftline_model_missing_feature_rows_total{model="ill"}', values: 0+500x60}
      - {series: 'driftline_model_missing_feature_rows_total{model="well"}', values: 7x60}
      - {series: 'driftline_model_events_total{model="ill"}', values: 0+1000x60}
      - {series: 'driftline_model_events_total{model="well"}', values: 0+1000x60}
    alert_rule_test:
      - eval_time: 30m
        alertname: FeaturesMissing
        exp_alerts:
          - exp_labels: {model: ill}
            exp_annotations: {summary: "Rows of ill lack a feature; see `feed` in its status"}
  - interval: 1m
    input_series:
      - {series: 'driftline_model_evicted_rows_total{model="ill"}', values: 0+10x60}
      - {series: 'driftline_model_evicted_rows_total{model="well"}', values: 40x60}
    alert_rule_test:
      - eval_time: 30m
        alertname: WaitsEndedEarly
        exp_alerts:
          - exp_labels: {model: ill}
            exp_annotations: {summary: "ill has no room for its waiting rows"}
  - interval: 1m
    input_series:
      - {series: 'driftline_memory_bytes{instance="ill"}', values: 90x60}
      - {series: 'driftline_memory_bytes{instance="well"}', values: 20x60}
      - {series: 'driftline_memory_limit_bytes{instance="ill"}', values: 100x60}
      - {series: 'driftline_memory_limit_bytes{instance="well"}', values: 100x60}
    alert_rule_test:
      - eval_time: 30m
        alertname: MemoryHigh
        exp_alerts:
          - exp_labels: {instance: ill}
            exp_annotations: {summary: "The server is close to its memory limit"}
  - interval: 1m
    input_series:
      - {series: 'driftline_model_kafka_lost_messages_total{model="ill"}', values: 0+1x60}
      - {series: 'driftline_model_kafka_lost_messages_total{model="well"}', values: 3x60}
      - {series: 'driftline_model_kafka_lag{model="well"}', values: 0x60}
    alert_rule_test:
      - eval_time: 30m
        alertname: KafkaAway
        exp_alerts:
          - exp_labels: {model: ill}
            exp_annotations: {summary: "ill cannot reach its topics"}
      - eval_time: 30m
        alertname: KafkaMessagesMissed
        exp_alerts:
          - exp_labels: {model: ill}
            exp_annotations: {summary: "ill has refused messages, or they were deleted before it read them"}
