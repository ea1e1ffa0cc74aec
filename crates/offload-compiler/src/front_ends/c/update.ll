; An atomic update as a compare-exchange loop. The words in capitals are filled in.

define TYPE @NAME(ptr %address, TYPE %operand) nounwind "no-builtins" {
entry:
  %first = load atomic BITS, ptr %address monotonic, align ALIGN
  br label %attempt
attempt:
  %old.bits = phi BITS [ %first, %entry ], [ %seen, %attempt ]
  %old = bitcast BITS %old.bits to TYPE
  STEP
  %new.bits = bitcast TYPE %new to BITS
  %outcome = cmpxchg ptr %address, BITS %old.bits, BITS %new.bits ORDER monotonic, align ALIGN
  %seen = extractvalue { BITS, i1 } %outcome, 0
  %done = extractvalue { BITS, i1 } %outcome, 1
  br i1 %done, label %end, label %attempt
end:
  ret TYPE %old
}
