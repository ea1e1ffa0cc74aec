; run: spirv final
; After a panic the block ends at the next barrier, by a vote.

define void @kernel(PARAMS) convergent {
  %at = getelementptr i8, ptr %in, i64 %thread_id_x
  %index = load i8, ptr %at
  %fits = icmp ult i8 %index, 9
  br i1 %fits, label %fine, label %fails
fails:
  call void @__offload_panic(i32 0)
  unreachable
fine:
  call void @__gpu_sync_threads()
  store i8 %index, ptr %out
  ret void
}

declare void @__gpu_sync_threads() convergent
declare void @__offload_panic(i32) noreturn cold

; check: addrspace(3) externally_initialized global [8 x i8]
; unordered: atomicrmw umax
; unordered: store i32 6, ptr
; unordered: xor i32 $V, 6
