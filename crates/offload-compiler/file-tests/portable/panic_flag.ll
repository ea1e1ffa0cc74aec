; run: portable finish fails
; A panic could not find a flag that the kernel has worked out.

declare void @__offload_pinned_flag_panics(ptr)

define void @kernel(PARAMS) {
  %own = getelementptr i32, ptr %out, i64 %block_id_x
  call void @__offload_pinned_flag_panics(ptr %own)
  ret void
}

; check: kernel `kernel` flags its panics in a slice that is not one of its parameters
