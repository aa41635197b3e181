# Compares two sets of outputs on request. It sets no status, so it unblocks no pull request.
name: Gate by hand

on:
  workflow_dispatch:
    inputs:
      candidate:
        description: The file of outputs under test (empty for the config's)
      baseline:
        description: The file of outputs to compare against (empty for the config's)
      pr:
        description: The number of a pull request to comment on (optional)

permissions: {}

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      pull-requests: write # the comment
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
      - run: gate generate -c gate.yml
        if: ${{ !inputs.candidate }}
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      # Judge them.
      - uses: OWNER/pairwise-gate@v0.1.0
        if: ${{ !cancelled() }} # after a failure too, so that no old verdict stays up
        with:
          config: gate.yml
          candidate: ${{ inputs.candidate }}
          baseline: ${{ inputs.baseline }}
          pr: ${{ inputs.pr }}
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
