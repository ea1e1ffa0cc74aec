; run: host x86-64-v4 widened
; A cheap value is computed again after the barrier, and not kept.

define void @kernel(PARAMS) {
  %index = add i64 %thread_id_x, 12345
  %at = getelementptr i8, ptr %out, i64 %index
  store i8 1, ptr %at
  call void @__gpu_sync_threads()
  store i8 2, ptr %at
  ret void
}

declare void @__gpu_sync_threads() convergent

; check: 12345
; check: store <$N i8> splat (i8 1)
; check: define
; check: 12345
; check: store <$N i8> splat (i8 2)
