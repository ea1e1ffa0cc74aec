; run: nvptx sm_70 ptx
; An approximate function becomes the hardware's instruction, in place of its body for the host.

define void @kernel(PARAMS) {
  %x = load float, ptr %in
  %y = call float @__offload_fast_sin(float %x)
  store float %y, ptr %out
  ret void
}

define internal float @__offload_fast_sin(float %x) noinline {
  ret float %x
}

; not: call
; check: sin.approx
