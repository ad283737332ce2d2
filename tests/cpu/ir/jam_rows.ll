; PASSES: plan_variants split_regions find_runs jam_rows

@a = external global [0 x float]
@b = external global [0 x float]

; Four rows share the load from `b`.
; CHECK: add nuw nsw i32 {{.*}}, 3
; CHECK-COUNT-5: load float
; CHECK-NOT: load float
; CHECK-COUNT-4: fmul float
; CHECK: call i64 @kp.row_scratch()
define void @outer_product(ptr %context) {
  %x = call i32 @__kp_thread_index(i32 0)
  %y = call i32 @__kp_thread_index(i32 1)
  %in_a = getelementptr float, ptr @a, i32 %y
  %in_b = getelementptr float, ptr @b, i32 %x
  %left = load float, ptr %in_a
  %right = load float, ptr %in_b
  %product = fmul float %left, %right
  call void @__kp_barrier()
  store float %product, ptr %in_b
  ret void
}
