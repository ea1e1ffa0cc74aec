; run: finish and host x86-64-v4 optimised
; A short loop along a row becomes one masked turn. Its load stays before its store.

define void @kernel(PARAMS) {
entry:
  %first = mul i64 %thread_id_x, %in.len
  %row = getelementptr i32, ptr %out, i64 %first
  %last = and i64 %out.len, 14
  br label %turn
turn:
  %k = phi i64 [0, %entry], [%next, %turn]
  %least = phi i32 [-1, %entry], [%lesser, %turn]
  %at = getelementptr i32, ptr %row, i64 %k
  %word = load i32, ptr %at
  %lesser = call i32 @llvm.umin.i32(i32 %least, i32 %word)
  store i32 0, ptr %at
  %next = add nuw nsw i64 %k, 1
  %goes.on = icmp ne i64 %k, %last
  br i1 %goes.on, label %turn, label %done
done:
  store i32 %lesser, ptr %out
  ret void
}

; not: masked.store
; check: masked.load
; check: masked.store
; not: llvm.masked.load
