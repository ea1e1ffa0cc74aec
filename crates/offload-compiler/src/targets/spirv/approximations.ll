; The approximate float functions are OpenCL's native ones, which are instructions on Intel's GPUs.

define linkonce_odr float @__gpu_fast_exp2(float %x) {
  %result = call float @__spirv_native_exp2(float %x)
  ret float %result
}

declare float @__spirv_native_exp2(float) #0

define linkonce_odr float @__gpu_fast_log2(float %x) {
  %result = call float @__spirv_native_log2(float %x)
  ret float %result
}

declare float @__spirv_native_log2(float) #0

define linkonce_odr float @__gpu_fast_sin(float %x) {
  %result = call float @__spirv_native_sin(float %x)
  ret float %result
}

declare float @__spirv_native_sin(float) #0

define linkonce_odr float @__gpu_fast_cos(float %x) {
  %result = call float @__spirv_native_cos(float %x)
  ret float %result
}

declare float @__spirv_native_cos(float) #0

define linkonce_odr float @__gpu_fast_recip(float %x) {
  %result = call float @__spirv_native_recip(float %x)
  ret float %result
}

declare float @__spirv_native_recip(float) #0

define linkonce_odr float @__gpu_fast_sqrt(float %x) {
  %result = call float @__spirv_native_sqrt(float %x)
  ret float %result
}

declare float @__spirv_native_sqrt(float) #0

define linkonce_odr float @__gpu_fast_rsqrt(float %x) {
  %result = call float @__spirv_native_rsqrt(float %x)
  ret float %result
}

declare float @__spirv_native_rsqrt(float) #0

attributes #0 = { nounwind speculatable willreturn memory(none) }
