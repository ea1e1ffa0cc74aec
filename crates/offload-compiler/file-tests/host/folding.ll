; run: host x86-64-v4 widened
; A flat block that is used as rows of 16 reads a row's word once, and its columns as a vector.

define void @kernel(PARAMS) {
  %x = and i64 %thread_id_x, 15
  %y = lshr i64 %thread_id_x, 4
  %start = mul i64 %y, %in.len
  %index = add i64 %start, %x
  %from = getelementptr i32, ptr %in, i64 %index
  %cell = load i32, ptr %from
  %side = getelementptr i32, ptr %in, i64 %start
  %edge = load i32, ptr %side
  %product = mul i32 %cell, %edge
  %to = getelementptr i32, ptr %out, i64 %thread_id_x
  store i32 %product, ptr %to
  ret void
}

; not: masked.gather
; check: load <16 x i32>
; not: masked.gather
; check: remarks: []
