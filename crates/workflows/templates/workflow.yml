# The weekly debt report. `arrears loop init` wrote this file.
name: Tech debt report

on:
  schedule:
    - cron: "0 8 * * 1"
  workflow_dispatch:
  pull_request:
    types: [closed]

permissions: {}

jobs:
  report:
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency: arrears-tech-debt
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - name: Install arrears
        @install@
      - run: arrears loop run --push --fix
        env:
          GH_TOKEN: ${{ github.token }}

  promote:
    if: >-
      github.event_name == 'pull_request' &&
      startsWith(github.head_ref, 'arrears/tech-debt/') &&
      github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: write
      pull-requests: read
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.repository.default_branch }}
      - name: Install arrears
        @install@
      - run: arrears loop promote --push
        env:
          GH_TOKEN: ${{ github.token }}
