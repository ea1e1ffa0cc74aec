; run: portable finish fails
; Code for one processor is an error.

define void @kernel(PARAMS) {
  call void asm sideeffect "nop", ""()
  ret void
}

; check: kernel `kernel` uses inline assembly
