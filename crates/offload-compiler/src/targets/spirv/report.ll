; The shortest report of a panic, since each guard has a copy. The states rise, so a maximum claims the record. A
; compare-exchange would cost each thread a variable on Intel's CPU runtime.

define linkonce_odr i1 @__offload_claim(ptr addrspace(1) %record) {
  %state = atomicrmw umax ptr addrspace(1) %record, i32 1 acquire
  %won = icmp eq i32 %state, 0
  ret i1 %won
}

define linkonce_odr void @__offload_publish(ptr addrspace(1) %record, i64 %submission, i64 %kernel) {
  %at.submission = getelementptr i8, ptr addrspace(1) %record, i64 8
  store i64 %submission, ptr addrspace(1) %at.submission
  %at.kernel = getelementptr i8, ptr addrspace(1) %record, i64 16
  store i64 %kernel, ptr addrspace(1) %at.kernel
  %block.x = call i32 @__gpu_block_id_x()
  %at.block.x = getelementptr i8, ptr addrspace(1) %record, i64 24
  store i32 %block.x, ptr addrspace(1) %at.block.x
  %block.y = call i32 @__gpu_block_id_y()
  %at.block.y = getelementptr i8, ptr addrspace(1) %record, i64 28
  store i32 %block.y, ptr addrspace(1) %at.block.y
  %block.z = call i32 @__gpu_block_id_z()
  %at.block.z = getelementptr i8, ptr addrspace(1) %record, i64 32
  store i32 %block.z, ptr addrspace(1) %at.block.z
  %thread.x = call i32 @__gpu_thread_id_x()
  %at.thread.x = getelementptr i8, ptr addrspace(1) %record, i64 36
  store i32 %thread.x, ptr addrspace(1) %at.thread.x
  %thread.y = call i32 @__gpu_thread_id_y()
  %at.thread.y = getelementptr i8, ptr addrspace(1) %record, i64 40
  store i32 %thread.y, ptr addrspace(1) %at.thread.y
  %thread.z = call i32 @__gpu_thread_id_z()
  %at.thread.z = getelementptr i8, ptr addrspace(1) %record, i64 44
  store i32 %thread.z, ptr addrspace(1) %at.thread.z
  store atomic i32 2, ptr addrspace(1) %record release, align 4
  ret void
}

declare i32 @__gpu_block_id_x()
declare i32 @__gpu_block_id_y()
declare i32 @__gpu_block_id_z()
declare i32 @__gpu_thread_id_x()
declare i32 @__gpu_thread_id_y()
declare i32 @__gpu_thread_id_z()
