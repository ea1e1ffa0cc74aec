; run: nvptx sm_70 ptx
; The low byte of a float's bits is stored from an integer's register.

define void @kernel(PARAMS) {
  %value = load float, ptr %in
  %square = fmul float %value, %value
  %bits = bitcast float %square to i32
  %low = trunc i32 %bits to i8
  store i8 %low, ptr %out
  ret void
}

; check: .reg .u32 %low_bits0;
; nextln: mov.b32 %low_bits0,
; nextln: st.global.b8
; sameln: %low_bits0;
