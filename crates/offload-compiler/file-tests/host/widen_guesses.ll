; run: host x86-64-v4 widened
; A signed quotient, a word that it looks up, a mirrored index and an `or` are each guessed to leave
; an access contiguous. None is reported as a gather.

define void @kernel(PARAMS) {
  %x = trunc i64 %thread_id_x to i32
  %n = trunc i64 %in.len to i32
  %row = sdiv i32 %x, %n
  %column = srem i32 %x, %n
  %at = getelementptr i32, ptr %in, i32 %row
  %start = load i32, ptr %at
  %left = sub i32 %column, 2
  %mirrored = call i32 @llvm.abs.i32(i32 %left, i1 false)
  %index = add i32 %start, %mirrored
  %from = getelementptr i32, ptr %in, i32 %index
  %word = load i32, ptr %from
  %place = or i64 %thread_id_x, %out.len
  %to = getelementptr i32, ptr %out, i64 %place
  store i32 %word, ptr %to
  ret void
}

; check: remarks: []
