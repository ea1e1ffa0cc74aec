; run: portable finish
; Indices that reach a private array, by a copy or by a store, are frozen on their way in.

define void @kernel(PARAMS) {
  %own = alloca [3 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %own, ptr align 4 %out, i64 8, i1 false)
  %third.at = getelementptr i8, ptr %out, i64 400
  %third = load i32, ptr %third.at
  %own.third = getelementptr i8, ptr %own, i64 8
  store i32 %third, ptr %own.third
  %which = getelementptr i32, ptr %own, i64 %thread_id_x
  %index = load i32, ptr %which
  %to = getelementptr i32, ptr %out, i32 %index
  store i32 1, ptr %to
  ret void
}

; not: memcpy
; check: freeze i32
; check: freeze i32
; check: freeze i32
; not: freeze
