; The approximate float functions on AMD GPUs, which take angles in turns.

define linkonce_odr float @__gpu_fast_exp2(float %x) {
  %result = call float @llvm.amdgcn.exp2.f32(float %x)
  ret float %result
}

define linkonce_odr float @__gpu_fast_log2(float %x) {
  %result = call float @llvm.amdgcn.log.f32(float %x)
  ret float %result
}

define linkonce_odr float @__gpu_fast_sin(float %x) {
  %turns = fmul float %x, 0x3FC45F3060000000 ; 1 / 2π
  %result = call float @llvm.amdgcn.sin.f32(float %turns)
  ret float %result
}

define linkonce_odr float @__gpu_fast_cos(float %x) {
  %turns = fmul float %x, 0x3FC45F3060000000 ; 1 / 2π
  %result = call float @llvm.amdgcn.cos.f32(float %turns)
  ret float %result
}

define linkonce_odr float @__gpu_fast_recip(float %x) {
  %result = call float @llvm.amdgcn.rcp.f32(float %x)
  ret float %result
}

define linkonce_odr float @__gpu_fast_sqrt(float %x) {
  %result = call float @llvm.amdgcn.sqrt.f32(float %x)
  ret float %result
}

define linkonce_odr float @__gpu_fast_rsqrt(float %x) {
  %result = call float @llvm.amdgcn.rsq.f32(float %x)
  ret float %result
}
