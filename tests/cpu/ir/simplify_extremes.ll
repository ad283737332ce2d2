; PASSES: simplify_extremes

@x = external global float

; CHECK-LABEL: define void @running_maximum(
; CHECK: [[WINS:%.+]] = fcmp ogt float %value, %most
; CHECK-NEXT: select i1 [[WINS]], float %value, float %most
; CHECK: call float @llvm.minnum.f32(float %least, float %value)
define void @running_maximum(ptr %context) {
entry:
  %unknown = load float, ptr @x
  br label %loop
loop:
  %most = phi float [ 0.0, %entry ], [ %more, %loop ]
  %least = phi float [ %unknown, %entry ], [ %less, %loop ]
  %value = load volatile float, ptr @x
  %more = call float @llvm.maxnum.f32(float %most, float %value)
  %less = call float @llvm.minnum.f32(float %least, float %value)
  br label %loop
}
