; PASSES: plan_variants pack_tiles

@a = external global [0 x float]
@b = external global [0 x float]

; Two rows of 8 sums.
; CHECK: [[ROW:%.+]] = load <8 x float>, ptr @b
; CHECK-COUNT-2: call <8 x float> @llvm.fma.v8f32({{.*}}, <8 x float> [[ROW]], <8 x float> zeroinitializer)
; CHECK-NOT: @llvm.fma.f32
define void @outer_product(ptr %context) {
  %a0 = load float, ptr @a
  %a1 = load float, ptr getelementptr (float, ptr @a, i64 100)
  %b0 = load float, ptr @b
  %b1 = load float, ptr getelementptr (float, ptr @b, i64 1)
  %b2 = load float, ptr getelementptr (float, ptr @b, i64 2)
  %b3 = load float, ptr getelementptr (float, ptr @b, i64 3)
  %b4 = load float, ptr getelementptr (float, ptr @b, i64 4)
  %b5 = load float, ptr getelementptr (float, ptr @b, i64 5)
  %b6 = load float, ptr getelementptr (float, ptr @b, i64 6)
  %b7 = load float, ptr getelementptr (float, ptr @b, i64 7)
  %s00 = call float @llvm.fma.f32(float %a0, float %b0, float 0.0)
  %s01 = call float @llvm.fma.f32(float %a0, float %b1, float 0.0)
  %s02 = call float @llvm.fma.f32(float %a0, float %b2, float 0.0)
  %s03 = call float @llvm.fma.f32(float %a0, float %b3, float 0.0)
  %s04 = call float @llvm.fma.f32(float %a0, float %b4, float 0.0)
  %s05 = call float @llvm.fma.f32(float %a0, float %b5, float 0.0)
  %s06 = call float @llvm.fma.f32(float %a0, float %b6, float 0.0)
  %s07 = call float @llvm.fma.f32(float %a0, float %b7, float 0.0)
  %s10 = call float @llvm.fma.f32(float %a1, float %b0, float 0.0)
  %s11 = call float @llvm.fma.f32(float %a1, float %b1, float 0.0)
  %s12 = call float @llvm.fma.f32(float %a1, float %b2, float 0.0)
  %s13 = call float @llvm.fma.f32(float %a1, float %b3, float 0.0)
  %s14 = call float @llvm.fma.f32(float %a1, float %b4, float 0.0)
  %s15 = call float @llvm.fma.f32(float %a1, float %b5, float 0.0)
  %s16 = call float @llvm.fma.f32(float %a1, float %b6, float 0.0)
  %s17 = call float @llvm.fma.f32(float %a1, float %b7, float 0.0)
  store float %s00, ptr @a
  store float %s01, ptr @a
  store float %s02, ptr @a
  store float %s03, ptr @a
  store float %s04, ptr @a
  store float %s05, ptr @a
  store float %s06, ptr @a
  store float %s07, ptr @a
  store float %s10, ptr @a
  store float %s11, ptr @a
  store float %s12, ptr @a
  store float %s13, ptr @a
  store float %s14, ptr @a
  store float %s15, ptr @a
  store float %s16, ptr @a
  store float %s17, ptr @a
  ret void
}
