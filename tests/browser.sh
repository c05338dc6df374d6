#!/usr/bin/env bash
# tests/browser.sh PROGRAM
# Makes each kind of report from names that look like markup, and checks it in headless Chromium.
set -euo pipefail
mest=$1
checks=$PWD/tests/browser_checks.js
if ! command -v chromium >/dev/null; then
  echo "Skipped: there is no chromium on the PATH."
  exit 77
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
name='<img src=x onerror=injected=1>'
level='</svg><script>injected=1</script><b>&amp;'
awk -F, -v name="$name" -v level="$level" \
  '{ print NR == 1 ? name ",food,group" : $0 "," (NR % 2 ? level : "plain") }' \
  examples/data/engel.csv >"$work/data.csv"
cd "$work"
export XDG_CACHE_HOME=$work XDG_CONFIG_HOME=$work
cat >study.toml <<END
title = "$name"
replications = 20
sizes = [20, 40]
coefficients = [1, 2]
noise = ["gaussian", "contaminated_normal(eps=0.1, k=5)"]
contamination = ["none", { kind = "outliers", share = 0.1, size = 10 }]
estimators = [{ name = "$level", loss = "gaussian" }, "huber"]
END

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
  --disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND'
  --user-data-dir="$work/profile" --window-size=1280,900)
((EUID != 0)) || flags+=(--no-sandbox) # Chromium has no sandbox for root.

# check TEXT ARGUMENT...: the page that these arguments make is sound, and shows this text.
check() {
  local text=$1
  shift
  "$mest" "$@" --report page.html >/dev/null
  echo "<script>const expectedText = '${text//</\\x3c}'; $(cat "$checks")</script>" >>page.html
  chromium "${flags[@]}" --dump-dom "file://$work/page.html" >dom.html 2>log || { cat log; exit 1; }
  echo "mest $*: $(grep -o '<title>.*</title>' dom.html)"
  grep -q '<title>PASSED</title>' dom.html
}

check "$level" fit data.csv "food ~ \`$name\` * group" --loss student_t
check "$name" compare data.csv "food ~ \`$name\`"
check "$name" compare data.csv "food ~ \`$name\`" --loss student_t --solver all
check "$name" simulate study.toml
