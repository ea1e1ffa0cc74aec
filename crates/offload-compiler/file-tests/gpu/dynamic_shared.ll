; run: amdgpu gfx942 object
; The metadata has no hidden argument that HIP 6.0 does not know.

@__gpu_dynamic_shared_variable = external global [0 x i8], align 16

define void @kernel(PARAMS) {
  %at = getelementptr i32, ptr @__gpu_dynamic_shared_variable, i64 %num_threads_y
  %on = getelementptr i32, ptr %at, i64 %num_blocks_x
  %value = load i32, ptr %on
  store i32 %value, ptr %out
  ret void
}

; check: hidden_grid_dims
; not: hidden_dynamic_lds_size
; check: hidden_none
; not: hidden_dynamic_lds_size
