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

; Two rows of five taps make six loads.
; CHECK-LABEL: ; Kernel filter
; CHECK: add nuw nsw i32 {{.*}}, 1
; CHECK-COUNT-6: load i32
; CHECK-NOT: load i32
; CHECK-COUNT-2: store i32
define void @filter(ptr %context) {
entry:
  %x = call i32 @__kp_thread_index(i32 0)
  %y = call i32 @__kp_thread_index(i32 1)
  %inside = icmp ult i32 %y, 6
  call void @__kp_barrier()
  br i1 %inside, label %then, label %done
then:
  %at0 = getelementptr [32 x i32], ptr @a, i32 %y, i32 %x
  %at1 = getelementptr i32, ptr %at0, i32 32
  %at2 = getelementptr i32, ptr %at0, i32 64
  %at3 = getelementptr i32, ptr %at0, i32 96
  %at4 = getelementptr i32, ptr %at0, i32 128
  %cell0 = load i32, ptr %at0
  %cell1 = load i32, ptr %at1
  %cell2 = load i32, ptr %at2
  %cell3 = load i32, ptr %at3
  %cell4 = load i32, ptr %at4
  %sum1 = add i32 %cell0, %cell1
  %sum2 = add i32 %sum1, %cell2
  %sum3 = add i32 %sum2, %cell3
  %sum4 = add i32 %sum3, %cell4
  %own = getelementptr [32 x i32], ptr @b, i32 %y, i32 %x
  store i32 %sum4, ptr %own
  br label %done
done:
  ret void
}

; Of rows 4 and 5, only one is inside.
; CHECK-LABEL: ; Kernel rows_that_part
; CHECK-NOT: add nuw nsw i32 {{.*}}, 1
define void @rows_that_part(ptr %context) {
entry:
  %x = call i32 @__kp_thread_index(i32 0)
  %y = call i32 @__kp_thread_index(i32 1)
  %inside = icmp ult i32 %y, 5
  call void @__kp_barrier()
  br i1 %inside, label %then, label %done
then:
  %at0 = getelementptr [32 x i32], ptr @a, i32 %y, i32 %x
  %at1 = getelementptr i32, ptr %at0, i32 32
  %at2 = getelementptr i32, ptr %at0, i32 64
  %at3 = getelementptr i32, ptr %at0, i32 96
  %at4 = getelementptr i32, ptr %at0, i32 128
  %cell0 = load i32, ptr %at0
  %cell1 = load i32, ptr %at1
  %cell2 = load i32, ptr %at2
  %cell3 = load i32, ptr %at3
  %cell4 = load i32, ptr %at4
  %sum1 = add i32 %cell0, %cell1
  %sum2 = add i32 %sum1, %cell2
  %sum3 = add i32 %sum2, %cell3
  %sum4 = add i32 %sum3, %cell4
  %own = getelementptr [32 x i32], ptr @b, i32 %y, i32 %x
  store i32 %sum4, ptr %own
  br label %done
done:
  ret void
}
