; run: host x86-64-v4 widened
; Shared memory moves to scratch, so blocks on different cores do not meet in a variable.

@__gpu_shared_variable_0 = external global [256 x i8], align 4

define void @kernel(PARAMS) {
  %at = getelementptr i32, ptr @__gpu_shared_variable_0, i64 %thread_id_x
  store i32 7, ptr %at
  ret void
}

; not: __gpu_shared
; check: store <$N i32> splat (i32 7)
; not: __gpu_shared
