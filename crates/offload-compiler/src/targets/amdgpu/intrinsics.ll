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

; A wave runs in step, so a mask only selects among the results. In a wave of 32 the high half of a
; count or a ballot is empty.
define linkonce_odr i32 @__gpu_lane_id() {
  %low = call i32 @llvm.amdgcn.mbcnt.lo(i32 -1, i32 0)
  %both = call i32 @llvm.amdgcn.mbcnt.hi(i32 -1, i32 %low)
  %count = call i32 @__gpu_num_lanes()
  %is.wide = icmp eq i32 %count, 64
  %answer = select i1 %is.wide, i32 %both, i32 %low
  ret i32 %answer
}

define linkonce_odr i64 @__gpu_lane_mask() convergent {
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  ret i64 %lanes
}

define linkonce_odr i64 @__gpu_ballot(i64 %mask, i1 zeroext %condition) convergent {
  %lanes = call i64 @llvm.amdgcn.ballot.i64(i1 %condition)
  %own = and i64 %lanes, %mask
  ret i64 %own
}

define linkonce_odr i32 @__gpu_shuffle_idx_u32(i64 %mask, i32 %lane, i32 %value) convergent {
  %address = shl i32 %lane, 2
  %found = call i32 @llvm.amdgcn.ds.bpermute(i32 %address, i32 %value)
  %fixed = freeze i32 %found
  ret i32 %fixed
}

define linkonce_odr void @__gpu_sync_lane(i64 %mask) convergent {
  fence syncscope("wavefront") release
  call void @llvm.amdgcn.wave.barrier()
  fence syncscope("wavefront") acquire
  ret void
}

declare i32 @__gpu_num_lanes()
