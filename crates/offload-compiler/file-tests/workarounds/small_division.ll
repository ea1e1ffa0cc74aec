; run: amdgpu gfx942 assembly
; Numbers of 24 bits are not divided as floats.

define void @kernel(PARAMS) {
  %at = getelementptr i32, ptr %in, i64 %thread_id_x
  %word = load i32, ptr %at
  %dividend = lshr i32 %word, 8
  %divisor = and i32 %word, 255
  %quotient = udiv i32 %dividend, %divisor
  store i32 %quotient, ptr %out
  ret void
}

; not: v_trunc_f32
; check: v_mul_hi_u32
; not: v_trunc_f32
