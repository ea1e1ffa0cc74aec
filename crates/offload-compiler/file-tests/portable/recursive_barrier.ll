; run: portable finish fails
; A barrier that cannot be inlined is an error.

define void @kernel(PARAMS) {
  call void @down()
  ret void
}

define internal void @down() noinline convergent {
  call void @down()
  call void @__gpu_sync_threads()
  ret void
}

declare void @__gpu_sync_threads() convergent

; check: kernel `kernel` uses a barrier, lanes or shared memory in a recursive function
