#!/usr/bin/env bash
# installed.sh BUILD_DIR COMPILER
# Installs mest, moves it, and uses it as a newcomer would: the docs' code, a plug-in, completion,
# and the mistakes a loss can make.
set -euo pipefail
checkout=$PWD
compiler=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export MEST_PREFIX=$work/prefix
cmake --install "$1" --prefix "$work/elsewhere" >/dev/null
mv "$work/elsewhere" "$MEST_PREFIX"
export PATH=$MEST_PREFIX/bin:$PATH
library=$(dirname "$(find "$MEST_PREFIX" -name libmest.so)")
cd "$work"
cp -r "$checkout/examples" .

code_blocks() { awk -v fence='```'"$1" '$0 == "```" { inside = 0 } inside; $0 == fence { inside = 1 }' "$checkout/$2"; }
compile() { "$compiler" -std=c++23 -I "$MEST_PREFIX/include" "$@"; }

# Brownlee's stack loss data, whose least-squares intercept is -39.9197. The plug-in's loss tends to
# the Gaussian as df grows.
cmake -S examples/plugin -B plugin -DCMAKE_CXX_COMPILER="$compiler" >/dev/null
cmake --build plugin >/dev/null
mest fit examples/data/stackloss.csv "stack_loss ~ ." --plugin plugin/libtwo_piece_t.so --json \
  --loss "two_piece_t(df=1e9, gamma=1)" --solver gradient-descent | grep -F '"estimate": -39.9196'

source "$MEST_PREFIX/share/bash-completion/completions/mest"
completes_to() {
  COMP_WORDS=(mest "${@:2}")
  COMP_CWORD=$(($# - 1))
  _mest mest "${COMP_WORDS[-1]}"
  [[ ${COMPREPLY[*]} == "$1" ]] || { echo "mest ${*:2} completes to: ${COMPREPLY[*]}"; exit 1; }
}
completes_to fit fi
completes_to "--scale --scale-model" fit data.csv --sc
completes_to student_t fit data.csv --loss stu
completes_to "hc0 hc1 hc2 hc3" fit data.csv --covariance h
completes_to newton fit --solver n
completes_to huber check hu
completes_to "" fit ""
completes_to "" fit data.csv --plugin ""

grep -q '^.SS mest fit' "$MEST_PREFIX/share/man/man1/mest.1"
if ! mest --reference markdown | diff "$checkout/docs/commands.md" -; then
  echo "docs/commands.md is out of date. Run: scripts/run --reference markdown > docs/commands.md"
  exit 1
fi

for page in README.md docs/noise-models.md; do
  code_blocks cpp "$page" >page.cpp
  compile page.cpp -o page -L "$library" -lmest -Wl,-rpath,"$library"
  ./page
done
code_blocks sh docs/noise-models.md >page.sh
bash -e page.sh

refused_with() {
  echo "#include <mest/loss.hpp>
    struct Mistake { $2 };
    const mest::Loss loss = Mistake{};" >mistake.cpp
  if compile -fsyntax-only mistake.cpp 2>errors || ! grep -qF "$1" errors; then
    echo "expected a compile error that says: $1"
    exit 1
  fi
}
name='static constexpr auto name = "mistake";'
refused_with 'a loss needs `static constexpr auto name' 'template <class T> T operator()(const T& u) const { return u; }'
refused_with 'a loss needs `template <class T>' "$name double operator()(double u) const { return u; }"
refused_with 'write ifelse' "$name template <class T> T operator()(const T& u) const { return u < 0 ? -u : u; }"
