# A support assistant for a made-up outdoor shop. build.py makes the cases, labels and outputs.
name: support-bot
cases: cases.jsonl
baseline: baseline.jsonl
candidate: candidate-good.jsonl
rubric: rubric.yml

system:
  python: app:better_search

# No LLM: this judge compares words with the reference. To use a model, name its provider, model
# and api_key_env here, and run `gate calibrate` again.
judge:
  provider: offline
  model: coverage

pairwise:
  min_win_rate: 0.4

floor:
  min_pass_rate: 0.9
  checks:
    - {id: not_empty, type: min_length, value: 1}
    - {id: fits_the_chat_window, type: max_length, value: 400}
    - {id: no_card_number, type: not_regex, value: '\b(\d[ -]?){15}\d\b', critical: true}

calibration:
  # The labels hold by construction. For a real product, keep the defaults: two people an item.
  label_sources: [synthetic]
  min_annotators: 1
  null_must_fail: [complete]
