; run: rust portable fails
; The error names what the kernel called, and not what lies below it.

define void @entry(ptr %arguments) {
  %memory = call ptr @_ZN7__rustc12__rust_allocE(i64 8)
  store volatile i8 1, ptr %memory
  ret void
}

define ptr @_ZN7__rustc12__rust_allocE(i64 %size) {
  %memory = call ptr @malloc(i64 %size)
  ret ptr %memory
}

declare ptr @malloc(i64)

@name = constant [1 x i8] c"k"

define void @describe() {
  call void @__offload_kernel(ptr @name, i64 1, ptr @entry, i32 0, i32 0, i32 0)
  ret void
}

declare void @__offload_kernel(ptr, i64, ptr, i32, i32, i32)

; check: kernel `k` allocates memory
