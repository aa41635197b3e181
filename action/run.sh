#!/usr/bin/env bash
# The Action's main step: run the gate in its container.
set -euo pipefail

read -ra command <<<"${GATE_COMMAND:-ci}"
option() { [[ ! $2 ]] || command+=("$1=$2"); }
option --config "$GATE_CONFIG"
option --candidate "$GATE_CANDIDATE"
option --baseline "$GATE_BASELINE"
option --baseline-ref "$GATE_BASELINE_REF"
option --contract-ref "$GATE_CONTRACT_REF"
option --pr "$GATE_PR"
option --shards "$GATE_SHARDS"
case ${command[0]} in ci | run) option --out "$GATE_OUT" ;; esac
if [[ ${command[0]} == ci && $GATE_JOB_STATUS == failure ]]; then
  option --abandon "An earlier step of the job failed, so nothing was judged. See the job's log."
fi

# Paths are the same inside and outside, so that none needs rewriting.
owner=$(stat -c %u:%g "$GITHUB_WORKSPACE")
flags=(--rm --network host --user "$owner" --cap-drop ALL --security-opt no-new-privileges)
flags+=(--volume "$GITHUB_WORKSPACE:$GITHUB_WORKSPACE" --workdir "$GITHUB_WORKSPACE")
for file in "$GITHUB_OUTPUT" "$GITHUB_STEP_SUMMARY"; do
  [[ $EUID != 0 ]] || chown "$owner" "$file"
  flags+=(--volume "$file:$file")
done
for file in "$GITHUB_EVENT_PATH" "${SSL_CERT_FILE:-}"; do
  [[ ! -f $file ]] || flags+=(--volume "$file:$file:ro")
done

# Only names go on the command line: docker takes the values from its own environment.
names=(
  CI GITHUB_{ACTIONS,ACTOR,API_URL,EVENT_NAME,EVENT_PATH,GRAPHQL_URL,OUTPUT,REF,REPOSITORY}
  GITHUB_{RUN_ATTEMPT,RUN_ID,SERVER_URL,SHA,STEP_SUMMARY,TOKEN,WORKSPACE}
  {HTTP,HTTPS,NO}_PROXY {http,https,no}_proxy SSL_CERT_FILE
  {OPENAI,ANTHROPIC,AZURE_OPENAI,GEMINI,OLLAMA}_API_KEY AWS_{BEARER_TOKEN_BEDROCK,REGION,DEFAULT_REGION}
)
mapfile -t named < <(grep -soP '\bapi_key_env\W+\K[A-Z_][A-Z0-9_]*' -- "$GATE_CONFIG")
read -rd '' -a listed <<<"${GATE_ENV//,/ }" || true
for name in "${names[@]}" "${named[@]}" "${listed[@]}"; do
  if [[ ! $name =~ ^[A-Za-z_][A-Za-z0-9_]*$ ]]; then
    echo "::error::The input \`env\` takes only names. Set their values in the step's own \`env\`."
    exit 2
  fi
  [[ ! -v $name ]] || flags+=(--env "$name")
done

exec docker run "${flags[@]}" "$GATE_IMAGE" "${command[@]}"
