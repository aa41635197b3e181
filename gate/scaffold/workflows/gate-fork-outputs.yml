# Forks and Dependabot, part 1 of 2: runs their code, with no secret and no right to write.
name: Gate fork outputs

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled, edited] # edited: a new target branch

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  # Only a new commit cancels: a cancelled run on the same commit can block its merge.
  cancel-in-progress: ${{ github.event.action == 'synchronize' && github.run_attempt == '1' }}

jobs:
  outputs:
    if: >-
      github.event.pull_request.head.repo.full_name != github.repository ||
      github.event.pull_request.user.login == 'dependabot[bot]'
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
      - uses: actions/upload-artifact@v7
        with:
          name: gate-candidate
          path: gate-candidate/outputs.jsonl
          if-no-files-found: error
          overwrite: true
          retention-days: 7
      # Judge them.
      # That is the job of gate-fork-judge.yml, which starts when this workflow ends.
