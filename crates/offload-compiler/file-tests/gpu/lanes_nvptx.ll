; run: nvptx sm_70 ptx
; Lane operations name their members, and the barrier lets a warp arrive in parts.

define void @kernel(PARAMS) convergent {
  %is.low = icmp ult i64 %thread_id_x, 5
  %members = call i64 @__gpu_ballot(i64 -1, i1 %is.low)
  %value = trunc i64 %thread_id_x to i32
  %found = call i32 @__gpu_shuffle_idx_u32(i64 %members, i32 3, i32 %value)
  call void @__gpu_sync_threads()
  store i32 %found, ptr %out
  ret void
}

declare i64 @__gpu_ballot(i64, i1) convergent
declare i32 @__gpu_shuffle_idx_u32(i64, i32, i32) convergent
declare void @__gpu_sync_threads() convergent

; check: vote.sync.ballot.b32 $(=\s*)$(members=$V), $V, -1;
; check: shfl.sync.idx.b32
; sameln: 3, 31, $members;
; check: barrier.sync $(=\s*)0;
