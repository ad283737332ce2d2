; PASSES: plan_variants split_regions vectorize

@n = external global i32

; The lanes below the bound are counted.
; CHECK-LABEL: define void @cut.avx2x32(
; CHECK: [[BIT:%.+]] = shl i64 1,
; CHECK-NEXT: sub i64 [[BIT]], 1
; CHECK-NOT: bitcast <32 x i1>
; CHECK: }
define void @cut(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %n = load i32, ptr @n
  %inside = icmp slt i32 %t, %n
  br i1 %inside, label %work, label %done
work:
  store i32 0, ptr @n
  br label %done
done:
  ret void
}
