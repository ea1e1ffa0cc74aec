; run: host x86-64 assembly
; A tag of 2 makes the condition poison. Only its lowest bit may go into an address.

define void @kernel(PARAMS) {
  %payload = call i32 @payload(ptr %in)
  store i32 %payload, ptr %out
  ret void
}

define i32 @payload(ptr %value) noinline {
  %tag = load i64, ptr %value
  %is.second = trunc nuw i64 %tag to i1
  %first.at = getelementptr inbounds i8, ptr %value, i64 8
  %second.at = getelementptr inbounds i8, ptr %value, i64 12
  %first = load i32, ptr %first.at
  %second = load i32, ptr %second.at
  %chosen = select i1 %is.second, i32 %second, i32 %first
  ret i32 %chosen
}

; check: payload:
; not: retq
; check: $(=(and|test)[bl]\s+\$1,)
