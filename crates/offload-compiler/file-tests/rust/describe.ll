; run: rust pruned
; A description becomes an exported kernel, and a row of the table.

@name = constant [8 x i8] c"app::run"
@param = constant [1 x i8] c"x"
@type = constant [3 x i8] c"f32"

define void @describe() {
  call void @__offload_kernel(ptr @name, i64 8, ptr @entry, i32 16, i32 4, i32 1)
  call void @__offload_param(ptr @param, i64 1, i32 2, i64 0, i64 4, i64 4, i64 0, ptr @type, i64 3)
  ret void
}

define void @entry(ptr %arguments) {
  ret void
}

declare void @__offload_kernel(ptr, i64, ptr, i32, i32, i32)
declare void @__offload_param(ptr, i64, i32, i64, i64, i64, i64, ptr, i64)

; not: @describe
; check: define void @app__run(ptr
; check: name: "app::run", symbol: "app__run", block: Some([16, 4, 1])
; sameln: name: "x", kind: Slots
