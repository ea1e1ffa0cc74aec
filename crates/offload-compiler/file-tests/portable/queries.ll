; run: portable finish
; A query becomes a parameter, or a constant where the declared block settles it.

define void @kernel(PARAMS) {
  %thread = call i32 @__gpu_thread_id_x()
  %threads = call i32 @__gpu_num_threads_x()
  %sum = add i32 %thread, %threads
  store i32 %sum, ptr %out
  ret void
}

declare i32 @__gpu_thread_id_x()
declare i32 @__gpu_num_threads_x()

; not: call
; check: $(thread=$V) = trunc $(=.*) %thread_id_x to i32
; check: i32 $thread, 64
; not: call
