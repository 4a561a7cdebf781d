# Copy this to .github/workflows/ in a repository that has a matrix.toml, and fill in PINPROBE.
# It passes actionlint, but has not been run on GitHub.
name: pinprobe

on:
  workflow_dispatch:
  pull_request:
    paths: [matrix.toml, .github/workflows/pinprobe.yml] # Add your workloads' files.
  schedule:
    - cron: "17 4 * * 1" # A fresh runner resolves the pins anew, so dependencies can drift.

permissions:
  contents: read

env:
  # The repository that you got pinprobe from, at one commit. Never install it by its bare name.
  PINPROBE: git+https://HOST/OWNER/REPOSITORY@COMMIT
  SHARDS: 2

jobs:
  probe:
    name: ${{ matrix.os }}, shard ${{ matrix.shard }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        # Every platform runs every shard: a shard is a part of the whole matrix, and a runner
        # probes the pairs in it that are for its platform. GitHub's hosted Macs don't support
        # Metal Performance Shaders, so the Mac must be your own: register it as a self-hosted
        # runner with this label, in a private repository, since a pull request runs code on it.
        os: [ubuntu-24.04, self-hosted-mac]
        shard: [1, 2] # 1 to SHARDS
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          enable-cache: false
      - name: Install pinprobe
        run: |
          uv tool install --python 3.12 "$PINPROBE"
          uv tool dir --bin >> "$GITHUB_PATH"
      # No --strict here, since a shard may hold nothing but the other platform's pairs.
      - name: Probe
        env:
          SHARD: ${{ matrix.shard }}
        run: pinprobe run --shard "$SHARD/$SHARDS" --out shard
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.os }}-${{ matrix.shard }}
          path: shard
          overwrite: true

  report:
    needs: probe
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          enable-cache: false
      - name: Install pinprobe
        run: |
          uv tool install --python 3.12 "$PINPROBE"
          uv tool dir --bin >> "$GITHUB_PATH"
      - uses: actions/download-artifact@v6
        with:
          pattern: shard-*
          path: shards
      - name: Merge the shards, and fail on an unexpected finding or a missing Mac
        run: |
          # A lone artifact is unpacked without a folder of its own.
          if [ -f shards/report.json ]; then set -- shards; else set -- shards/*; fi
          pinprobe report "$@" --out merged --strict --require-platform macos-arm64
      - name: Write the job summary
        if: ${{ !cancelled() && hashFiles('merged/report.md') != '' }}
        run: head -c 1000000 merged/report.md >> "$GITHUB_STEP_SUMMARY" # GitHub takes 1 MiB.
      - uses: actions/upload-artifact@v5
        if: ${{ !cancelled() }}
        with:
          name: report
          path: merged
          overwrite: true
