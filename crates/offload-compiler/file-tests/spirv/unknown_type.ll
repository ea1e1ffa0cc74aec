; run: spirv modules
; What SPIR-V lacks is a refusal of that kernel, and no failure of the build.

define void @kernel(PARAMS) {
  %long = load fp128, ptr %in
  %sum = fadd fp128 %long, %long
  store fp128 %sum, ptr %out
  ret void
}

; check: modules: [], refusal: Some("it uses the type `fp128`
