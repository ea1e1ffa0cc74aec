; Masked accesses of 8 bytes, as the accesses of 16 that AVX-512 has.
define linkonce_odr <8 x i8> @__offload_masked_load(ptr %from, <8 x i1> %mask, <8 x i8> %other) alwaysinline nounwind {
  %wide.mask = call <16 x i1> asm "kmovb $1, $0", "=k,k"(<8 x i1> %mask) nounwind memory(none)
  %wide.other = call <16 x i8> @llvm.vector.insert(<16 x i8> poison, <8 x i8> %other, i64 0)
  %wide = call <16 x i8> @llvm.masked.load(ptr align 1 %from, <16 x i1> %wide.mask, <16 x i8> %wide.other)
  %bytes = call <8 x i8> @llvm.vector.extract(<16 x i8> %wide, i64 0)
  ret <8 x i8> %bytes
}

define linkonce_odr void @__offload_masked_store(<8 x i8> %bytes, ptr %to, <8 x i1> %mask) alwaysinline nounwind {
  %wide.mask = call <16 x i1> asm "kmovb $1, $0", "=k,k"(<8 x i1> %mask) nounwind memory(none)
  %wide = call <16 x i8> @llvm.vector.insert(<16 x i8> poison, <8 x i8> %bytes, i64 0)
  call void @llvm.masked.store(<16 x i8> %wide, ptr align 1 %to, <16 x i1> %wide.mask)
  ret void
}
