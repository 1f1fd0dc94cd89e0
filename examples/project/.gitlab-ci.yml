# Set the variable EVERYFLOAT_URL to git+https://... for your copy of everyfloat.
everyfloat:
  image: python:3.12-bookworm
  script:
    - apt-get update && apt-get install -y libmpfr-dev libjansson-dev pkg-config
    - pip install "$EVERYFLOAT_URL"
    - >-
      everyfloat run kernels.suite --baseline kernels.baseline.json --title 'Our kernels'
      --json record.json --html report.html --junit junit.xml
  artifacts:
    when: always
    paths: [record.json, report.html]
    reports:
      junit: junit.xml
