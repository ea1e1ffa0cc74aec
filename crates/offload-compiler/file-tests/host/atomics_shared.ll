; run: host x86-64-v4 widened
; A block runs on one core, so an atomic update of shared memory is a plain one.

@__gpu_shared_variable_0 = external global [256 x i8], align 4

define void @kernel(PARAMS) {
  %bin = urem i64 %thread_id_x, %in.len
  %at = getelementptr float, ptr @__gpu_shared_variable_0, i64 %bin
  atomicrmw fadd ptr %at, float 1.0 monotonic
  ret void
}

; not: atomicrmw
; check: fadd
; not: atomicrmw
