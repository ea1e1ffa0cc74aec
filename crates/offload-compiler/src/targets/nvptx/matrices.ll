; Products on the tensor cores of sm_80 and later. One instruction gives 16 rows by 8 columns. A lane has two
; words of each of its two rows, and the instruction takes the first of both rows and then the second.

define linkonce_odr void @__offload_multiply_f16(ptr %left, ptr %right, ptr %sums) convergent {
  call void @half_f16(ptr %left, ptr %right, ptr %sums)
  %columns = getelementptr i8, ptr %right, i64 8
  %rest = getelementptr i8, ptr %sums, i64 16
  call void @half_f16(ptr %left, ptr %columns, ptr %rest)
  ret void
}

define internal void @half_f16(ptr %left, ptr %right, ptr %sums) alwaysinline convergent {
  %a = load [4 x <2 x half>], ptr %left, align 4
  %a0 = extractvalue [4 x <2 x half>] %a, 0
  %a1 = extractvalue [4 x <2 x half>] %a, 1
  %a2 = extractvalue [4 x <2 x half>] %a, 2
  %a3 = extractvalue [4 x <2 x half>] %a, 3
  %b = load [2 x <2 x half>], ptr %right, align 4
  %b0 = extractvalue [2 x <2 x half>] %b, 0
  %b1 = extractvalue [2 x <2 x half>] %b, 1
  %c = load [4 x float], ptr %sums, align 4
  %c0 = extractvalue [4 x float] %c, 0
  %c1 = extractvalue [4 x float] %c, 1
  %c2 = extractvalue [4 x float] %c, 2
  %c3 = extractvalue [4 x float] %c, 3
  %d = call { float, float, float, float } @llvm.nvvm.mma.m16n8k16.row.col.f32.f32(
    <2 x half> %a0, <2 x half> %a2, <2 x half> %a1, <2 x half> %a3, <2 x half> %b0, <2 x half> %b1,
    float %c0, float %c1, float %c2, float %c3) convergent
  store { float, float, float, float } %d, ptr %sums, align 4
  ret void
}

define linkonce_odr void @__offload_multiply_bf16(ptr %left, ptr %right, ptr %sums) convergent {
  call void @half_bf16(ptr %left, ptr %right, ptr %sums)
  %columns = getelementptr i8, ptr %right, i64 8
  %rest = getelementptr i8, ptr %sums, i64 16
  call void @half_bf16(ptr %left, ptr %columns, ptr %rest)
  ret void
}

define internal void @half_bf16(ptr %left, ptr %right, ptr %sums) alwaysinline convergent {
  %a = load [4 x i32], ptr %left, align 4
  %a0 = extractvalue [4 x i32] %a, 0
  %a1 = extractvalue [4 x i32] %a, 1
  %a2 = extractvalue [4 x i32] %a, 2
  %a3 = extractvalue [4 x i32] %a, 3
  %b = load [2 x i32], ptr %right, align 4
  %b0 = extractvalue [2 x i32] %b, 0
  %b1 = extractvalue [2 x i32] %b, 1
  %c = load [4 x float], ptr %sums, align 4
  %c0 = extractvalue [4 x float] %c, 0
  %c1 = extractvalue [4 x float] %c, 1
  %c2 = extractvalue [4 x float] %c, 2
  %c3 = extractvalue [4 x float] %c, 3
  %d = call { float, float, float, float } @llvm.nvvm.mma.m16n8k16.row.col.bf16(
    i32 %a0, i32 %a2, i32 %a1, i32 %a3, i32 %b0, i32 %b1,
    float %c0, float %c1, float %c2, float %c3) convergent
  store { float, float, float, float } %d, ptr %sums, align 4
  ret void
}

define linkonce_odr void @__offload_multiply_i8(ptr %left, ptr %right, ptr %sums) convergent {
  call void @half_i8(ptr %left, ptr %right, ptr %sums)
  %columns = getelementptr i8, ptr %right, i64 8
  %rest = getelementptr i8, ptr %sums, i64 16
  call void @half_i8(ptr %left, ptr %columns, ptr %rest)
  ret void
}

define internal void @half_i8(ptr %left, ptr %right, ptr %sums) alwaysinline convergent {
  %a = load [4 x i32], ptr %left, align 4
  %a0 = extractvalue [4 x i32] %a, 0
  %a1 = extractvalue [4 x i32] %a, 1
  %a2 = extractvalue [4 x i32] %a, 2
  %a3 = extractvalue [4 x i32] %a, 3
  %b = load [2 x i32], ptr %right, align 4
  %b0 = extractvalue [2 x i32] %b, 0
  %b1 = extractvalue [2 x i32] %b, 1
  %c = load [4 x i32], ptr %sums, align 4
  %c0 = extractvalue [4 x i32] %c, 0
  %c1 = extractvalue [4 x i32] %c, 1
  %c2 = extractvalue [4 x i32] %c, 2
  %c3 = extractvalue [4 x i32] %c, 3
  %d = call { i32, i32, i32, i32 } @llvm.nvvm.mma.m16n8k32.row.col.s8(
    i32 %a0, i32 %a2, i32 %a1, i32 %a3, i32 %b0, i32 %b1,
    i32 %c0, i32 %c1, i32 %c2, i32 %c3) convergent
  store { i32, i32, i32, i32 } %d, ptr %sums, align 4
  ret void
}
