; run: rust inlined
; A failed bounds check becomes a numbered site, and passes on the length and the index.

@file = constant [6 x i8] c"lib.rs"
@location = constant <{ ptr, [16 x i8] }> <{
  ptr @file, [16 x i8] c"\06\00\00\00\00\00\00\00\0C\00\00\00\05\00\00\00"
}>

define void @entry(ptr %arguments) {
  call void @_ZN4core9panicking18panic_bounds_checkE(i64 9, i64 3, ptr @location)
  unreachable
}

define void @_ZN4core9panicking18panic_bounds_checkE(i64 %index, i64 %len, ptr %at) noreturn {
  unreachable
}

@name = constant [1 x i8] c"k"

define void @describe() {
  call void @__offload_kernel(ptr @name, i64 1, ptr @entry, i32 0, i32 0, i32 0)
  ret void
}

declare void @__offload_kernel(ptr, i64, ptr, i32, i32, i32)

; check: call void @__offload_panic(i32 0, i64 3, i64 9)
; nextln: unreachable
; check: file: "lib.rs", line: 12, column: 5
; sameln: index out of bounds
