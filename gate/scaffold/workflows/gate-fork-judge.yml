# Forks and Dependabot, part 2 of 2: has the key, so it must never check out or run their code.
# The gate reads their outputs and files through the API, as data.
name: Gate fork judge

on: # zizmor: ignore[dangerous-triggers] only the default branch is checked out
  workflow_run:
    workflows: [Gate fork outputs]
    types: [completed]

permissions: {}

concurrency:
  group: >-
    ${{ github.workflow }}-${{ github.event.workflow_run.head_repository.full_name }}-${{
    github.event.workflow_run.head_sha }}

jobs:
  judge:
    if: >-
      github.event.workflow_run.event == 'pull_request' &&
      github.event.workflow_run.conclusion != 'skipped'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: read
      actions: read # the outputs of part 1
      pull-requests: write # the comment
      statuses: write # the commit status
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/pairwise-gate@v0.1.0
        with:
          config: gate.yml
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
