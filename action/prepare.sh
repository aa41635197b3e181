#!/usr/bin/env bash
# The Action's first step: find or build the image, and name the cache and the artifact.
set -euo pipefail

output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }
slug() { printf %s "$1" | tr -cs 'A-Za-z0-9' -; }

# The image that was published from this very code, if there can be one.
published() {
  # On another server the Action's name says nothing of who owns that name on ghcr.io.
  [[ $GATE_ACTION_REPOSITORY && $GITHUB_SERVER_URL == https://github.com ]] || return 0
  local name=ghcr.io/${GATE_ACTION_REPOSITORY,,}
  if [[ $GATE_ACTION_REF =~ ^v[0-9.]+$ ]]; then
    echo "$name:$(sed -n 's/^__version__ = "\(.*\)"$/\1/p' "$GITHUB_ACTION_PATH/gate/__init__.py")"
  elif [[ $GATE_ACTION_REF =~ ^[0-9a-f]{40}$ ]]; then
    echo "$name:sha-$GATE_ACTION_REF"
  fi
}

if [[ $RUNNER_OS != Linux ]] || ! command -v docker >/dev/null; then
  echo "::error::Pairwise Gate needs a Linux runner with Docker. Elsewhere, install it with pip and run \`gate ci\`."
  exit 2
fi

image=$GATE_IMAGE
if [[ ! $image ]]; then
  image=$(published)
  if [[ ! $image ]] || ! docker pull --quiet "$image"; then
    echo "::group::There is no published image of this version, so it is built"
    image=$(docker build --quiet "$GITHUB_ACTION_PATH" | tail -n 1)
    echo "::endgroup::"
  fi
fi
output image "$image"

config=$(realpath -m --relative-to=. -- "$GATE_CONFIG")
id=$(slug "$config")-$(cksum <<<"$config" | cut -d ' ' -f 1)
job=$(slug "$GATE_COMMAND")

# A canary asks afresh, and has no use for the cache.
if [[ $job != canary* ]]; then
  output cache "$(realpath -m --relative-to=. -- "$(dirname -- "$config")/.gate/cache")"
  output same-config "pairwise-gate/$id/"
  output same-job "pairwise-gate/$id/$job/"
  # Entries cannot be overwritten, so each save takes a new key and a restore takes the newest.
  output key "pairwise-gate/$id/$job/$GITHUB_RUN_ID-$(date +%s%N)"
fi

[[ $GATE_ARTIFACT != auto ]] || GATE_ARTIFACT=gate-$job-$id
output artifact "$GATE_ARTIFACT"
