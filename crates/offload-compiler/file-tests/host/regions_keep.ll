; run: host x86-64-v4 widened
; A barrier cuts the kernel in two functions, and a loaded value waits in the group's frame.

define void @kernel(PARAMS) {
  %at = getelementptr float, ptr %out, i64 %thread_id_x
  %value = load float, ptr %at
  call void @__gpu_sync_threads()
  %square = fmul float %value, %value
  store float %square, ptr %at
  ret void
}

declare void @__gpu_sync_threads() convergent

; not: @__gpu_sync_threads
; check: load <$N float>
; check: store <$N float>
; not: @__gpu_sync_threads
; check: define
; check: load <$N float>
; check: fmul <$N float>
; not: @__gpu_sync_threads
