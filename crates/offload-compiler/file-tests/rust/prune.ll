; run: rust pruned
; What no kernel reaches goes, and so do unwinding and the host's processor.

@unused_table = global i32 0

define void @unused() {
  store i32 1, ptr @unused_table
  ret void
}

define void @entry(ptr %arguments) "target-cpu"="x86-64" personality ptr @personality {
  invoke void @helper(ptr %arguments) to label %done unwind label %cleanup
done:
  ret void
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
}

define void @helper(ptr %arguments) {
  store i32 7, ptr %arguments
  ret void
}

declare i32 @personality()

@name = constant [1 x i8] c"k"

define void @describe() {
  call void @__offload_kernel(ptr @name, i64 1, ptr @entry, i32 0, i32 0, i32 0)
  ret void
}

declare void @__offload_kernel(ptr, i64, ptr, i32, i32, i32)

; regex: GONE=unused|invoke|landingpad|personality|target-cpu
; not: $GONE
; check: store i32 7
; not: $GONE
