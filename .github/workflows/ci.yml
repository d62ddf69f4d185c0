name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2 # for the deployment's bundle
      - name: Let the tests make network namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: sudo --preserve-env env "PATH=$PATH" .ci/run
