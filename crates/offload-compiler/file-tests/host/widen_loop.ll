; run: host x86-64-v4 widened
; A divergent loop runs on vectors, and each lane keeps the value with which it left.

define void @kernel(PARAMS) {
entry:
  %at = getelementptr float, ptr %out, i64 %thread_id_x
  %start = load float, ptr %at
  br label %turn
turn:
  %value = phi float [ %start, %entry ], [ %half, %turn ]
  %half = fmul float %value, 0.5
  %is.large = fcmp ogt float %half, 1.0
  br i1 %is.large, label %turn, label %done
done:
  store float %half, ptr %at
  ret void
}

; check: $(half=$V) = fmul <$N float>
; check: fcmp ogt <$N float> $half
; check: select <$N i1> $V, <$N float> $half
