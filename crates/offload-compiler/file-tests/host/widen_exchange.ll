; run: host x86-64 widened
; With a lane operation a group has 32 lanes on any processor, and exchanges within its vectors.

define void @kernel(PARAMS) {
  %at = getelementptr i32, ptr %out, i64 %thread_id_x
  %value = load i32, ptr %at
  %is.negative = icmp slt i32 %value, 0
  %lanes = call i64 @__gpu_ballot(i64 -1, i1 %is.negative)
  %fifth = call i32 @__gpu_shuffle_idx_u32(i64 -1, i32 5, i32 %value)
  %wide = zext i32 %fifth to i64
  %both = xor i64 %lanes, %wide
  store i64 %both, ptr %out
  ret void
}

declare i64 @__gpu_ballot(i64, i1) convergent
declare i32 @__gpu_shuffle_idx_u32(i64, i32, i32) convergent

; check: icmp slt <32 x i32>
; check: bitcast <32 x i1> $V to i32
; check: extractelement <32 x i32> $V, i32 5
; check: xor i64
