; run: host x86-64-v3 widened
; A panic sets the flag, unless that is empty.

declare void @__offload_pinned_flag_panics(ptr)
declare void @__offload_panic(i32) noreturn cold

define void @kernel(PARAMS) {
  call void @__offload_pinned_flag_panics(ptr %out)
  %fits = icmp ult i64 %block_id_x, %in.len
  br i1 %fits, label %done, label %panic
panic:
  call void @__offload_panic(i32 0)
  unreachable
done:
  ret void
}

; check: panicked:
; check: icmp ne i64
; check: store atomic i32 1
