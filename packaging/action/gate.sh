#!/usr/bin/env bash
# Prints annotations for what was introduced since $BASE, and writes the job's summary. action.yml names the inputs.
set -euo pipefail

# With no delimiter, `read` takes every line and then fails.
read -rd "" -a given <<<"$ARGUMENTS" || true
collect=(arrears collect ${given[@]+"${given[@]}"})
if [ -n "$BASE" ]; then
  collect+=("--base=$BASE")
  # A default checkout has one commit, and so no merge base.
  if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)"
  fi
  if ! git rev-parse --quiet --verify --end-of-options "$BASE^{commit}" >/dev/null; then
    git fetch --quiet --no-tags --end-of-options origin "${BASE#origin/}"
    collect[${#collect[@]} - 1]="--base=$(git rev-parse FETCH_HEAD)"
  fi
fi
if [ "$CHECK" = true ]; then collect+=(--check); fi

status=0
"${collect[@]}" --format github || status=$?
if [ "$status" -le 1 ]; then
  # These are other views of the same run.
  arrears collect --continue --format markdown >>"$GITHUB_STEP_SUMMARY"
  if [ -n "$SARIF" ]; then arrears collect --continue --format sarif --output="$SARIF"; fi
fi
exit "$status"
