#!/usr/bin/env bash
# study_on_ranks.sh MEST MPIEXEC
# Every figure but time is the same from one process and from two MPI ranks.
set -euo pipefail
mest=$1
mpiexec=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export XDG_CACHE_HOME=$work
# Open MPI's settings for a container: it may be root, have few cores, and needs no network.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_btl=self,vader
export OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_plm=isolated

study=(simulate examples/studies/tails.toml --json)
figures() { grep -v '"seconds'; }

"$mest" "${study[@]}" --replications 75 | figures >"$work/alone"
grep -q '"efficiency"' "$work/alone"
"$mpiexec" -n 2 "$mest" "${study[@]}" --replications 75 | figures | diff "$work/alone" -

# The ranks carry on from what one process left.
study+=(--checkpoint "$work/kept")
"$mest" "${study[@]}" --replications 20 >/dev/null
"$mpiexec" -n 2 "$mest" "${study[@]}" --replications 75 --threads 2 | figures | diff "$work/alone" -

if ldd "$mest" | grep libmpi; then
  echo "The program must start without MPI." >&2
  exit 1
fi
