; run: rust inlined
; A print claims room in the log, and is counted if there is none. Its text stays on the host.

@text = constant [5 x i8] c"hello"

define void @entry(ptr %arguments) {
  call void @__offload_print_fmt(ptr @text, ptr inttoptr (i64 11 to ptr))
  ret void
}

declare void @__offload_print_fmt(ptr, ptr)

@name = constant [1 x i8] c"k"

define void @describe() {
  call void @__offload_kernel(ptr @name, i64 1, ptr @entry, i32 0, i32 0, i32 0)
  ret void
}

declare void @__offload_kernel(ptr, i64, ptr, i32, i32, i32)

; not: hello
; check: $(start=$V) = atomicrmw add ptr @__offload_log, i64 1
; check: icmp ult i64 $start
; unordered: store i64 0
; unordered: atomicrmw add
; check: print_sites: [[Text("hello")]]
