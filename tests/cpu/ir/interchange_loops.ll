; PASSES: plan_variants interchange_loops

@x = external global [0 x i32]
@n = external global i32

; CHECK-LABEL: ; Kernel down_a_column
; CHECK: call i32 @__kp_barrier_count({{.*}} !kp.added
; CHECK-COUNT-2: store i32 7
define void @down_a_column(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  br label %loop
loop:
  %row = phi i32 [ 0, %entry ], [ %next, %loop ]
  %own = getelementptr [1024 x i32], ptr @x, i32 %row, i32 %t
  store i32 7, ptr %own
  %next = add i32 %row, 1
  %again = icmp slt i32 %next, 1000
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: ; Kernel few_rounds
; CHECK-NOT: barrier
define void @few_rounds(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  br label %loop
loop:
  %row = phi i32 [ 0, %entry ], [ %next, %loop ]
  %own = getelementptr [1024 x i32], ptr @x, i32 %row, i32 %t
  store i32 7, ptr %own
  %next = add i32 %row, 1
  %again = icmp slt i32 %next, 5
  br i1 %again, label %loop, label %done
done:
  ret void
}

; The odd threads would wait in the loop, and the even ones at the kernel's own barrier.
; CHECK-LABEL: ; Kernel out_of_step
; CHECK-NOT: barrier_count
define void @out_of_step(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  %odd = trunc i32 %t to i1
  br i1 %odd, label %before, label %done
before:
  store i32 1, ptr @n
  br label %loop
loop:
  %row = phi i32 [ 0, %before ], [ %next, %loop ]
  %own = getelementptr [1024 x i32], ptr @x, i32 %row, i32 %t
  store i32 7, ptr %own
  %next = add i32 %row, 1
  %again = icmp slt i32 %next, 1000
  br i1 %again, label %loop, label %done
done:
  call void @__kp_barrier()
  ret void
}
