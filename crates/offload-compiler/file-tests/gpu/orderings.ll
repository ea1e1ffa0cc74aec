; run: nvptx sm_70 ptx
; An ordering survives as fences on both sides, for the whole device. A relaxed access has none.

define void @kernel(PARAMS) {
  atomicrmw xor ptr %out, i32 1 monotonic
  %old = atomicrmw add ptr %out, i32 2 acq_rel
  store i32 %old, ptr %out
  fence syncscope("singlethread") seq_cst
  ret void
}

; not: fence
; check: .xor.b32
; check: fence.acq_rel.gpu
; check: atom$(=\S*\.add\.u32)
; check: fence.acq_rel.gpu
; check: fence.sc.cta
