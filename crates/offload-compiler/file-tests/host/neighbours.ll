; run: host x86-64-v4 widened
; A thread's loads of neighbouring words are one short vector for each lane, and no gather.

define void @kernel(PARAMS) {
  %row = mul i64 %thread_id_x, %in.len
  %first = getelementptr i32, ptr %in, i64 %row
  %second = getelementptr i32, ptr %first, i64 1
  %third = getelementptr i32, ptr %first, i64 2
  %fourth = getelementptr i32, ptr %first, i64 3
  %a = load i32, ptr %first
  %b = load i32, ptr %second
  %c = load i32, ptr %third
  %d = load i32, ptr %fourth
  %ab = mul i32 %a, %b
  %cd = mul i32 %c, %d
  %all = xor i32 %ab, %cd
  %to = getelementptr i32, ptr %out, i64 %thread_id_x
  store i32 %all, ptr %to
  ret void
}

; not: masked.gather
; check: load <4 x i32>
; not: masked.gather
