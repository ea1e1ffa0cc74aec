; run: host x86-64-v4 widened
; The lanes' copies of a private array are interleaved, so one index for all is contiguous.

define void @kernel(PARAMS) {
  %own = alloca [400 x i8], align 4
  %written = getelementptr float, ptr %own, i64 %in.len
  %value = uitofp i64 %thread_id_x to float
  store float %value, ptr %written
  %read = getelementptr float, ptr %own, i64 %out.len
  %found = load float, ptr %read
  %at = getelementptr float, ptr %out, i64 %thread_id_x
  store float %found, ptr %at
  ret void
}

; regex: APART=\[400 x i8\]|gather|scatter
; not: $APART
; check: store <$N float>
; not: $APART
; check: load <$N float>
; not: $APART
