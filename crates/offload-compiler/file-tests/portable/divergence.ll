; run: portable divergence
; Values vary through data, private memory and the ways that lanes take, even past an early return.

define void @kernel(PARAMS) {
entry:
  %own = alloca i64
  %private = load i64, ptr %own
  %shared = load i64, ptr %in
  %is_odd = trunc i64 %thread_id_x to i1
  %is_first = icmp eq i64 %block_id_x, 0
  br i1 %is_first, label %first, label %together
first:
  br label %together
together:
  %by_block = phi i64 [ 1, %first ], [ 2, %entry ]
  br i1 %is_odd, label %odd, label %joined
odd:
  %leaves = icmp eq i64 %thread_id_y, 0
  br i1 %leaves, label %leave, label %stay
leave:
  ret void
stay:
  br label %joined
joined:
  %by_thread = phi i64 [ 1, %stay ], [ 2, %together ]
  br label %turn
turn:
  %count = phi i64 [ 0, %joined ], [ %one_more, %short ], [ %two_more, %long ]
  br i1 %is_odd, label %short, label %long
short:
  %one_more = add i64 %count, 1
  br label %turn
long:
  %two_more = add i64 %count, 2
  br i1 %is_first, label %turn, label %done
done:
  ret void
}

; check: private is varying
; check: shared is uniform
; check: by_block is uniform
; check: by_thread is varying
; check: count is varying
