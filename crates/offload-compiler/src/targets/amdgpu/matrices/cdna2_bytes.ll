; Products of bytes on gfx90a, whose instruction takes one word of each factor.

define linkonce_odr void @__offload_multiply_i8(ptr %left, ptr %right, ptr %sums) convergent {
  %a = load [2 x i32], ptr %left, align 4
  %b = load [2 x i32], ptr %right, align 4
  %c = load <4 x i32>, ptr %sums, align 4
  %a0 = extractvalue [2 x i32] %a, 0
  %a1 = extractvalue [2 x i32] %a, 1
  %b0 = extractvalue [2 x i32] %b, 0
  %b1 = extractvalue [2 x i32] %b, 1
  %half = call <4 x i32> @llvm.amdgcn.mfma.i32.16x16x16i8(
    i32 %a0, i32 %b0, <4 x i32> %c, i32 0, i32 0, i32 0)
  %d = call <4 x i32> @llvm.amdgcn.mfma.i32.16x16x16i8(
    i32 %a1, i32 %b1, <4 x i32> %half, i32 0, i32 0, i32 0)
  store <4 x i32> %d, ptr %sums, align 4
  ret void
}
