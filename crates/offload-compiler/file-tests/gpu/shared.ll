; run: amdgpu gfx942 optimised
; Shared memory gets its address space, and a load before any store is not folded away.

@__gpu_shared_variable_0 = external global [64 x i8], align 4

define void @kernel(PARAMS) {
  %value = load i32, ptr @__gpu_shared_variable_0
  store i32 %value, ptr %out
  ret void
}

; check: $(value=$V) = load i32, ptr addrspace(3)
; check: store i32 $value
