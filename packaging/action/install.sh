#!/usr/bin/env bash
# Puts arrears on the runner's path, unless it is there: from the release of the action's ref, or else from source.
set -euo pipefail
if command -v arrears >/dev/null; then exit 0; fi

folder="$RUNNER_TEMP/arrears"
mkdir -p "$folder/bin"
asset="arrears-$RUNNER_OS-$RUNNER_ARCH.tar.gz"
if [ -n "$ACTION_REF" ] &&
  gh release download "$ACTION_REF" --repo "$ACTION_REPOSITORY" --pattern "$asset" --dir "$folder" --clobber; then
  (cd "$folder/bin" && tar -xzf "../$asset")
else
  echo "There is no release of this ref for this runner, so arrears is built from source. That takes minutes."
  cargo install --locked --path "$GITHUB_ACTION_PATH/crates/cli" --root "$folder"
fi
echo "$folder/bin" >>"$GITHUB_PATH"
