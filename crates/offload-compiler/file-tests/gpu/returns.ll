; run: amdgpu gfx1100 optimised
; Threads that write and return join the rest of their wave before it reaches the barrier.

define void @kernel(PARAMS) convergent {
  %leaves = icmp ult i64 %thread_id_x, 5
  br i1 %leaves, label %leave, label %stay
leave:
  store i32 111, ptr %out
  ret void
stay:
  call void @__gpu_sync_threads()
  store i64 222, ptr %out
  ret void
}

declare void @__gpu_sync_threads() convergent

; unordered: @llvm.amdgcn.s.barrier()
; unordered: store i32 111
; unordered: $(done=$V) = $(=[a-z ]*) i32 asm sideeffect
; unordered: i32 $done, 0
