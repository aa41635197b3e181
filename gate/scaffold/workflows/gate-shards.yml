# In place of gate.yml, for a suite too large for one job: judges it in parts, then merges them.
name: Gate in shards

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled, edited] # edited: a new target branch
  merge_group:
  push:
    branches: [main, master] # fills the judge cache that every pull request reads

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  # Only a new commit cancels: a cancelled run on the same commit can block its merge.
  cancel-in-progress: ${{ github.event.action == 'synchronize' && github.run_attempt == '1' }}

jobs:
  # Every shard must see the same outputs, so they are produced once.
  outputs:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # Produce the candidate's outputs.
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install the gate (add your own system's dependencies here)
        run: pip install git+https://github.com/OWNER/pairwise-gate@v0.1.0
      - run: gate generate -c gate.yml --out gate-candidate/outputs.jsonl
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - uses: actions/upload-artifact@v7
        with:
          name: gate-candidate
          path: gate-candidate/outputs.jsonl
          if-no-files-found: error
          overwrite: true
          retention-days: 7
      # Judge them.

  shard:
    needs: outputs
    strategy:
      fail-fast: false
      matrix:
        shard: [1/4, 2/4, 3/4, 4/4]
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      pull-requests: read # the label
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: gate-candidate
          merge-multiple: true
          path: gate-candidate
      - uses: OWNER/pairwise-gate@v0.1.0
        with:
          config: gate.yml
          command: run --shard ${{ matrix.shard }}
          candidate: ${{ hashFiles('gate-candidate/*') && 'gate-candidate/outputs.jsonl' || '' }}
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}

  gate:
    needs: shard
    if: ${{ always() }} # GitHub counts a skipped check as passed
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: write # the comment
      statuses: write # the commit status
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: gate-candidate
          merge-multiple: true
          path: gate-candidate
      - uses: actions/download-artifact@v8
        with:
          pattern: gate-run-shard-*
          path: gate-shards
      - uses: OWNER/pairwise-gate@v0.1.0
        if: ${{ !cancelled() }} # after a failure too, so that no old verdict stays up
        with:
          config: gate.yml
          shards: gate-shards
          candidate: ${{ hashFiles('gate-candidate/*') && 'gate-candidate/outputs.jsonl' || '' }}
