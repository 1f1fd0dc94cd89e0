name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Make this run the baseline even if it covers less, provided that nothing fails
        type: boolean
        default: false

permissions:
  contents: read

concurrency: nightly

env:
  EVERYFLOAT: ${{ github.workspace }}/program/everyfloat
  LD_LIBRARY_PATH: ${{ github.workspace }}/program/lib

jobs:
  tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - run: ci/nightly --tests
      - uses: actions/upload-artifact@v4
        if: failure()
        with:
          name: fuzz-findings
          path: |
            build-fuzz/crash-*
            build-fuzz/leak-*
            build-fuzz/oom-*
            build-fuzz/timeout-*
          if-no-files-found: ignore
          overwrite: true

  # One build serves every shard, since `merge` joins only the parts of one program.
  build:
    runs-on: ubuntu-24.04
    outputs:
      night: ${{ steps.night.outputs.number }}
    steps:
      - uses: actions/checkout@v4
      - run: ci/gpu --pack program && tar -cf program.tar program
      - id: night
        run: echo "number=$(($(date +%s) / 86400))" >>"$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with:
          name: program
          path: program.tar
          retention-days: 7
          overwrite: true

  shard:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4, 5, 6, 7, 8]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: program
      - run: tar -xf program.tar
      - run: ci/nightly --shard ${{ matrix.shard }}/${{ strategy.job-total }} nightly
        env:
          NIGHT: ${{ needs.build.outputs.night }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: parts-${{ matrix.shard }}
          path: nightly/parts
          overwrite: true

  merge:
    needs: [build, shard]
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: program
      - run: tar -xf program.tar
      - uses: actions/download-artifact@v4
        with:
          pattern: parts-*
          path: nightly/parts
          merge-multiple: true
      # No cache has this key, so a rerun too gets the newest baseline.
      - uses: actions/cache/restore@v4
        with:
          path: nightly/baseline.json
          key: nightly-baseline-newest
          restore-keys: nightly-baseline-
      # GitHub evicts caches, so a missing baseline is no sign that this is the first night.
      - run: ci/nightly --merge nightly || { [ "$ACCEPT" = true ] && ci/nightly --accept nightly; }
        env:
          ACCEPT: ${{ inputs.accept }}
          NEED_BASELINE: 1
          NIGHT: ${{ needs.build.outputs.night }}
      - if: always() && hashFiles('nightly/summary.md') != ''
        run: cat nightly/summary.md >>"$GITHUB_STEP_SUMMARY"
      - uses: actions/cache/save@v4
        if: success() && needs.shard.result == 'success'
        with:
          path: nightly/baseline.json
          key: nightly-baseline-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: report
          path: nightly
          overwrite: true
