; PASSES: plan_variants split_regions find_runs vectorize

@x = external global [0 x i32]

; A bound on a place along x makes a run, whichever block index it comes from. Only the run's body
; has a load for each lane.
; CHECK-LABEL: define void @transposed.avx2x8(
; CHECK: insertelement <8 x i32> {{.*}}, i64 7
; CHECK-NOT: insertelement <8 x i32> {{.*}}, i64 7
; CHECK: {{^}}}
define void @transposed(ptr %context) {
  %block = call i32 @__kp_block_index(i32 1)
  %t = call i32 @__kp_thread_index(i32 0)
  %y = call i32 @__kp_thread_index(i32 1)
  %top = shl i32 %block, 5
  %place = add i32 %top, %t
  %inside = icmp slt i32 %place, 500
  br i1 %inside, label %work, label %done
work:
  %element = getelementptr [33 x i32], ptr @x, i32 %t, i32 %y
  %value = load i32, ptr %element
  %own = getelementptr i32, ptr @x, i32 %place
  store i32 %value, ptr %own
  br label %done
done:
  ret void
}
