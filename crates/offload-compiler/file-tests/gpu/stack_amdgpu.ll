; run: finish and amdgpu gfx942 optimised
; The stack is measured by the addresses of variables, since `stacksave` gives 1/64 of it there.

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
; not: @llvm.stacksave
; check: ptrtoint ptr addrspace(5)
; not: @llvm.stacksave
