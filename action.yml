name: Pairwise Gate
description: Block changes that make an LLM product worse, with a frozen judge calibrated against people.
branding:
  icon: shield
  color: blue

inputs:
  config:
    description: The policy.
    default: gate.yml
  candidate:
    description: The outputs under test, in place of the policy's.
  baseline:
    description: The outputs to compare against, in place of the policy's.
  baseline-ref:
    description: Read the baseline from this commit or tag.
  contract-ref:
    description: Read the contract from this commit or tag. A pull request uses its base.
  pr:
    description: In a manual run, the number of a pull request to comment on.
  shards:
    description: A folder of downloaded shards to merge and publish.
  command:
    description: "`ci`, `canary`, `calibrate` or `run --shard I/N`."
    default: ci
  out:
    description: The folder for the reports.
    default: gate-out
  artifact:
    description: The name of the uploaded reports. `auto` derives one; an empty name uploads nothing.
    default: auto
  env:
    description: Names of further environment variables to pass into the container.
  image:
    description: A prebuilt image. By default the published image of this version, else a build.
  github-token:
    description: Reads the pull request, and writes the comment and the commit status.
    default: ${{ github.token }}
  job-status:
    description: On `failure`, nothing is judged and the old verdict is withdrawn.
    default: ${{ job.status }}

outputs:
  verdict:
    description: "`pass`, `fail`, `inconclusive` or `untrusted`; `error` if none was reached."
    value: ${{ steps.gate.outputs.verdict }}
  win-rate:
    description: From 0 to 1. Empty if no pair was decided.
    value: ${{ steps.gate.outputs.win-rate }}
  disagreement-rate:
    description: The share of judged pairs on which the two orders differ.
    value: ${{ steps.gate.outputs.disagreement-rate }}
  judge-error-rate:
    description: The share of judgments with no valid reply.
    value: ${{ steps.gate.outputs.judge-error-rate }}

runs:
  using: composite
  steps:
    - name: Get the image
      id: prepare
      shell: bash
      env:
        GATE_IMAGE: ${{ inputs.image }}
        GATE_CONFIG: ${{ inputs.config }}
        GATE_COMMAND: ${{ inputs.command }}
        GATE_ARTIFACT: ${{ inputs.artifact }}
      run: bash "$GITHUB_ACTION_PATH/action/prepare.sh"

    - name: Restore the judge cache
      if: ${{ !cancelled() && steps.prepare.outputs.cache && !inputs.shards }}
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.prepare.outputs.cache }}
        key: ${{ steps.prepare.outputs.key }}
        restore-keys: |
          ${{ steps.prepare.outputs.same-job }}
          ${{ steps.prepare.outputs.same-config }}

    - name: Run the gate
      id: gate
      if: ${{ !cancelled() && steps.prepare.outputs.image }}
      shell: bash
      env:
        GATE_IMAGE: ${{ steps.prepare.outputs.image }}
        GATE_COMMAND: ${{ inputs.command }}
        GATE_CONFIG: ${{ inputs.config }}
        GATE_CANDIDATE: ${{ inputs.candidate }}
        GATE_BASELINE: ${{ inputs.baseline }}
        GATE_BASELINE_REF: ${{ inputs.baseline-ref }}
        GATE_CONTRACT_REF: ${{ inputs.contract-ref }}
        GATE_PR: ${{ inputs.pr }}
        GATE_SHARDS: ${{ inputs.shards }}
        GATE_OUT: ${{ inputs.out }}
        GATE_ENV: ${{ inputs.env }}
        GATE_JOB_STATUS: ${{ inputs.job-status }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
      # With exec, a cancellation reaches the gate, which then withdraws its comment.
      run: exec bash "$GITHUB_ACTION_PATH/action/run.sh"

    - name: Save the judge cache
      if: ${{ always() && steps.prepare.outputs.cache && !inputs.shards }}
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.prepare.outputs.cache }}
        key: ${{ steps.prepare.outputs.key }}

    - name: Upload the reports
      if: ${{ !cancelled() && steps.prepare.outputs.artifact }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ steps.prepare.outputs.artifact }}
        path: ${{ inputs.out }}
        if-no-files-found: ignore
        overwrite: true
