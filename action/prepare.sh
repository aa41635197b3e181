#!/usr/bin/env bash
# The Action's first step: find or build the image, and name the cache and the artifact.
set -euo pipefail

output() { echo "$1=$2" >>"$GITHUB_OUTPUT"; }
slug() { printf %s "$1" | tr -cs 'A-Za-z0-9' -; }

# The image that was published from this very code, if there can be one.
published() {
  # On another server the Action's name says nothing of who owns that name on ghcr.io.
  [[ $GITHUB_SERVER_URL == https://github.com ]] || return 0
  # The image is for x64. Docker would pull it on ARM too, and then fail to run it.
  [[ $RUNNER_ARCH == X64 ]] || return 0
  # Inside another composite action, `github.action_repository` can name that one.
  [[ $GITHUB_ACTION_PATH =~ /_actions/([^/]+/[^/]+)/([^/]+)/?$ ]] || return 0
  local name=ghcr.io/${BASH_REMATCH[1],,} ref=${BASH_REMATCH[2]}
  if [[ $ref =~ ^v[0-9.]+$ ]]; then
    echo "$name:$(sed -n 's/^__version__ = "\(.*\)"$/\1/p' "$GITHUB_ACTION_PATH/gate/__init__.py")"
  elif [[ $ref =~ ^[0-9a-f]{40}$ ]]; then
    echo "$name:sha-$ref"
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
