# Gates a release against the last release's baseline, so that small drops cannot add up unseen.
name: Gate release

on:
  push:
    tags: ["v*"]
  release:
    types: [published]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write # attaches the evidence to the release
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0
      - name: Find the last release
        id: last
        run: |
          tag=$(git describe --tags --abbrev=0 --match 'v*' --exclude '*-*' HEAD^ || true)
          # A release from before the gate has no baseline. The gate then warns, and uses today's.
          git cat-file -e "$tag:$config" || tag=
          echo "tag=$tag" >>"$GITHUB_OUTPUT"
        env:
          config: gate.yml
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
        with:
          config: gate.yml
          baseline-ref: ${{ steps.last.outputs.tag }}
          artifact: gate-evidence
        env:
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
      - name: Attach the evidence to the release
        if: ${{ !cancelled() && github.event_name == 'release' && hashFiles('gate-out/result.json') }}
        run: gh release upload "$TAG" gate-out/result.json gate-out/report.html --clobber
        env:
          TAG: ${{ github.event.release.tag_name }}
          GH_TOKEN: ${{ github.token }}
