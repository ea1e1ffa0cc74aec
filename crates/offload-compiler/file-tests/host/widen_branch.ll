; run: host x86-64-v4 widened
; One side of a divergent branch runs under a mask, and is skipped if no lane takes it.

define void @kernel(PARAMS) {
  %at = getelementptr float, ptr %out, i64 %thread_id_x
  %value = load float, ptr %at
  %is.negative = fcmp olt float %value, 0.0
  br i1 %is.negative, label %clear, label %done
clear:
  store float 0.0, ptr %at
  br label %done
done:
  ret void
}

; check: fcmp olt <$N float>
; check: br i1
; not: store <$N float>
; check: @llvm.masked.store
