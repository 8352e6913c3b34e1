#!/usr/bin/env bash
# `record.sh BINARY NAME` has a release store one of everything, and saves it beside this script: what was
# committed as NAME.git.txt, for `git fast-import`, and the runs as NAME.runs.txt.
set -euo pipefail
binary=$(realpath "$1") out=$(realpath "$(dirname "$0")")/$2 top=$(mktemp -d)
trap 'rm -rf "$top"' EXIT
export SOURCE_DATE_EPOCH=1907755200 ARREARS_CACHE_DIR=$top/cache ARREARS_CONFIG_DIR=$top/config PATH=$top/bin:$PATH
export GIT_CONFIG_GLOBAL=/dev/null GIT_{AUTHOR,COMMITTER}_{NAME=test,EMAIL=test@example.com,DATE="@1907000000 +0000"}
exits() { local status=0; "$binary" "${@:2}" </dev/null >/dev/null || status=$?; [ "$status" = "$1" ]; }
commit() { git add --all && git commit --quiet --message "$1"; }

mkdir "$top/bin" "$top/shop" && cd "$top/shop"
# shellcheck disable=SC2016 # The stand-in expands its own argument.
printf '#!/bin/sh\nif [ "$2" = list ]; then echo "[]"; else cat >/dev/null; echo https://example.test/pull/1; fi\n' >../bin/gh
chmod +x ../bin/gh
git init --quiet --bare --initial-branch stable ../remote.git
git init --quiet --initial-branch stable && git remote add origin ../remote.git

echo '{ "name": "shop", "private": true, "scripts": { "start": "node cart.js" } }' >package.json
cat >cart.js <<'END'
import { net, tax, gross, fee } from "./price.js";
export function count() { return 1; }
export function weight() { return 2; }
export function size() { return 3; }
function total() { return net() + tax() + gross() + fee() + count() + count() + weight() + weight() + size() + size(); }
console.log(total()); // FIXME: format as money
END
cat >price.js <<'END'
import { count, weight, size } from "./cart.js";
export function net() { return count() * count(); }
export function tax() { return weight() + weight(); }
export function gross() { return size() - size(); }
export function fee() { return count() / count(); }
END
echo 'export const OLD_RATE = 3;' >legacy.js
printf -- "---\nschema: ultra-plan/v1\nplan_id: p\nstatus: InProgress\ntasks: [{ id: T1, skip_if: 'true' }]\n---\n\n## Task T1\n\n- [ ] Do it\n" >plan.md
commit "Open the shop"

lesson=(lesson add --category rule-miss --trigger "It broke" --cost "A day" --do ask --not guess --when)
SOURCE_DATE_EPOCH=1907150400 exits 0 report
exits 0 keep "$("$binary" collect --format gitlab | grep -o 'c-[0-9a-f]\{8,\}' | head -1)" --reason "A partner loads it"
exits 0 backlog add "Index the orders" --priority 2 --description "They are scanned" --location cart.js:5
exits 0 backlog add "Round once"
exits 0 backlog close ISS-20300615-002 --reason Mended
exits 0 "${lesson[@]}" unsure --yes
exits 0 prospect --yes --answer candidate=c1
exits 0 analyze fee --quick --yes --answer record=yes
commit "Record the debt"
git push --quiet origin stable
exits 0 loop run --push
git fetch --quiet origin arrears-state:arrears-state

git switch --quiet --create work
echo 'export const HALF = 0.5;' >coupon.js
commit "Add coupons"
exits 0 plan run plan.md --execute
exits 0 plan close plan.md --yes
exits 0 sweep --unattended --base stable
echo 'export const GIFT = 1;' >gift.js
exits 0 report
commit "Add gifts"

exits 3 prospect --answer review=f1 --answer candidate=c1
exits 3 sweep --base stable
exits 3 analyze tax --quick
exits 3 plan close plan.md
exits 3 "${lesson[@]}" late

git fast-export stable work arrears-state >"$out.git.txt"
find .arrears/runs -type f -size +0 | LC_ALL=C sort | while read -r file; do
  echo "-- $file --" && awk 1 "$file"
done >"$out.runs.txt"
