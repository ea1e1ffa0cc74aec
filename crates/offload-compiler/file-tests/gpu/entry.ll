; run: nvptx sm_70 lowered
; An entry point takes global pointers and a panic sink, and asks the hardware for its place.

define void @kernel(PARAMS) {
  store i64 %thread_id_x, ptr %out
  ret void
}

; check: define ptx_kernel void @kernel(ptr addrspace(1) noalias readonly $V, i64 $V, ptr addrspace(1) $V, i64 $V,
; sameln: ptr addrspace(1) $V, i64 $V, i64 $V, i64 $V)
; check: @llvm.nvvm.read.ptx.sreg.tid.x()
; check: "nvvm.maxntid"="64,1,1"
