; run: host x86-64-v4 widened
; A contiguous access before a barrier asks for the lines of a later block.

define void @kernel(PARAMS) {
  %first = mul i64 %block_id_x, 64
  %index = add i64 %first, %thread_id_x
  %to = getelementptr float, ptr %out, i64 %index
  store float 1.0, ptr %to
  call void @__gpu_sync_threads()
  ret void
}

declare void @__gpu_sync_threads()

; check: call void @llvm.prefetch
; check: store <$N float>
; not: __offload_prefetch
