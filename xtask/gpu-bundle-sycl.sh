#!/usr/bin/env bash
# The GPU bundle's test of the SYCL adapter: memory, and launches of one module.
set -euo pipefail
cd -- "$(dirname -- "$0")/../sycl"

# The adapter's compiler needs Rust, so this gives what it made when the bundle was packed.
mkdir -p offload
printf '#!/bin/sh\nexec cat image\n' >offload/offload-spirv
chmod +x offload/offload-spirv

export UR_ADAPTERS_FORCE_LOAD="'$PWD/liboffload_sycl.so'" OFFLOAD_SYCL_CACHE=0
./client memory
./client count module 100 | diff - <(printf '3024\n3324\n')
