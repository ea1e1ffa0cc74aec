; run: rust pruned
; Float functions come from the one library, but for the exact ones, which are instructions.

define void @entry(ptr %arguments) {
  %x = load float, ptr %arguments
  %a = call float @llvm.exp.f32(float %x)
  %b = call float @tanhf(float %a)
  %c = call float @sqrtf(float %b)
  %d = frem float %c, %x
  store float %d, ptr %arguments
  ret void
}

define float @__offload_math_expf(float %x) {
  ret float %x
}

define float @__offload_math_tanhf(float %x) {
  ret float %x
}

define float @__offload_math_fmodf(float %x, float %y) {
  ret float %x
}

declare float @tanhf(float)
declare float @sqrtf(float)

@name = constant [1 x i8] c"k"

define void @describe() {
  call void @__offload_kernel(ptr @name, i64 1, ptr @entry, i32 0, i32 0, i32 0)
  ret void
}

declare void @__offload_kernel(ptr, i64, ptr, i32, i32, i32)

; check: define internal void @entry
; not: @llvm.exp
; not: @tanhf
; not: frem
; check: call float @llvm.sqrt.f32
; not: frem
; check: ret void
