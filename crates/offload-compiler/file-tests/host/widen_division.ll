; run: host x86-64-v4 widened
; A division goes through floats, which have vector instructions and cannot trap in an idle lane.

define void @kernel(PARAMS) {
  %at = getelementptr i32, ptr %out, i64 %thread_id_x
  %divisor = load i32, ptr %at
  %is.zero = icmp eq i32 %divisor, 0
  br i1 %is.zero, label %done, label %divide
divide:
  %quotient = udiv i32 1000, %divisor
  store i32 %quotient, ptr %at
  br label %done
done:
  ret void
}

; not: udiv <
; check: fdiv <$N double>
; not: udiv <
