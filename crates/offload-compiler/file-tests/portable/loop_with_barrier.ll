; run: portable finish
; Threads that meet at a barrier must be in one copy of its loop, so the test leaves out the thread's index.

define void @kernel(PARAMS) {
entry:
  %first = mul i64 %thread_id_x, %out.len
  br label %turn
turn:
  %k = phi i64 [0, %entry], [%next, %body]
  %sum = phi float [0.0, %entry], [%more, %body]
  %index = add i64 %first, %k
  %fits = icmp ult i64 %index, %in.len
  br i1 %fits, label %body, label %fail
body:
  %from = getelementptr float, ptr %in, i64 %index
  %value = load float, ptr %from
  %more = fadd float %sum, %value
  call void @__gpu_sync_threads()
  %next = add i64 %k, 1
  %goes.on = icmp ult i64 %next, %out.len
  br i1 %goes.on, label %turn, label %done
fail:
  call void @__offload_panic(i32 5, i64 %index)
  unreachable
done:
  store float %more, ptr %out
  ret void
}

declare void @__offload_panic(i32, i64) noreturn
declare void @__gpu_sync_threads() convergent

; check: %first = mul i64 %thread_id_x
; not: %first
; not: %thread_id_x
; check: call i1 @__offload_may_skip_checks
; check: call void @__gpu_sync_threads
