; run: finish and amdgpu gfx90a optimised
; The stack pointer is read in the address space of AMD's stacks.

define void @kernel(PARAMS) {
  call void @down(ptr %out)
  ret void
}

define internal void @down(ptr %out) noinline {
  %more = load volatile i1, ptr %out
  br i1 %more, label %again, label %done
again:
  call void @down(ptr %out)
  store volatile i8 0, ptr %out
  br label %done
done:
  ret void
}

; check: @__offload_stack_room = protected
; not: @llvm.stacksave.p0
; check: @llvm.stacksave.p5
; not: @llvm.stacksave.p0
