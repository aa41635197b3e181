# The Action of this very commit, on our own example. Its judge is the offline one: no LLM, no key.
name: Gate

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled, edited] # edited: a new target branch
  merge_group:
  push:
    branches: [main]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  # Only a new commit cancels: a cancelled run on the same commit can block its merge.
  cancel-in-progress: ${{ github.event.action == 'synchronize' && github.run_attempt == '1' }}

jobs:
  example:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: write # the comment
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # A committed report would expire, and this judge is free, so each run calibrates it anew.
      # That moves no goalposts: the report counts only for the base's judge and gold, against the
      # base's thresholds. A pull request that changes those needs the label, as anywhere else.
      - uses: ./ # zizmor: ignore[self-repository] act cannot run the newer form
        with:
          config: examples/support/gate.yml
          command: calibrate
      - uses: ./ # zizmor: ignore[self-repository] act cannot run the newer form
        if: ${{ !cancelled() }}
        with:
          config: examples/support/gate.yml
