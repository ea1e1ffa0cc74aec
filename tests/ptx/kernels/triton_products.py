"""Writes the PTX of Triton's matrix products to a folder, each with its bytes of shared memory. It needs no GPU.

Each takes what a kernel of `matrices.cu` takes, but `f16_packed` has its matrices in `f16`. A name starts with the
type that its inputs are drawn for.
"""

import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

SIDE = tl.constexpr(32)
DEPTH = tl.constexpr(128)


@triton.jit
def converted(x, TYPE: tl.constexpr):
    return x.to(tl.float32).to(TYPE) if TYPE.is_floating() else x.to(TYPE)


@triton.jit
def product(a, b, c, d, TYPE: tl.constexpr, SUM: tl.constexpr):
    side = tl.arange(0, SIDE)
    square = side[:, None] * SIDE + side[None, :]
    sums = converted(tl.load(c + square), SUM)
    for start in range(0, DEPTH, SIDE):
        left = converted(tl.load(a + side[:, None] * DEPTH + side[None, :] + start), TYPE)
        right = converted(tl.load(b + square + start * SIDE), TYPE)
        sums = tl.dot(left, right, sums, out_dtype=SUM)
    tl.store(d + square, sums.to(d.dtype.element_ty))


@triton.jit
def chained(a, b, c, d, TYPE: tl.constexpr, SUM: tl.constexpr):
    """As in attention, one product's result is the next one's factor. Here the first only reverses A's columns."""
    side = tl.arange(0, SIDE)
    square = side[:, None] * SIDE + side[None, :]
    reversal = (side[:, None] + side[None, :] == SIDE - 1).to(TYPE)
    sums = tl.zeros((SIDE, SIDE), SUM)
    for start in range(0, DEPTH, SIDE):
        left = converted(tl.load(a + side[:, None] * DEPTH + side[None, :] + start), TYPE)
        right = converted(tl.load(b + (start + SIDE - 1 - side[None, :]) * SIDE + side[:, None]), TYPE)
        sums = tl.dot(tl.dot(left, reversal).to(TYPE), tl.trans(right), sums)
    tl.store(d + square, sums.to(tl.int32) + tl.load(c + square))


KERNELS = {
    "f16_sm80": (product, tl.float16, tl.float32, 80),
    "f16_packed": (product, tl.float16, tl.float32, 90),
    "f16_halves": (product, tl.float16, tl.float16, 80),
    "f16_chained": (chained, tl.float16, tl.float32, 90),
    "bf16_sm80": (product, tl.bfloat16, tl.float32, 80),
    "tf32_sm80": (product, tl.float32, tl.float32, 80),
    "tf32_chained": (chained, tl.float32, tl.float32, 80),
    "e4m3_sm89": (product, tl.float8e4nv, tl.float32, 89),
    "f64_sm80": (product, tl.float64, tl.float64, 80),
    "s8_sm80": (product, tl.int8, tl.int32, 80),
}


def main(folder: Path) -> None:
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(4)}
    for name, (kernel, factors, sums, chip) in KERNELS.items():
        pointers = dict.fromkeys("abcd", "*fp16" if name == "f16_packed" else "*i32")
        signature = pointers | {"TYPE": "constexpr", "SUM": "constexpr"}
        source = triton.compiler.ASTSource(kernel, signature, {"TYPE": factors, "SUM": sums}, aligned)
        compiled = triton.compile(source, target=GPUTarget("cuda", chip, 32), options={"num_warps": 2})
        (folder / f"{name}.ptx").write_text(compiled.asm["ptx"])
        (folder / f"{name}.shared").write_text(str(compiled.metadata.shared))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
