name: arrears
description: Annotates what a pull request leaves unused or copied, and fails it for new dead code
branding: { icon: scissors, color: blue }

inputs:
  base:
    description: >-
      The commit or ref to compare with. With none, the whole project is checked. The base of a pull request
      stands for the first parent of its merge commit.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha }}
  check:
    description: Whether dead code fails the step
    default: "true"
  arguments:
    description: More arguments for `arrears collect`, split at white space
    default: ""
  sarif:
    description: A file to write the findings to as SARIF
    default: ""
  sweep:
    description: >-
      Whether to annotate what the change left behind too, and fail on what must never merge. It needs a base.
    default: "false"
  working-directory:
    description: Where the checkout is
    default: .

runs:
  using: composite
  steps:
    - name: Install arrears
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action/install.sh"
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        GH_TOKEN: ${{ github.token }}
    - name: Check the change
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: bash "$GITHUB_ACTION_PATH/packaging/action/gate.sh"
      env:
        BASE: ${{ inputs.base }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_BRANCH: ${{ github.event.pull_request.base.ref }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        CHECK: ${{ inputs.check }}
        ARGUMENTS: ${{ inputs.arguments }}
        SARIF: ${{ inputs.sarif }}
        SWEEP: ${{ inputs.sweep }}
