# Copy this to .github/workflows/, and make its job a required check.
# The repository needs revline among its dev dependencies, the variable REVLINE_URL, and an editor's token as the
# secret REVLINE_TOKEN.
name: Trial

on: pull_request

permissions:
  contents: read
  pull-requests: write

# A new push stops the earlier job, which cancels its trial.
concurrency:
  group: trial-${{ github.ref }}
  cancel-in-progress: true

jobs:
  trial:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: npm ci

      # A pull request from a fork gets no secret, so this fails and nothing untried is merged.
      - name: Try the agent file
        env:
          REVLINE_URL: ${{ vars.REVLINE_URL }}
          REVLINE_TOKEN: ${{ secrets.REVLINE_TOKEN }}
        # With `exec`, the signal of a cancelled job reaches revline and not only the shell.
        run: >-
          exec node_modules/.bin/revline try refunds --file agents/refunds.md --examples agents/refunds.examples.yaml
          --exec 'node agent.js' --timeout 1800 --junit trial.xml --markdown trial.md

      - name: Show the report
        if: ${{ !cancelled() && hashFiles('trial.md') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
        run: |
          cat trial.md >> "$GITHUB_STEP_SUMMARY"
          gh pr comment "$PULL_REQUEST" --body-file trial.md --edit-last --create-if-none

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && hashFiles('trial.xml') != '' }}
        with:
          name: trial
          path: trial.xml
