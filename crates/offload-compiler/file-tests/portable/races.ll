; run: portable finish
; An index from a slot is frozen, and its load promises nothing. Data, and an index from a buffer
; that nothing writes, are left alone.

define void @kernel(PARAMS) {
entry:
  %cell = getelementptr i64, ptr %out, i64 %thread_id_x
  %racy = load i64, ptr %cell, !noundef !{}
  %is.inside = icmp ult i64 %racy, %out.len
  br i1 %is.inside, label %inside, label %done
inside:
  %settled = load i64, ptr %in
  %from = getelementptr float, ptr %out, i64 %settled
  %data = load float, ptr %from
  %to = getelementptr float, ptr %out, i64 %racy
  store float %data, ptr %to
  br label %done
done:
  ret void
}

; check: %racy = load i64
; not: noundef
; nextln: $(index=$V) = freeze i64 %racy
; nextln: icmp ult i64 $index,
; not: freeze
; check: $index
; not: freeze
