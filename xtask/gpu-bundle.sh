#!/usr/bin/env bash
# Runs the bundle's examples, tests and benchmarks on this machine's GPU, in under 8 minutes.
#
#   OFFLOAD_DEVICE  The device, such as cuda:1 or amdgpu. Default: the first GPU, never the CPU.
#   OUT             Where gpu-bundle.log goes. Default: beside this script.
set -u
shopt -s nullglob

total_seconds=450
program_seconds=120

here=$(cd -- "$(dirname -- "$0")" && pwd) || exit 2
log=${OUT:-$here}/gpu-bundle.log
: >"$log" || exit 2

if [[ -z ${OFFLOAD_DEVICE:-} ]]; then
    if [[ -e /dev/kfd && ! -e /dev/nvidiactl ]]; then
        OFFLOAD_DEVICE=amdgpu
    else
        OFFLOAD_DEVICE=cuda
    fi
fi
export OFFLOAD_DEVICE
export BENCH_FATBIN=$here/kernels.fatbin
export BENCH_CUB=$here/libcub_twins.so
# A test that holds up its queue can hold up a whole GPU.
export RUST_TEST_THREADS=1

unpacked=$(mktemp -d) || exit 2
trap 'rm -rf -- "$unpacked"' EXIT

if ! tar --extract --xz --no-same-owner --file "$here/programs.tar.xz" --directory "$unpacked"; then
    echo "no programs beside $0: make the bundle with cargo xtask gpu-bundle" >&2
    exit 2
fi
export LD_LIBRARY_PATH=$unpacked/libraries${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}

rows=()
status=0
SECONDS=0
for program in "$unpacked"/{examples,tests,benches}/*; do
    name=${program#"$unpacked"/}
    [[ ($name == benches/*nvcc || $name == benches/*algorithms) && $OFFLOAD_DEVICE != cuda* ]] && continue
    arguments=()
    # Those tests repeat the others on devices that are not this GPU.
    [[ $name == tests/* ]] && arguments=(--skip again_)
    start=$SECONDS
    left=$((total_seconds - start))
    if ((left <= 0)); then
        result="not run"
    else
        # Some examples write pictures where they run.
        output=$(cd -- "$unpacked" &&
            timeout --kill-after=5 $((left < program_seconds ? left : program_seconds)) \
                "$program" "${arguments[@]}" 2>&1 </dev/null)
        case $? in
        0) result=ok ;;
        124 | 137) result="timed out" ;;
        *) result=FAILED ;;
        esac
        printf '== %s\n%s\n' "$name" "$output" >>"$log"
        if [[ $result != ok || $name != tests/* ]]; then
            printf '== %s\n%s\n' "$name" "$(tail -n 80 <<<"$output")"
        fi
    fi
    [[ $result == ok ]] || status=1
    rows+=("$(printf '%-9s %4d s  %s' "$result" $((SECONDS - start)) "$name")")
done

printf '\nOn %s, with all output in %s:\n' "$OFFLOAD_DEVICE" "$log"
printf '%s\n' "${rows[@]}" | tee -a "$log"
exit $status
