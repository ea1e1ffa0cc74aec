; run: spirv data
; Variables lie in one allocation, and an address in one follows where that is.

@table = global [2 x i32] [i32 7, i32 9], align 8
@second = global ptr getelementptr (i8, ptr @table, i64 4)

define void @kernel(PARAMS) {
  ret void
}

; check: [7, 0, 0, 0, 9, 0, 0, 0, 4, 16, 0, 0, 0, 0, 0, 0]
