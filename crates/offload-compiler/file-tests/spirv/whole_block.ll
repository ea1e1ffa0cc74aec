; run: spirv lowered
; One test for the block takes a bounds check out of a copy, in which a 32-bit index steps with the thread.

define void @kernel(PARAMS) {
  %block = trunc i64 %block_id_x to i32
  %thread = trunc i64 %thread_id_x to i32
  %first = mul i32 %block, 100
  %short = add i32 %first, %thread
  %index = zext i32 %short to i64
  %fits = icmp ult i64 %index, %out.len
  br i1 %fits, label %fine, label %fails
fails:
  call void @__offload_panic(i32 0)
  unreachable
fine:
  %offset = shl i64 %index, 2
  %at = getelementptr i8, ptr %out, i64 %offset
  store float 1.0, ptr %at
  ret void
}

declare void @__offload_panic(i32) noreturn cold

; check: icmp ult i64 $V, 1073741825
; check: $(row=$V) = sext i32 $V to i64
; check: $(index=$V) = add i64 $row,
; nextln: getelementptr float, ptr $V, i64 $index
