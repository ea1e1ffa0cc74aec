"""Writes the PTX of some Triton kernels to a folder, each with its bytes of shared memory. It needs no GPU."""

import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit
def softmax(x, y, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + columns
    row = tl.load(x + at, mask=columns < width, other=-float("inf"))
    weights = tl.exp(row - tl.max(row, 0))
    tl.store(y + at, weights / tl.sum(weights, 0), mask=columns < width)


@triton.jit
def running_sum(x, y, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + columns
    row = tl.load(x + at, mask=columns < width, other=0.0)
    tl.store(y + at, tl.cumsum(row, 0), mask=columns < width)


@triton.jit
def sort(x, y, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + columns
    row = tl.load(x + at, mask=columns < width, other=float("inf"))
    tl.store(y + at, tl.sort(row), mask=columns < width)


@triton.jit
def halves(x, y, width, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    at = tl.program_id(0) * width + columns
    row = tl.load(x + at, mask=columns < width)
    product = (row.to(tl.float16) * 3).to(tl.float32) + (row.to(tl.bfloat16) * 2).to(tl.float32)
    tl.atomic_add(y + at, product, mask=columns < width)


def main(folder: Path) -> None:
    signature = {"x": "*fp32", "y": "*fp32", "width": "i32", "BLOCK": "constexpr"}
    for kernel in (softmax, running_sum, sort, halves):
        source = triton.compiler.ASTSource(kernel, signature, {"BLOCK": 512})
        compiled = triton.compile(source, target=GPUTarget("cuda", 90, 32))
        (folder / f"{compiled.name}.ptx").write_text(compiled.asm["ptx"])
        (folder / f"{compiled.name}.shared").write_text(str(compiled.metadata.shared))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
