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

; The second loop has more to do, so it asks for the next warp's row.
; CHECK-LABEL: ; Kernel next_warp
; CHECK-NOT: call void @kp.prefetch
; CHECK: call void @kp.prefetch(ptr %again, i64 1024, i32 4)
; CHECK-NOT: call void @kp.prefetch
define void @next_warp(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  %row = lshr i32 %t, 5
  %lane = and i32 %t, 31
  br label %first
first:
  %i = phi i32 [ %lane, %entry ], [ %next_i, %first ]
  %once = getelementptr [256 x i32], ptr @x, i32 %row, i32 %i
  %cell = load i32, ptr %once
  %next_i = add i32 %i, 32
  %more = icmp slt i32 %next_i, 256
  br i1 %more, label %first, label %between
between:
  call void @__kp_sync_warp(i32 -1)
  br label %second
second:
  %j = phi i32 [ %lane, %between ], [ %next_j, %second ]
  %again = getelementptr [256 x i32], ptr @x, i32 %row, i32 %j
  %same = load i32, ptr %again
  %square = mul i32 %same, %same
  %next_j = add i32 %j, 32
  %still_more = icmp slt i32 %next_j, 256
  br i1 %still_more, label %second, label %done
done:
  ret void
}
