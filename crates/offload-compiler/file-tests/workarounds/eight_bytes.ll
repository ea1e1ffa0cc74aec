; run: host x86-64-v4 assembly
; The mask of a row of 8 bytes loses its upper bits, even where it is spilled.

define void @kernel(PARAMS) {
  ret void
}

define void @row(i32 %bits, ptr %first, ptr %end) noinline {
entry:
  %mask = bitcast i32 %bits to <32 x i1>
  %row = shufflevector <32 x i1> %mask, <32 x i1> poison, <8 x i32> <i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15>
  call void @llvm.masked.store(<8 x i32> zeroinitializer, ptr align 1 %end, <8 x i1> %row)
  br label %turn
turn:
  %at = phi ptr [ %first, %entry ], [ %next, %turn ]
  call void asm sideeffect "", "~{k0},~{k1},~{k2},~{k3},~{k4},~{k5},~{k6},~{k7}"()
  %old = call <8 x i8> @llvm.masked.load(ptr align 1 %at, <8 x i1> %row, <8 x i8> zeroinitializer)
  %new = add <8 x i8> %old, splat (i8 1)
  call void @llvm.masked.store(<8 x i8> %new, ptr align 1 %at, <8 x i1> %row)
  %next = getelementptr i8, ptr %at, i64 64
  %is.last = icmp eq ptr %next, %end
  br i1 %is.last, label %done, label %turn
done:
  ret void
}

; check: row:
; check: kmovb
; check: vmovdqu8
