; run: nvptx sm_70 lowered fails
; The limit is the vendor's.

@__gpu_shared_variable_0 = external global [49153 x i8], align 4

define void @kernel(PARAMS) {
  store i8 0, ptr @__gpu_shared_variable_0
  ret void
}

; check: uses 49153 bytes of shared memory, and NVIDIA GPUs give a block 49152
