; TARGET: cpu_aarch64
; PASSES: choose_processor quiet_extremes

; CHECK: [[IS_NAN:%.+]] = fcmp uno float %loaded, %loaded
; CHECK-NEXT: [[QUIET:%.+]] = select i1 [[IS_NAN]], float 0x7FF8000000000000, float %loaded
; CHECK-NEXT: %most = call float @llvm.maxnum.f32(float [[QUIET]], float %product)
; CHECK-NEXT: %least = call float @llvm.minnum.f32(float %most, float 1.0
define void @k(ptr %x) {
  %loaded = load float, ptr %x
  %product = fmul float %loaded, 3.0
  %most = call float @llvm.maxnum.f32(float %loaded, float %product)
  %least = call float @llvm.minnum.f32(float %most, float 1.0)
  store float %least, ptr %x
  ret void
}
