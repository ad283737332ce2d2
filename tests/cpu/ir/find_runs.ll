; PASSES: plan_variants split_regions find_runs

@x = external global [0 x i32]

; The extent ends at the bound or at the clamp, and is idle beyond the bound.
; CHECK: define internal { i64, i1, i1 }
; CHECK: [[START:%.+]] = call i32 @kp.run_start()
; CHECK: [[INSIDE:%.+]] = icmp slt i32 [[START]], 500
; CHECK: select i1 [[INSIDE]], i1 false, i1 true
; CHECK: sub i32 500, [[START]]
; CHECK: sub i32 400, [[START]]

; The body asks about the run's first thread, and does not clamp.
; CHECK: define internal i32
; CHECK: [[START:%.+]] = call i32 @kp.run_start()
; CHECK: [[INSIDE:%.+]] = icmp slt i32 [[START]], 500
; CHECK: [[INDEX:%.+]] = add nsw i32
; CHECK: br i1 [[INSIDE]]
; CHECK-NOT: smin
; CHECK: getelementptr i32, ptr @x, i32 [[INDEX]]
define void @bounded(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %inside = icmp slt i32 %t, 500
  br i1 %inside, label %work, label %done
work:
  %clamped = call i32 @llvm.smin.i32(i32 %t, i32 400)
  %own = getelementptr i32, ptr @x, i32 %clamped
  store i32 0, ptr %own
  br label %done
done:
  ret void
}
