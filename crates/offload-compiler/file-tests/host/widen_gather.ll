; run: host x86-64-v4 widened
; An index that was loaded gives a gather.

define void @kernel(PARAMS) {
  %at = getelementptr i64, ptr %out, i64 %thread_id_x
  %index = load i64, ptr %at
  %from = getelementptr float, ptr %in, i64 %index
  %value = load float, ptr %from
  store float %value, ptr %at
  ret void
}

; check: load <$N i64>
; check: call <$N float> @llvm.masked.gather
