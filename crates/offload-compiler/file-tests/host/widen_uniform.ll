; run: host x86-64-v4 widened
; What is the same in all lanes stays scalar, and a branch on it needs no mask.

define void @kernel(PARAMS) {
  %value = load float, ptr %in
  %is.small = fcmp olt float %value, 1.0
  br i1 %is.small, label %write, label %done
write:
  %square = fmul float %value, %value
  %at = getelementptr float, ptr %out, i64 %thread_id_x
  store float %square, ptr %at
  br label %done
done:
  ret void
}

; check: load float
; check: fcmp olt float
; check: br i1
; check: fmul float
; check: store <$N float>
