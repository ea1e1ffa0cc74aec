; run: portable finish
; Checks in a row become one branch, so their loads share a block. Each panic is kept.

define void @kernel(PARAMS) {
entry:
  %fits = icmp ult i64 %thread_id_x, %in.len
  br i1 %fits, label %second, label %fail
second:
  %from = getelementptr float, ptr %in, i64 %thread_id_x
  %one = load float, ptr %from
  %also.fits = icmp ult i64 %block_id_x, %in.len
  br i1 %also.fits, label %done, label %also.fail
done:
  %also.from = getelementptr float, ptr %in, i64 %block_id_x
  %other = load float, ptr %also.from
  %sum = fadd float %one, %other
  store float %sum, ptr %out
  ret void
fail:
  call void @__offload_panic(i32 5, i64 %thread_id_x)
  unreachable
also.fail:
  call void @__offload_panic(i32 6, i64 %block_id_x)
  unreachable
}

declare void @__offload_panic(i32, i64) noreturn

; check: %one = load float
; not: br
; check: %other = load float
; unordered: @__offload_panic(i32 5, i64 %thread_id_x)
; unordered: @__offload_panic(i32 6, i64 %block_id_x)
