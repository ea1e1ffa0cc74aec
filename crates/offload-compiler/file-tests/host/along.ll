; run: finish and host x86-64-v4 optimised
; Each thread sums the integers of its own row. That loop is vectorised, and the threads are not.

define void @kernel(PARAMS) {
entry:
  %first = mul i64 %thread_id_x, %in.len
  %row = getelementptr i32, ptr %in, i64 %first
  br label %turn
turn:
  %k = phi i64 [0, %entry], [%next, %turn]
  %sum = phi i32 [0, %entry], [%more, %turn]
  %from = getelementptr i32, ptr %row, i64 %k
  %word = load i32, ptr %from
  %more = add i32 %sum, %word
  %next = add nuw i64 %k, 1
  %goes.on = icmp ult i64 %next, %in.len
  br i1 %goes.on, label %turn, label %done
done:
  %to = getelementptr i32, ptr %out, i64 %thread_id_x
  store i32 %more, ptr %to
  ret void
}

; not: gather
; check: load <16 x i32>
; check: lanes: 1,
; sameln: vectorised along
