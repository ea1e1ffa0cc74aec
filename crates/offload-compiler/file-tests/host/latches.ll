; run: host x86-64-v4 widened
; A loop with two ways back stays one loop, so its counter and what that reads stay scalar.

define void @kernel(PARAMS) {
entry:
  %own = uitofp i64 %thread_id_x to float
  %to = getelementptr float, ptr %out, i64 %thread_id_x
  br label %turn
turn:
  %k = phi i64 [ 0, %entry ], [ %next, %test ], [ %next, %better ]
  %best = phi float [ %own, %entry ], [ %best, %test ], [ %value, %better ]
  %is_done = icmp eq i64 %k, %block_id_x
  br i1 %is_done, label %end, label %test
test:
  %from = getelementptr float, ptr %in, i64 %k
  %value = load float, ptr %from
  %next = add i64 %k, 1
  %is_better = fcmp olt float %value, %best
  br i1 %is_better, label %better, label %turn
better:
  store float %value, ptr %to
  br label %turn
end:
  ret void
}

; not: @llvm.masked.gather
; check: load float
; not: @llvm.masked.gather
