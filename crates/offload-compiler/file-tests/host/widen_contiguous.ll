; run: host x86-64-v4 widened
; An index that steps with the thread gives whole-vector accesses.

define void @kernel(PARAMS) {
  %first = mul i64 %block_id_x, 64
  %index = add i64 %first, %thread_id_x
  %from = getelementptr float, ptr %in, i64 %index
  %value = load float, ptr %from
  %to = getelementptr float, ptr %out, i64 %index
  store float %value, ptr %to
  ret void
}

; not: @llvm.masked
; check: load <$N float>
; not: @llvm.masked
; check: store <$N float>
; not: @llvm.masked
