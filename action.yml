name: everyfloat
description: Runs a suite of everyfloat checks, and fails unless each passes or is a known deviation.
inputs:
  suite:
    description: The suite's file.
    required: true
  baseline:
    description: A record whose failures are known.
    default: ""
  title:
    description: A heading for the reports.
    default: ""
  options:
    description: More arguments for `everyfloat run`, such as --quick, separated by spaces.
    default: ""
  artifact:
    description: The name of the artifact that gets the record and the reports.
    default: everyfloat
runs:
  using: composite
  steps:
    - name: Build everyfloat and run the suite
      shell: bash
      env:
        SUITE: ${{ inputs.suite }}
        BASELINE: ${{ inputs.baseline }}
        TITLE: ${{ inputs.title }}
        OPTIONS: ${{ inputs.options }}
      run: '"$GITHUB_ACTION_PATH/ci/action"'
    - uses: actions/upload-artifact@v4
      if: ${{ !cancelled() }}
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/everyfloat
