; run: spirv final
; A thread that returns skips the stores and not the barrier. Its index is computed outside the guards.

define void @kernel(PARAMS) convergent {
  %leaves = icmp ult i64 %thread_id_x, 5
  br i1 %leaves, label %leave, label %stay
leave:
  ret void
stay:
  %index = xor i64 %thread_id_x, 21
  %at = getelementptr i8, ptr %out, i64 %index
  store i8 111, ptr %at
  call void @__gpu_sync_threads()
  store i8 112, ptr %at
  ret void
}

declare void @__gpu_sync_threads() convergent

; unordered: xor i64 $V, 21
; unordered: store i8 111
; unordered: store i8 112
; not: undef, %
