; run: host x86-64-v4 optimised
; A load under a mask stays before the store to its cell.

define void @kernel(PARAMS) {
entry:
  %pick.at = getelementptr i32, ptr %in, i64 %thread_id_x
  %cell = getelementptr i32, ptr %out, i64 %thread_id_x
  %pick = load i32, ptr %pick.at
  %is.odd = trunc i32 %pick to i1
  br i1 %is.odd, label %take, label %done
take:
  %found = load i32, ptr %cell
  store i32 0, ptr %cell
  br label %done
done:
  %old = phi i32 [ 7, %entry ], [ %found, %take ]
  %result = getelementptr i32, ptr %cell, i64 64
  store i32 %old, ptr %result
  ret void
}

; not: @llvm.masked.store
; check: @llvm.masked.load
; check: @llvm.masked.store
