; run: checked
; A barrier returns its site, the entry goes back there, and a value waits in the frame meanwhile.

; check: switch i32
; nextln: i32 1, label %resume
; check: %twice = shl
; nextln: getelementptr
; nextln: store i64 %twice
; check: ret i32 1
define void @kernel(PARAMS) {
  %twice = shl i64 %thread_id_x, 1
  call void @__gpu_sync_threads()
  store i64 %twice, ptr %out
  ret void
}

declare void @__gpu_sync_threads()
