; run: nvptx sm_70 ptx
; -1 shifted to the top bit and extended is negative.

define void @kernel(PARAMS) {
  %value = load i32, ptr %in
  %top = shl nsw i32 %value, 31
  %wide = sext i32 %top to i64
  store i64 %wide, ptr %out
  ret void
}

; not: mul.wide
; check: st.global
