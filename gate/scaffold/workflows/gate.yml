# Gates pull requests and the merge queue. Add no path filter: any file can change an output.
name: Gate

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
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      pull-requests: write # the comment
      statuses: write # the commit status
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
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      # Judge them.
      - uses: OWNER/pairwise-gate@v0.1.0
        if: ${{ !cancelled() }} # after a failure too, so that no old verdict stays up
        with:
          config: gate.yml
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
