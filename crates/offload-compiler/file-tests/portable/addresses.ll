; run: portable finish
; Addresses are computed in bytes, so they mean the same under any data layout.

define void @kernel(PARAMS) {
  %at = getelementptr { i32, [4 x i16] }, ptr %out, i64 %thread_id_x, i32 1, i64 %in.len
  store i16 1, ptr %at
  ret void
}

; regex: TYPED=getelementptr [a-z ]*(\{|\[|i16)
; not: $TYPED
; check: mul $(=.*)%thread_id_x, 12
; not: $TYPED
; check: store i16 1
