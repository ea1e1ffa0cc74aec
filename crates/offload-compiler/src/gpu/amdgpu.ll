; The portable intrinsics on AMD GPUs. Sizes are among the hidden arguments of code objects from
; version 5 on.

define linkonce_odr void @__gpu_sync_threads() convergent {
  fence syncscope("workgroup") release
  call void @llvm.amdgcn.s.barrier()
  fence syncscope("workgroup") acquire
  ret void
}

define linkonce_odr i32 @__gpu_thread_id_x() {
  %answer = call i32 @llvm.amdgcn.workitem.id.x()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_thread_id_y() {
  %answer = call i32 @llvm.amdgcn.workitem.id.y()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_thread_id_z() {
  %answer = call i32 @llvm.amdgcn.workitem.id.z()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_block_id_x() {
  %answer = call i32 @llvm.amdgcn.workgroup.id.x()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_block_id_y() {
  %answer = call i32 @llvm.amdgcn.workgroup.id.y()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_block_id_z() {
  %answer = call i32 @llvm.amdgcn.workgroup.id.z()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_num_threads_x() {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %hidden, i64 12
  %size = load i16, ptr addrspace(4) %at
  %answer = zext i16 %size to i32
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_num_threads_y() {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %hidden, i64 14
  %size = load i16, ptr addrspace(4) %at
  %answer = zext i16 %size to i32
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_num_threads_z() {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %hidden, i64 16
  %size = load i16, ptr addrspace(4) %at
  %answer = zext i16 %size to i32
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_num_blocks_x() {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %hidden, i64 0
  %answer = load i32, ptr addrspace(4) %at
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_num_blocks_y() {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %hidden, i64 4
  %answer = load i32, ptr addrspace(4) %at
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_num_blocks_z() {
  %hidden = call ptr addrspace(4) @llvm.amdgcn.implicitarg.ptr()
  %at = getelementptr i8, ptr addrspace(4) %hidden, i64 8
  %answer = load i32, ptr addrspace(4) %at
  ret i32 %answer
}

; Gives its argument back, in a way that LLVM cannot see through.
define linkonce_odr i1 @__offload_hide(i1 %value) convergent {
  %word = zext i1 %value to i32
  %same = call i32 asm sideeffect "", "=v,0"(i32 %word) convergent
  %hidden = icmp ne i32 %same, 0
  ret i1 %hidden
}
