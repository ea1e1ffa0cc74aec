; run: host x86-64-v4 optimised
; No choice takes a gather of what the kernel writes directly, so none can draw it past a scatter.

define void @kernel(PARAMS) {
entry:
  %pick.at = getelementptr i32, ptr %in, i64 %thread_id_x
  %pick = load i32, ptr %pick.at
  %cell = getelementptr i32, ptr %out, i32 %pick
  %is.odd = trunc i32 %pick to i1
  br i1 %is.odd, label %take, label %done
take:
  %found = load i32, ptr %cell
  store i32 0, ptr %cell
  br label %done
done:
  %old = phi i32 [ 7, %entry ], [ %found, %take ]
  %result = getelementptr i32, ptr %out, i64 %thread_id_x
  store i32 %old, ptr %result
  ret void
}

; not: @llvm.masked.scatter
; check: $(found=$V) = $(=(tail )?)call <$N i32> @llvm.masked.gather
; check: freeze <$N i32> $found
; check: @llvm.masked.scatter
