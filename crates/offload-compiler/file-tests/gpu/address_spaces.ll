; run: amdgpu gfx1100 lowered
; AMD needs statics and local variables in address spaces of their own.

@table = internal constant [4 x i8] c"abcd"

define void @kernel(PARAMS) {
  %own = alloca [4 x i8]
  %at = getelementptr i8, ptr @table, i64 %in.len
  %letter = load i8, ptr %at
  store volatile i8 %letter, ptr %own
  ret void
}

; check: @table = internal addrspace(1) constant
; check: alloca [4 x i8], align 1, addrspace(5)
