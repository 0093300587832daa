# For the repository that holds your manifests. Set the variable CHANDLER_PACKAGE to Chandler's Git URL or archive.
name: Plan

on:
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read
  pull-requests: write

jobs:
  plan:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        environment: [staging, production]
    env:
      FOLDER: argocd/environments/${{ matrix.environment }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          # The history tells a claim that is coming back from a new one.
          fetch-depth: 0
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Install chandler
        env:
          PACKAGE: ${{ vars.CHANDLER_PACKAGE }}
        run: |
          npm install --prefix "$RUNNER_TEMP/chandler" "$PACKAGE"
          echo "$RUNNER_TEMP/chandler/node_modules/.bin" >> "$GITHUB_PATH"
      # The runner comes with helm and kubectl.
      - name: Validate
        run: chandler validate "$FOLDER" --github
      # HEAD is the pull request merged into its base, which is HEAD~.
      - name: Plan
        if: ${{ !cancelled() }}
        env:
          # Each label lets one kind of change through.
          FAIL_ON: >-
            refused${{ !contains(github.event.pull_request.labels.*.name, 'delete-data') && ',destructive' || ''
            }}${{ !contains(github.event.pull_request.labels.*.name, 'share-data') && ',exposure' || '' }}
        run: |
          printf '## %s\n\n' "$FOLDER" > "$RUNNER_TEMP/plan.md"
          chandler plan HEAD~ HEAD --path "$FOLDER" --markdown --fail-on "$FAIL_ON" >> "$RUNNER_TEMP/plan.md"
      - name: Show the plan
        if: ${{ !cancelled() }}
        run: cat "$RUNNER_TEMP/plan.md" >> "$GITHUB_STEP_SUMMARY"
      # A fork's token may not comment.
      - name: Comment
        if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/plan.md"
