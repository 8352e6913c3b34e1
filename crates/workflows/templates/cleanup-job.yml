
  cleanup:
    needs: report
    if: ${{ !cancelled() && github.event_name != 'pull_request' }}
    runs-on: ubuntu-latest
    timeout-minutes: 120
    concurrency: arrears-cleanup
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      # Set up the project's toolchain here, as its own CI does.
      - name: Install arrears
        @install@
      - run: arrears loop run --cleanup --prove --push
        env:
          GH_TOKEN: ${{ github.token }}
