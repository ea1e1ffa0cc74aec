; run: spirv modules
; A kernel with a lane operation has one module for sub-groups, and one that needs none.

define void @kernel(PARAMS) convergent {
  %is.odd = trunc i64 %thread_id_x to i1
  %odd = call i64 @__gpu_ballot(i64 -1, i1 %is.odd)
  store i64 %odd, ptr %out
  ret void
}

declare i64 @__gpu_ballot(i64, i1) convergent

; check: needs: [Lanes], omits: [PanicRecord, Submission, Tag, Shape, Data, DynamicShared], is_flat: true
; sameln: needs: []
; check: SubgroupSize 32
; check: OpGroupNonUniformBallot
; check: OpEntryPoint
; not: OpGroupNonUniform
; check: OpControlBarrier
