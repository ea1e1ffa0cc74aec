; run: host x86-64-v3 widened
; The report gives the lines of a gather, a scatter and an atomic operation after a barrier, and
; leaves out the contiguous load.

declare void @__gpu_sync_threads() convergent

define void @kernel(PARAMS) !dbg !3 {
  %at = getelementptr i64, ptr %in, i64 %thread_id_x
  %index = load i64, ptr %at, !dbg !DILocation(line: 10, scope: !3)
  call void @__gpu_sync_threads()
  %from = getelementptr i32, ptr %in, i64 %index
  %value = load i32, ptr %from, !dbg !DILocation(line: 11, scope: !3)
  %to = getelementptr i32, ptr %out, i64 %index
  store i32 %value, ptr %to, !dbg !DILocation(line: 12, scope: !3)
  %old = atomicrmw add ptr %to, i32 1 monotonic, !dbg !DILocation(line: 13, scope: !3)
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "a.rs", directory: "")
!3 = distinct !DISubprogram(name: "kernel", file: !2, unit: !1, spFlags: DISPFlagDefinition)

; check: arch: "x86-64-v3", lanes: 16, remarks: [Remark { file: "a.rs", line: 11, kind: Gather
; sameln: line: 12, kind: Scatter, detail: "4-byte store"
; sameln: line: 13, kind: Scalar, detail: "atomic operation", advice: "" }]
