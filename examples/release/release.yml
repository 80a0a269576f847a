# Publishes a release whenever you push a tag such as v1.2, which must match `version` in game.toml.
#
# 1. Copy this file to .github/workflows/release.yml in your game's repository.
# 2. Copy hexreferee's wheel to tools/ there. `python -m pip wheel --no-deps .` in hexreferee's folder makes it.
# 3. Set GAME and TARGETS below.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: write

env:
  GAME: . # The folder that holds game.toml.
  TARGETS: --target vassal --target vtt --target zuntzu --target print

jobs:
  release:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install hexreferee
        run: python -m pip install ./tools/hexreferee-*.whl
      - name: Fetch the last release's module, if there is one
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release download --pattern '*.vmod' --output previous.vmod || echo "No earlier module."
      - name: Build, lint and describe
        run: |
          read -ra options <<< "$TARGETS"
          if [ -f previous.vmod ]; then options+=(--previous previous.vmod); fi
          hexreferee release "$GAME" --out "$RUNNER_TEMP/release" --tag "$GITHUB_REF_NAME" "${options[@]}"
      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" "$RUNNER_TEMP"/release/*/* --notes-file "$RUNNER_TEMP"/release/*/description.md
