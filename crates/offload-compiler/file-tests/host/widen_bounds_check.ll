; run: host x86-64-v4 widened
; The check of an index that steps with the thread is scalar, and leaves the access unmasked.

define void @kernel(PARAMS) {
  %fits = icmp ult i64 %thread_id_x, %out.len
  br i1 %fits, label %write, label %fail
fail:
  call void @__offload_panic(i32 0, i64 %out.len, i64 %thread_id_x)
  unreachable
write:
  %at = getelementptr float, ptr %out, i64 %thread_id_x
  store float 1.0, ptr %at
  ret void
}

declare void @__offload_panic(i32, i64, i64) noreturn

; not: @__offload_panic
; check: icmp $(=\w+) i64
; check: store <$N float>
; not: @__offload_panic
