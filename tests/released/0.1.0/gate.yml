name: bot
cases: cases.jsonl
baseline: baseline.jsonl
candidate: candidate.jsonl
rubric: rubric.yml
judge:
  provider: openai
  model: umpire-1
  base_url: http://127.0.0.1:8080/v1
  api_key_env: TEST_JUDGE_KEY
  concurrency: 8
  max_retries: 0
pairwise:
  min_win_rate: 0.4
floor:
  min_pass_rate: 0.9
  criteria:
  - right
  checks:
  - id: not_empty
    type: min_length
    value: 1
calibration:
  label_sources:
  - synthetic
  min_items: 4
  probes:
  - padding
  repeat_items: 10
  max_age_days: 36500
