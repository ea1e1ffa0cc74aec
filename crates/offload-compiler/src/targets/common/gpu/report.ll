; Claims a `PanicRecord` if this thread is the first to panic, and then fills in all but its values.
define linkonce_odr i1 @__offload_claim(i32 %site, ptr addrspace(1) %record, i64 %submission,
                                        i64 %kernel) {
entry:
  %state = load atomic i32, ptr addrspace(1) %record monotonic, align 4
  %free = icmp eq i32 %state, 0
  br i1 %free, label %claim, label %done
claim:
  %swap = cmpxchg ptr addrspace(1) %record, i32 0, i32 1 acquire monotonic
  %won = extractvalue { i32, i1 } %swap, 1
  br i1 %won, label %write, label %done
write:
  %at.site = getelementptr i8, ptr addrspace(1) %record, i64 4
  store i32 %site, ptr addrspace(1) %at.site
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
  ret i1 true
done:
  ret i1 false
}

define linkonce_odr void @__offload_publish(ptr addrspace(1) %record) {
  store atomic i32 2, ptr addrspace(1) %record release, align 4
  ret void
}
