#!/usr/bin/env bash
# Installs the last commit from a wheel, from the source distribution and from a git URL, each into an
# empty environment, and checks each with installed.py. It compiles three times, and needs uv.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
export PATH="$checkout/.venv/bin:$PATH"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

git clone --quiet "$checkout" clone
uv build --quiet --sdist --wheel --out-dir dist clone
diff <(git -C clone ls-files | sort) <(tar -tzf dist/*.tar.gz | cut -d/ -f2- | grep -vx PKG-INFO | sort)

check() {
  uv venv --quiet "$1"
  uv pip install --quiet --python "$1" "$2"
  "$1/bin/python" clone/tests/installed.py
}
check from-wheel dist/*.whl
check from-sdist dist/*.tar.gz
check from-git "git+file://$scratch/clone"
