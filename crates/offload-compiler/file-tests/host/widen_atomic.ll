; run: host x86-64-v4 widened
; Lanes that update one address add up their operands first, and update it once.

define void @kernel(PARAMS) {
  %at = getelementptr i32, ptr %in, i64 %thread_id_x
  %value = load i32, ptr %at
  atomicrmw add ptr %out, i32 %value monotonic
  ret void
}

; not: atomicrmw
; check: $(total=$V) = call i32 @llvm.vector.reduce.add
; check: atomicrmw add ptr $V, i32 $total
; not: atomicrmw
