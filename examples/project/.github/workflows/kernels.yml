# Check out everyfloat beside your code, at a commit of your choice, and use its action.
name: kernels
on: [push, pull_request]
jobs:
  everyfloat:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.EVERYFLOAT_REPOSITORY }}
          ref: ${{ vars.EVERYFLOAT_COMMIT }}
          path: everyfloat
      - uses: ./everyfloat
        with:
          suite: kernels.suite
          baseline: kernels.baseline.json
          title: Our kernels
