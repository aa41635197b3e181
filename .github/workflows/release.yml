# Publishes the image under the two names that action/prepare.sh looks for.
name: Release

on:
  push:
    tags: ["v*.*.*"]

permissions: {}

jobs:
  image:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
      packages: write # the image
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Build
        run: >-
          docker build --tag pairwise-gate
          --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" .
      - name: Check that the tag is the version in the image
        run: test "v$(docker run --rm pairwise-gate --version)" = "$GITHUB_REF_NAME"
      - name: Publish
        env:
          TOKEN: ${{ github.token }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          for tag in "${GITHUB_REF_NAME#v}" "sha-$(git rev-parse HEAD)"; do
            docker tag pairwise-gate "ghcr.io/${GITHUB_REPOSITORY,,}:$tag"
            docker push "ghcr.io/${GITHUB_REPOSITORY,,}:$tag"
          done
