; PASSES: plan_variants split_regions vectorize add_simple_variants

; CHECK-LABEL: ; Kernel simd
; CHECK-NEXT: ; avx512, 32 lanes
; CHECK-NEXT: ; avx2, 32 lanes
; CHECK-NEXT: ; baseline, one thread{{$}}
define void @simd(ptr %context) {
  ret void
}

; CHECK-LABEL: ; Kernel dot
; CHECK-NEXT: ; avx512, 32 lanes
; CHECK-NEXT: ; avx2, 32 lanes
; CHECK-NEXT: ; avx2, one thread{{$}}
; CHECK-NEXT: ; baseline, one thread{{$}}
define void @dot(ptr %context) {
entry:
  br label %loop
loop:
  %sum = phi float [ 1.0, %entry ], [ %next, %loop ]
  %next = call float @llvm.fma.f32(float %sum, float %sum, float 1.0)
  %more = fcmp olt float %next, 100.0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: ; Kernel simple
; CHECK-NEXT: ; only the simple form
; CHECK-NEXT: ; avx2, one thread, may suspend
; CHECK-NEXT: ; baseline, one thread, may suspend
define void @simple(ptr %context) {
  call void @helper()
  ret void
}

define internal void @helper() {
  call void @__kp_barrier()
  ret void
}
