; PASSES: plan_variants split_regions choose_widths

@x = external global [0 x double]

; Two doubles go round, under a mask, and one comes out.
; CHECK-LABEL: ; Kernel crowded
; CHECK-NEXT: ; avx512, 32 lanes
; CHECK-NEXT: ; avx2, 16 lanes
define void @crowded(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr double, ptr @x, i32 %t
  %start = load double, ptr %own
  br label %loop
loop:
  %a = phi double [ %start, %entry ], [ %b, %loop ]
  %b = phi double [ 1.0, %entry ], [ %sum, %loop ]
  %sum = fadd double %a, %b
  %again = fcmp olt double %sum, 1.0e9
  br i1 %again, label %loop, label %done
done:
  store double %sum, ptr %own
  ret void
}

; CHECK-LABEL: ; Kernel short_with_rows
; CHECK: ; avx2, 32 lanes along a row, for rows of 17 or more
; CHECK-NEXT: ; avx2, 16 lanes
; CHECK-NEXT: ; avx2, 8 lanes
define void @short_with_rows(ptr %context) {
  %y = call i32 @__kp_thread_index(i32 1)
  store i32 %y, ptr @x
  ret void
}
