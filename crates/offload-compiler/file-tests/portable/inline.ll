; run: portable inline
; A helper's barrier ends up in the kernel, and like ones on two sides of a branch stay apart.

define void @kernel(PARAMS) {
  %is.first = icmp eq i64 %thread_id_x, 0
  br i1 %is.first, label %first, label %rest
first:
  call void @wait()
  ret void
rest:
  call void @wait()
  ret void
}

define internal void @wait() {
  call void @__gpu_sync_threads()
  ret void
}

declare void @__gpu_sync_threads()

; not: @wait
; check: call void @__gpu_sync_threads()
; check: call void @__gpu_sync_threads()
; not: @wait
; check: convergent nomerge
