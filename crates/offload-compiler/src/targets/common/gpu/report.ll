; Claims a `PanicRecord`, if this thread is the first to panic.
define linkonce_odr i1 @__offload_claim(ptr addrspace(1) %record) {
entry:
  %state = load atomic i32, ptr addrspace(1) %record monotonic, align 4
  %free = icmp eq i32 %state, 0
  br i1 %free, label %claim, label %done
claim:
  %swap = cmpxchg ptr addrspace(1) %record, i32 0, i32 1 acquire monotonic
  %won = extractvalue { i32, i1 } %swap, 1
  ret i1 %won
done:
  ret i1 false
}

; Fills in all but the site and the values. No state is -1, but without those branches an assembler
; reads all that it will store at once, and a small kernel takes twice the registers.
define linkonce_odr void @__offload_publish(ptr addrspace(1) %record, i64 %submission, i64 %kernel) {
  %state.1 = load volatile i32, ptr addrspace(1) %record
  %goes.on.1 = icmp ne i32 %state.1, -1
  br i1 %goes.on.1, label %step.1, label %done
step.1:
  %at.submission = getelementptr i8, ptr addrspace(1) %record, i64 8
  store volatile i64 %submission, ptr addrspace(1) %at.submission
  %at.kernel = getelementptr i8, ptr addrspace(1) %record, i64 16
  store volatile i64 %kernel, ptr addrspace(1) %at.kernel
  %state.2 = load volatile i32, ptr addrspace(1) %record
  %goes.on.2 = icmp ne i32 %state.2, -1
  br i1 %goes.on.2, label %step.2, label %done
step.2:
  %block.x = call i32 @__gpu_block_id_x()
  %at.block.x = getelementptr i8, ptr addrspace(1) %record, i64 24
  store volatile i32 %block.x, ptr addrspace(1) %at.block.x
  %block.y = call i32 @__gpu_block_id_y()
  %at.block.y = getelementptr i8, ptr addrspace(1) %record, i64 28
  store volatile i32 %block.y, ptr addrspace(1) %at.block.y
  %block.z = call i32 @__gpu_block_id_z()
  %at.block.z = getelementptr i8, ptr addrspace(1) %record, i64 32
  store volatile i32 %block.z, ptr addrspace(1) %at.block.z
  %state.3 = load volatile i32, ptr addrspace(1) %record
  %goes.on.3 = icmp ne i32 %state.3, -1
  br i1 %goes.on.3, label %step.3, label %done
step.3:
  %thread.x = call i32 @__gpu_thread_id_x()
  %at.thread.x = getelementptr i8, ptr addrspace(1) %record, i64 36
  store volatile i32 %thread.x, ptr addrspace(1) %at.thread.x
  %thread.y = call i32 @__gpu_thread_id_y()
  %at.thread.y = getelementptr i8, ptr addrspace(1) %record, i64 40
  store volatile i32 %thread.y, ptr addrspace(1) %at.thread.y
  %thread.z = call i32 @__gpu_thread_id_z()
  %at.thread.z = getelementptr i8, ptr addrspace(1) %record, i64 44
  store volatile i32 %thread.z, ptr addrspace(1) %at.thread.z
  store atomic i32 2, ptr addrspace(1) %record release, align 4
  br label %done
done:
  ret void
}
