#!/usr/bin/env bash
# study_command.sh MEST PLUGIN
# `mest simulate` runs the examples and a plug-in's loss, and resumes after it is stopped.
set -euo pipefail
mest=$1
plugin=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_CACHE_HOME=$work

for study in examples/studies/*.toml; do
  "$mest" simulate "$study" --replications 3 --csv "$work/out.csv" >"$work/out.txt"
  grep -q RMSE "$work/out.txt"
  grep -q ',x1,2,3,0,' "$work/out.csv"
done
[[ -z $(ls "$work/mest") ]]  # A finished study leaves nothing behind.

cat >"$work/study.toml" <<'END'
sizes = 100
coefficients = [1, 2]
noise = "two_piece_t(df=4, gamma=2)"
estimators = ["gaussian", "two_piece_t"]
replications = 100000000
END
study=("$mest" simulate "$work/study.toml" --plugin "$plugin")
"${study[@]}" --replications 5 --csv - | grep ',two_piece_t,x1,2,5,0,' >/dev/null

status=0
"${study[@]}" --csv "$work/study.toml" 2>"$work/error" || status=$?
((status == 2)) && grep -q 'also an input' "$work/error" || exit 1

# Starts the study, and stops it once the command given succeeds.
stop_when() {
  "${study[@]}" 2>"$work/error" &
  local process=$! status=0
  for _ in {1..600}; do
    "$@" && break
    sleep 0.1
  done
  kill -TERM $process
  wait $process || status=$?
  ((status == 143))
  grep -q 'again to resume' "$work/error"
}
has_checkpoint() { compgen -G "$work/mest/*.checkpoint" >/dev/null && sleep 0.5; }
stop_when has_checkpoint
stop_when grep -q 'resuming after' "$work/error"
grep -q 'resuming after' "$work/error"
