; run: checked
; A fixed place in a local variable needs no hook, unless it is out of bounds.

; check: "private":8
; check: store i32 1
; nextln: getelementptr
; check: call i32 $V(i32 0,
; not: call i32
define void @kernel(PARAMS) {
  %pair = alloca [2 x i32], align 4
  %second = getelementptr i8, ptr %pair, i64 4
  store i32 1, ptr %second
  %third = getelementptr i8, ptr %pair, i64 8
  store i32 2, ptr %third
  ret void
}
