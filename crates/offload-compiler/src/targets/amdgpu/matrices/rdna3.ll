; Products on gfx11 chips, with 32 lanes. The flags say that both factors are signed, and that sums wrap.

define linkonce_odr void @__offload_multiply_f16(ptr %left, ptr %right, ptr %sums) convergent {
  %a = load <16 x half>, ptr %left, align 4
  %b = load <16 x half>, ptr %right, align 4
  %c = load <8 x float>, ptr %sums, align 4
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half> %a, <16 x half> %b, <8 x float> %c)
  store <8 x float> %d, ptr %sums, align 4
  ret void
}

define linkonce_odr void @__offload_multiply_bf16(ptr %left, ptr %right, ptr %sums) convergent {
  %a = load <16 x i16>, ptr %left, align 4
  %b = load <16 x i16>, ptr %right, align 4
  %c = load <8 x float>, ptr %sums, align 4
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.bf16.v8f32.v16i16(<16 x i16> %a, <16 x i16> %b, <8 x float> %c)
  store <8 x float> %d, ptr %sums, align 4
  ret void
}

define linkonce_odr void @__offload_multiply_i8(ptr %left, ptr %right, ptr %sums) convergent {
  %a = load <4 x i32>, ptr %left, align 4
  %b = load <4 x i32>, ptr %right, align 4
  %c = load <8 x i32>, ptr %sums, align 4
  %d = call <8 x i32> @llvm.amdgcn.wmma.i32.16x16x16.iu8.v8i32.v4i32(
    i1 true, <4 x i32> %a, i1 true, <4 x i32> %b, <8 x i32> %c, i1 false)
  store <8 x i32> %d, ptr %sums, align 4
  ret void
}
