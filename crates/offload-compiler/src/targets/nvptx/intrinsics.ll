; The portable intrinsics on NVIDIA GPUs.

; This barrier is not `.aligned`, so a warp may reach it without the threads that have returned.
define linkonce_odr void @__gpu_sync_threads() convergent {
  call void @llvm.nvvm.barrier.cta.sync.all(i32 0)
  ret void
}

define linkonce_odr i32 @__gpu_thread_id_x() {
  %answer = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_thread_id_y() {
  %answer = call i32 @llvm.nvvm.read.ptx.sreg.tid.y()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_thread_id_z() {
  %answer = call i32 @llvm.nvvm.read.ptx.sreg.tid.z()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_block_id_x() {
  %answer = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_block_id_y() {
  %answer = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.y()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_block_id_z() {
  %answer = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.z()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_num_threads_x() {
  %answer = call i32 @llvm.nvvm.read.ptx.sreg.ntid.x()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_num_threads_y() {
  %answer = call i32 @llvm.nvvm.read.ptx.sreg.ntid.y()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_num_threads_z() {
  %answer = call i32 @llvm.nvvm.read.ptx.sreg.ntid.z()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_num_blocks_x() {
  %answer = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_num_blocks_y() {
  %answer = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.y()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_num_blocks_z() {
  %answer = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.z()
  ret i32 %answer
}

define linkonce_odr i32 @__gpu_lane_id() {
  %answer = call i32 @llvm.nvvm.read.ptx.sreg.laneid()
  ret i32 %answer
}

define linkonce_odr i64 @__gpu_lane_mask() convergent {
  %lanes = call i32 @llvm.nvvm.activemask()
  %wide = zext i32 %lanes to i64
  ret i64 %wide
}

define linkonce_odr i64 @__gpu_ballot(i64 %mask, i1 zeroext %condition) convergent {
  %members = trunc i64 %mask to i32
  %lanes = call i32 @llvm.nvvm.vote.ballot.sync(i32 %members, i1 %condition)
  %own = and i32 %lanes, %members
  %wide = zext i32 %own to i64
  ret i64 %wide
}

; The last operand makes the whole warp one segment.
define linkonce_odr i32 @__gpu_shuffle_idx_u32(i64 %mask, i32 %lane, i32 %value) convergent {
  %members = trunc i64 %mask to i32
  %found = call i32 @llvm.nvvm.shfl.sync.idx.i32(i32 %members, i32 %value, i32 %lane, i32 31)
  ret i32 %found
}

define linkonce_odr void @__gpu_sync_lane(i64 %mask) convergent {
  %members = trunc i64 %mask to i32
  call void @llvm.nvvm.bar.warp.sync(i32 %members)
  ret void
}
