groups:
  - name: driftline
    rules:
      - alert: ModelDown
        expr: driftline_model_up == 0
        for: 5m
        annotations:
          summary: "{{ $labels.model }} cannot be loaded"
      - alert: WorseThanAConstant
        expr: |
          driftline_model_recent_loss > 1.02 * driftline_model_constant_recent_loss
          and driftline_model_recent_rows >= 1000
        for: 30m
        annotations:
          summary: "{{ $labels.model }} predicts worse than a constant"
      # For binary classification. The gap must be over a fifth of the rate, and 4 standard errors.
      - alert: PredictionsBiased
        expr: |
          abs(driftline_model_recent_mean_prediction - driftline_model_recent_mean_label)
          > 0.2 * driftline_model_recent_mean_label
            + 4 * sqrt(driftline_model_recent_mean_prediction / driftline_model_recent_rows)
          and driftline_model_log_loss
        for: 30m
        annotations:
          summary: "{{ $labels.model }}'s mean probability is far from its label rate"
      # Set this above the longest usual gap between labels.
      - alert: LabelsStopped
        expr: driftline_model_label_age_seconds > 86400 and driftline_model_pending_rows > 0
        annotations:
          summary: "{{ $labels.model }} has had no label for a day"
      - alert: RequestsRefused
        expr: rate(driftline_model_refusals_total[10m]) > 0.01 * rate(driftline_model_requests_total[10m])
        for: 10m
        annotations:
          summary: "{{ $labels.model }} refuses over 1% of its requests"
      - alert: FeaturesMissing
        expr: rate(driftline_model_missing_feature_rows_total[10m]) > 0.01 * rate(driftline_model_events_total[10m])
        for: 10m
        annotations:
          summary: "Rows of {{ $labels.model }} lack a feature; see `feed` in its status"
      - alert: WaitsEndedEarly
        expr: increase(driftline_model_evicted_rows_total[10m]) > 0
        annotations:
          summary: "{{ $labels.model }} has no room for its waiting rows"
      - alert: MemoryHigh
        expr: driftline_memory_bytes > 0.7 * driftline_memory_limit_bytes
        for: 10m
        annotations:
          summary: "The server is close to its memory limit"
      - alert: KafkaAway
        expr: driftline_model_kafka_lost_messages_total unless driftline_model_kafka_lag
        for: 5m
        annotations:
          summary: "{{ $labels.model }} cannot reach its topics"
      - alert: KafkaMessagesMissed
        expr: |
          increase(driftline_model_kafka_lost_messages_total[1h]) > 0
          or increase(driftline_model_kafka_refused_messages_total[1h]) > 0
        annotations:
          summary: "{{ $labels.model }} has refused messages, or they were deleted before it read them"
