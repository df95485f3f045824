# Copy this to .github/workflows/ of a Pulumi YAML project that uses hcloudx. In another language,
# add a step that installs the program's dependencies before each Pulumi step.
name: pulumi

on:
  pull_request:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * *"

permissions:
  contents: read

env:
  STACK: prod
  # The repository that holds hcloudx, and the tag or commit to use.
  HCLOUDX_REPOSITORY: pulumihcloudx/pulumi-hcloudx
  HCLOUDX_REF: main

jobs:
  # Needs no secret, so it also runs for forks.
  simulate:
    runs-on: ubuntu-latest
    env:
      PULUMI_BACKEND_URL: file://~
      PULUMI_CONFIG_PASSPHRASE: ""
    steps:
      - uses: actions/checkout@v5
      - uses: actions/checkout@v5
        with:
          repository: ${{ env.HCLOUDX_REPOSITORY }}
          ref: ${{ env.HCLOUDX_REF }}
          path: .hcloudx
      - uses: actions/setup-go@v6
        with:
          go-version-file: .hcloudx/go.mod
          cache-dependency-path: .hcloudx/go.sum
      - uses: pulumi/actions@v6
      - run: make -C .hcloudx install simulator
      # Add -scene for what your program expects to exist already.
      - name: Start the simulator
        run: |
          .hcloudx/bin/hcloud-simulator > "$RUNNER_TEMP/simulator.env" 2>&1 &
          timeout 10 sh -c "until grep -q HCLOUD_TOKEN '$RUNNER_TEMP/simulator.env'; do sleep 0.1; done"
          sed 's/^export //' "$RUNNER_TEMP/simulator.env" >> "$GITHUB_ENV"
      # A new stack has no hcloud:token, which would win over the simulator's.
      - name: Deploy, and check that nothing is left to change
        run: |
          pulumi stack init simulated
          pulumi up --yes
          pulumi preview --refresh --expect-no-changes
      # deleteProtection is kept in two places, the cloud and the stack. Only the simulator has this endpoint.
      - name: Lift protection, and destroy
        run: |
          curl -fsS -X POST -H "Authorization: Bearer $HCLOUD_TOKEN" "$HCLOUD_ENDPOINT/simulator/lift_protection"
          pulumi state unprotect --all --yes --stack simulated
          pulumi destroy --yes --stack simulated

  # A preview on a pull request, a planned update on main, and a check for drift every night.
  # The stack must have no hcloud:token, which would win over the tokens here.
  deploy:
    needs: simulate
    if: github.event_name != 'pull_request' || github.event.pull_request.head.repo.full_name == github.repository
    runs-on: ubuntu-latest
    concurrency: pulumi-${{ github.ref }}
    env:
      PULUMI_ACCESS_TOKEN: ${{ secrets.PULUMI_ACCESS_TOKEN }}
      HCLOUD_TOKEN: ${{ secrets.HCLOUD_READ_ONLY_TOKEN }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/checkout@v5
        with:
          repository: ${{ env.HCLOUDX_REPOSITORY }}
          ref: ${{ env.HCLOUDX_REF }}
          path: .hcloudx
      - uses: actions/setup-go@v6
        with:
          go-version-file: .hcloudx/go.mod
          cache-dependency-path: .hcloudx/go.sum
      - uses: pulumi/actions@v6
      - run: make -C .hcloudx install
      - if: github.event_name == 'schedule'
        run: pulumi preview --stack "$STACK" --refresh --expect-no-changes
      - if: github.event_name != 'schedule'
        run: pulumi preview --stack "$STACK" --refresh --save-plan plan.json
      - if: github.event_name == 'push'
        run: pulumi up --stack "$STACK" --refresh --plan plan.json --yes
        env:
          HCLOUD_TOKEN: ${{ secrets.HCLOUD_TOKEN }}
