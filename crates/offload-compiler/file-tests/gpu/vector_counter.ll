; run: nvptx sm_70 ptx
; A loop is unrolled though it steps a vector, and a pointer that is no counter.

define void @kernel(PARAMS) {
entry:
  br label %turn
turn:
  %k = phi i64 [0, %entry], [%next, %turn]
  %four = phi <4 x i32> [<i32 0, i32 1, i32 2, i32 3>, %entry], [%later, %turn]
  %from = phi ptr [%in, %entry], [%linked, %turn]
  %link = load i64, ptr %from
  %linked = getelementptr i8, ptr %in, i64 %link
  %to = getelementptr <4 x i32>, ptr %out, i64 %link
  store <4 x i32> %four, ptr %to
  %later = add <4 x i32> %four, splat (i32 4)
  %next = add nuw i64 %k, 1
  %goes.on = icmp ult i64 %next, %in.len
  br i1 %goes.on, label %turn, label %done
done:
  ret void
}

; check: st.global.v4
; check: st.global.v4
; check: st.global.v4
; check: st.global.v4
