#!/usr/bin/env bash
# Prints annotations for what was introduced since $BASE, and writes the job's summary. action.yml names the inputs.
set -euo pipefail

# With no delimiter, `read` takes every line and then fails.
read -rd "" -a given <<<"$ARGUMENTS" || true
collect=(arrears collect ${given[@]+"${given[@]}"})
commit() { git rev-parse --quiet --verify --end-of-options "$1^{commit}"; }
if [ -n "$BASE" ]; then
  # A default checkout has one commit, and so no merge base.
  if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    git fetch --quiet --no-tags --unshallow origin "$(git rev-parse HEAD)"
  fi
  # The event's base can lag the branch, and then what others merged since would count as this change.
  if [ "$BASE" = "${PULL_BASE:-}" ]; then
    if [ "$(commit HEAD^2)" = "$PULL_HEAD" ]; then
      BASE=$(commit HEAD^1)
    elif git fetch --quiet --no-tags origin "refs/heads/$PULL_BRANCH"; then
      BASE=$(commit FETCH_HEAD)
    else
      # A full checkout has the branch, even if it kept no token to fetch with.
      BASE=$(commit "refs/remotes/origin/$PULL_BRANCH" || echo "$BASE")
    fi
  fi
  if ! commit "$BASE" >/dev/null; then
    git fetch --quiet --no-tags --end-of-options origin "${BASE#origin/}"
    BASE=$(commit FETCH_HEAD)
  fi
  # A checkout with a filter lacks the files of the base, and analysis fetches nothing. A diff does.
  if git config --get-regexp '^remote\..*\.promisor$' >/dev/null; then
    git diff --shortstat --merge-base --end-of-options "$BASE" HEAD >/dev/null
  fi
  collect+=("--base=$BASE")
fi
if [ "$CHECK" = true ]; then collect+=(--check); fi

status=0
"${collect[@]}" --format github || status=$?
if [ "$status" -le 1 ]; then
  # These are other views of the same run.
  arrears collect --continue --format markdown >>"$GITHUB_STEP_SUMMARY"
  if [ -n "$SARIF" ]; then arrears collect --continue --format sarif --output="$SARIF"; fi
fi
if [ "${SWEEP:-}" = true ] && [ -n "$BASE" ] && [ "$status" -le 1 ]; then
  arrears sweep --check "--base=$BASE" --format github || status=$?
  if [ "$status" -le 1 ]; then
    # The same check again, so its status is known.
    arrears sweep --check "--base=$BASE" --format markdown >>"$GITHUB_STEP_SUMMARY" || true
  fi
fi
exit "$status"
