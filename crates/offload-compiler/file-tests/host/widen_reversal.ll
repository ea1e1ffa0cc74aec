; run: host x86-64-v4 widened
; LLVM's form of `in[63 - t]` is read as whole vectors.

define void @kernel(PARAMS) {
  %offset = shl nuw nsw i64 %thread_id_x, 2
  %reversed = xor i64 %offset, 252
  %from = getelementptr i8, ptr %in, i64 %reversed
  %value = load float, ptr %from
  %to = getelementptr i8, ptr %out, i64 %offset
  store float %value, ptr %to
  ret void
}

; check: load <$N float>
