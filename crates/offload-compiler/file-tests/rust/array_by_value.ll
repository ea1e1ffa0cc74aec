; run: rust portable
; An array that is passed by value and indexed at run time is read in place.

@name = constant [8 x i8] c"app::run"
@param = constant [1 x i8] c"x"
@type = constant [3 x i8] c"f32"

define void @describe() {
  call void @__offload_kernel(ptr @name, i64 8, ptr @entry, i32 64, i32 1, i32 1)
  call void @__offload_param(ptr @param, i64 1, i32 0, i64 0, i64 256, i64 4, i64 0, ptr @type, i64 3)
  call void @__offload_param(ptr @param, i64 1, i32 2, i64 256, i64 4, i64 4, i64 0, ptr @type, i64 3)
  ret void
}

define void @entry(ptr %arguments) {
  %table = alloca [64 x float], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %table, ptr align 4 %arguments, i64 256, i1 false)
  %slice = getelementptr i8, ptr %arguments, i64 256
  %out = load ptr, ptr %slice
  %index = load i64, ptr %out
  %place = getelementptr inbounds float, ptr %table, i64 %index
  %value = load float, ptr %place
  store float %value, ptr %out
  ret void
}

declare void @__offload_kernel(ptr, i64, ptr, i32, i32, i32)
declare void @__offload_param(ptr, i64, i32, i64, i64, i64, i64, ptr, i64)

; check: define void @app__run(
; not: alloca
; check: ret void
