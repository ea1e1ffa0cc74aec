; The approximate float functions on NVIDIA GPUs. With `ftz` each needs no code for subnormal numbers.

define linkonce_odr float @__gpu_fast_exp2(float %x) {
  %result = call float @llvm.nvvm.ex2.approx.ftz.f(float %x)
  ret float %result
}

define linkonce_odr float @__gpu_fast_log2(float %x) {
  %result = call float @llvm.nvvm.lg2.approx.ftz.f(float %x)
  ret float %result
}

define linkonce_odr float @__gpu_fast_sin(float %x) {
  %result = call float @llvm.nvvm.sin.approx.ftz.f(float %x)
  ret float %result
}

define linkonce_odr float @__gpu_fast_cos(float %x) {
  %result = call float @llvm.nvvm.cos.approx.ftz.f(float %x)
  ret float %result
}

define linkonce_odr float @__gpu_fast_recip(float %x) {
  %result = call float @llvm.nvvm.rcp.approx.ftz.f(float %x)
  ret float %result
}

define linkonce_odr float @__gpu_fast_sqrt(float %x) {
  %result = call float @llvm.nvvm.sqrt.approx.ftz.f(float %x)
  ret float %result
}

define linkonce_odr float @__gpu_fast_rsqrt(float %x) {
  %result = call float @llvm.nvvm.rsqrt.approx.ftz.f(float %x)
  ret float %result
}
