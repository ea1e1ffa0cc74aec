; run: host x86-64-v4 widened
; An index with some bits flipped is read as whole vectors, and gathered only as a last resort.

define void @kernel(PARAMS) {
  %partner = xor i64 %thread_id_x, %block_id_x
  %from = getelementptr float, ptr %in, i64 %partner
  %value = load float, ptr %from
  %to = getelementptr float, ptr %out, i64 %thread_id_x
  store float %value, ptr %to
  ret void
}

; check: load <$N float>
; check: @llvm.masked.gather
