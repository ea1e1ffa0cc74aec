; run: host x86-64-v4 widened
; Threads that each sum a list of their own run one at a time.

define void @kernel(PARAMS) {
entry:
  %own = getelementptr i64, ptr %in, i64 %thread_id_x
  %start = load i64, ptr %own
  br label %turn
turn:
  %k = phi i64 [ %start, %entry ], [ %next, %turn ]
  %sum = phi float [ 0.0, %entry ], [ %more, %turn ]
  %from = getelementptr float, ptr %in, i64 %k
  %value = load float, ptr %from
  %more = fadd float %sum, %value
  %next = add i64 %k, 1
  %goes_on = fcmp ogt float %value, 0.0
  br i1 %goes_on, label %turn, label %end
end:
  %to = getelementptr float, ptr %out, i64 %thread_id_x
  store float %more, ptr %to
  ret void
}

; not: @llvm.masked.gather
; check: fadd float
; not: @llvm.masked.gather
