; run: nvptx sm_70 ptx
; The first thread to panic claims the record, for the host to see, and returns. None traps.

define void @kernel(PARAMS) {
  %fits = icmp ult i64 %thread_id_x, %out.len
  br i1 %fits, label %done, label %fail
fail:
  call void @__offload_panic(i32 5, i64 %out.len)
  unreachable
done:
  ret void
}

declare void @__offload_panic(i32, i64) noreturn

; not: trap
; check: atom$(=\S*\.gpu\S*\.cas\.b32)
; not: trap
; check: st.release.sys.global.b32
; not: trap
