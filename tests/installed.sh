#!/usr/bin/env bash
# installed.sh BUILD_DIR COMPILER
# Installs mest, and uses it as a newcomer would: the docs' code, and the mistakes a loss can make.
set -euo pipefail
checkout=$PWD
compiler=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export MEST_PREFIX=$work/prefix
cmake --install "$1" --prefix "$MEST_PREFIX" >/dev/null
export PATH=$MEST_PREFIX/bin:$PATH
library=$(dirname "$(find "$MEST_PREFIX" -name libmest.so)")
cd "$work"
cp -r "$checkout/examples" .

code_blocks() { awk -v fence='```'"$1" '$0 == "```" { inside = 0 } inside; $0 == fence { inside = 1 }' "$checkout/$2"; }
compile() { "$compiler" -std=c++20 -I "$MEST_PREFIX/include" "$@"; }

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
