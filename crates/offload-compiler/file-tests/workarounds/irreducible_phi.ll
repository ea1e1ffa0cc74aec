; run: host x86-64 widened
; The loop is entered at `head` or at `set`. From `body`, `%set.to` must be 7777.

define void @kernel(PARAMS) {
entry:
  %at.set = icmp eq i64 %in.len, 3
  br i1 %at.set, label %set, label %head
head:
  %n = phi i64 [ 0, %entry ], [ %next, %body ], [ %sum, %set ]
  %done = icmp uge i64 %n, %out.len
  br i1 %done, label %end, label %body
body:
  %next = add i64 %n, 1
  store i64 %next, ptr %out
  %odd = trunc i64 %next to i1
  br i1 %odd, label %set, label %head
set:
  %set.to = phi i64 [ 100, %entry ], [ 7777, %body ]
  %old = atomicrmw add ptr %out, i64 %set.to monotonic
  %sum = add i64 %old, 2
  br label %head
end:
  ret void
}

; check: 7777
