; Products of floats on gfx90a and later CDNA chips. The last three operands ask for no broadcast between lanes.

define linkonce_odr void @__offload_multiply_f16(ptr %left, ptr %right, ptr %sums) convergent {
  %a = load <4 x half>, ptr %left, align 4
  %b = load <4 x half>, ptr %right, align 4
  %c = load <4 x float>, ptr %sums, align 4
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16f16(
    <4 x half> %a, <4 x half> %b, <4 x float> %c, i32 0, i32 0, i32 0)
  store <4 x float> %d, ptr %sums, align 4
  ret void
}

define linkonce_odr void @__offload_multiply_bf16(ptr %left, ptr %right, ptr %sums) convergent {
  %a = load <4 x i16>, ptr %left, align 4
  %b = load <4 x i16>, ptr %right, align 4
  %c = load <4 x float>, ptr %sums, align 4
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x16bf16.1k(
    <4 x i16> %a, <4 x i16> %b, <4 x float> %c, i32 0, i32 0, i32 0)
  store <4 x float> %d, ptr %sums, align 4
  ret void
}

define linkonce_odr void @__offload_multiply_f32(ptr %left, ptr %right, ptr %sums) convergent {
  %a = load [2 x float], ptr %left, align 4
  %b = load [2 x float], ptr %right, align 4
  %c = load <4 x float>, ptr %sums, align 4
  %a0 = extractvalue [2 x float] %a, 0
  %a1 = extractvalue [2 x float] %a, 1
  %b0 = extractvalue [2 x float] %b, 0
  %b1 = extractvalue [2 x float] %b, 1
  %half = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(
    float %a0, float %b0, <4 x float> %c, i32 0, i32 0, i32 0)
  %d = call <4 x float> @llvm.amdgcn.mfma.f32.16x16x4f32(
    float %a1, float %b1, <4 x float> %half, i32 0, i32 0, i32 0)
  store <4 x float> %d, ptr %sums, align 4
  ret void
}
