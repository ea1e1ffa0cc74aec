; run: nvptx sm_70 ptx
; A panic sets the flag, whether or not it is the first.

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

; regex: R=%\w+
; check: st.relaxed.sys.global.b32 $(=\s*)[$R], 1;
