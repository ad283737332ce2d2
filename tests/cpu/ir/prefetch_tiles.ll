; PASSES: plan_variants prefetch_tiles

@x = external global [0 x i32]

; CHECK-LABEL: ; Kernel next_round
; CHECK: call void @kp.prefetch(ptr %own, i64 6400, i32 4)
define void @next_round(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  br label %loop
loop:
  %row = phi i32 [ 0, %entry ], [ %next, %loop ]
  %own = getelementptr [100 x i32], ptr @x, i32 %row, i32 %t
  store i32 7, ptr %own
  call void @__kp_barrier()
  %next = add i32 %row, 16
  %again = icmp slt i32 %next, 1000
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: ; Kernel next_block
; CHECK: call void @kp.prefetch(ptr %own, i64 128, i32 4)
define void @next_block(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %block = call i32 @__kp_block_index(i32 0)
  %start = shl i32 %block, 5
  %i = add i32 %start, %t
  %own = getelementptr i32, ptr @x, i32 %i
  store i32 7, ptr %own
  call void @__kp_barrier()
  ret void
}
