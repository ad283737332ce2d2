; PASSES: estimate_roots

; CHECK-LABEL: define internal float @quick(
; CHECK-NEXT: call float @kp.estimate_rsqrt(float %x)
; CHECK-NOT: fdiv
define internal float @quick(float %x) {
  %root = call afn float @llvm.sqrt.f32(float %x)
  %reciprocal = fdiv afn float 1.0, %root
  ret float %reciprocal
}

; CHECK-LABEL: define internal float @exact_root(
; CHECK: fdiv afn
define internal float @exact_root(float %x) {
  %root = call float @llvm.sqrt.f32(float %x)
  %reciprocal = fdiv afn float 1.0, %root
  ret float %reciprocal
}
