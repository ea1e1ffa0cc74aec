; Products of bytes on gfx942 and gfx950.

define linkonce_odr void @__offload_multiply_i8(ptr %left, ptr %right, ptr %sums) convergent {
  %a = load i64, ptr %left, align 4
  %b = load i64, ptr %right, align 4
  %c = load <4 x i32>, ptr %sums, align 4
  %d = call <4 x i32> @llvm.amdgcn.mfma.i32.16x16x32.i8(
    i64 %a, i64 %b, <4 x i32> %c, i32 0, i32 0, i32 0)
  store <4 x i32> %d, ptr %sums, align 4
  ret void
}
