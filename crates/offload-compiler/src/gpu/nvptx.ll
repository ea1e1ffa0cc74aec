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
