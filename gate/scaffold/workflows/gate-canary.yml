# Fails when the judge has drifted under an unchanged name.
name: Gate canary

on:
  schedule:
    - cron: "17 5 * * 1" # Mondays, 05:17 UTC
  workflow_dispatch:

permissions: {}

jobs:
  canary:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: OWNER/pairwise-gate@v0.1.0
        with:
          config: gate.yml
          command: canary
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
