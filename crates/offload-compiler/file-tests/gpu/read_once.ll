; run: nvptx sm_70 ptx
; The assembler may not repeat the load of an index from a slot. Other loads stay plain.

@__gpu_shared_variable_0 = external global [64 x i8], align 4

define void @kernel(PARAMS) {
  %first = load i32, ptr %out
  %in.block = getelementptr i32, ptr @__gpu_shared_variable_0, i32 %first
  %second = load i32, ptr %in.block
  %in.input = getelementptr i32, ptr %in, i32 %second
  %third = load i32, ptr %in.input
  %in.output = getelementptr i32, ptr %out, i32 %third
  %data = load i32, ptr %in.output
  store i32 %data, ptr %out
  ret void
}

; check: ld.relaxed.cta.global
; check: ld.relaxed.cta.shared
; check: ld.global.nc
; check: ld.global.b32
