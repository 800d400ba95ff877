#!/bin/sh
# Runs the tests of all JAX code, and the GPU benchmarks, from a bare checkout, with no network.
# The Python (PYTHON, or python3) must have the dependencies and pytest-benchmark. Nothing is installed into it.
# DEVICE=cpu rehearses the same steps without a GPU. Arguments go to both runs of pytest.
set -eu
cd "$(dirname "$0")/.."
python=${PYTHON:-python3}
site=$(mktemp -d)
trap 'rm -rf "$site"' EXIT

"$python" -m pip install --quiet --no-index --no-deps --no-build-isolation --target "$site" .
# The installed package is used, not the checkout; and the benchmarks' subprocesses need their share of the card.
export PYTHONPATH="$site" PYTHONSAFEPATH=1 XLA_PYTHON_CLIENT_PREALLOCATE=false

"$python" -m eigencheck simulate --alpha 1.5 --beta 1.5 --n 10 --device "${DEVICE:-gpu}"
status=0
"$python" -m pytest -q tests/simulation tests/cli/test_simulate.py tests/gpu_checks tests/measurement/test_kernels.py "$@" || status=1
"$python" -m pytest -q tests/benchmarks/test_simulate.py --benchmark-only -k "figure or n_30000" "$@" || status=1
exit $status
