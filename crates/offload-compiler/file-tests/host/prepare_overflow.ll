; run: host x86-64-v4 prepared
; The result of checked arithmetic is computed apart from its check, and so keeps its stride.

define void @kernel(PARAMS) {
  %any = load i64, ptr %in
  %both = call { i64, i1 } @llvm.uadd.with.overflow.i64(i64 %thread_id_x, i64 %any)
  %sum = extractvalue { i64, i1 } %both, 0
  %overflows = extractvalue { i64, i1 } %both, 1
  %at = getelementptr i8, ptr %out, i64 %sum
  store i1 %overflows, ptr %at
  ret void
}

; not: extractvalue $(=.*), 0
; check: extractvalue $(=.*), 1
; not: extractvalue $(=.*), 0
