; PASSES: plan_variants split_regions

@x = external global [0 x float]

; The counter is carried once for the block. The sum and its next value share a slot, so the region
; that only counts does not save it again.
; CHECK: ; scratch: 4 bytes for each lane, and 0 for the group
; CHECK: %more = fadd float
; CHECK: store float %more
; CHECK: define
; CHECK-NOT: store float {{.*}} !kp.unmasked
; CHECK: call ptr @kp.carried(i32 0, i1 true)
; CHECK-NOT: store float {{.*}} !kp.unmasked
define void @loop_around_a_barrier(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr float, ptr @x, i32 %t
  br label %loop
loop:
  %k = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi float [ 0.0, %entry ], [ %more, %loop ]
  %value = load float, ptr %own
  %scaled = fmul float %value, %value
  %shifted = fadd float %scaled, %value
  %more = fadd float %sum, %shifted
  call void @__kp_barrier()
  %next = add i32 %k, 1
  %again = icmp ult i32 %next, 100
  br i1 %again, label %loop, label %done
done:
  %total = phi float [ %more, %loop ]
  %twice = fmul float %total, 2.0
  %plus = fadd float %twice, 1.0
  %square = fmul float %plus, %twice
  %cube = fmul float %square, %twice
  store float %cube, ptr %own
  ret void
}
