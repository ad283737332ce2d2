; PASSES: plan_variants interchange_loops

@x = external global [0 x i32]
@n = external global i32

; CHECK-LABEL: ; Kernel down_a_column
; CHECK-NOT: barrier_count
; CHECK: call void @__kp_barrier(){{.*}} !kp.added
; CHECK-NOT: barrier_count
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

; Blocks differ in their rounds, so the threads of a strip have to vote.
; CHECK-LABEL: ; Kernel uneven_columns
; CHECK: call i32 @__kp_barrier_count({{.*}} !kp.added
define void @uneven_columns(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  %rows = call i32 @__kp_block_index(i32 0)
  br label %loop
loop:
  %row = phi i32 [ 0, %entry ], [ %next, %loop ]
  %own = getelementptr [1024 x i32], ptr @x, i32 %row, i32 %t
  store i32 7, ptr %own
  %next = add i32 %row, 1
  %again = icmp slt i32 %next, %rows
  br i1 %again, label %loop, label %done
done:
  ret void
}

; A round of 26 instructions that hands on a load is taken twice, and once more by the loop itself.
; CHECK-LABEL: ; Kernel two_at_a_time
; CHECK-COUNT-3: store i32
; CHECK-NOT: store i32
define void @two_at_a_time(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  br label %loop
loop:
  %row = phi i32 [ 0, %entry ], [ %next, %loop ]
  %v0 = phi i32 [ 0, %entry ], [ %cell, %loop ]
  %own = getelementptr [1024 x i32], ptr @x, i32 %row, i32 %t
  %cell = load i32, ptr %own
  %v1 = xor i32 %v0, %cell
  %v2 = mul i32 %v1, %cell
  %v3 = xor i32 %v2, %cell
  %v4 = mul i32 %v3, %cell
  %v5 = xor i32 %v4, %cell
  %v6 = mul i32 %v5, %cell
  %v7 = xor i32 %v6, %cell
  %v8 = mul i32 %v7, %cell
  %v9 = xor i32 %v8, %cell
  %v10 = mul i32 %v9, %cell
  %v11 = xor i32 %v10, %cell
  %v12 = mul i32 %v11, %cell
  %v13 = xor i32 %v12, %cell
  %v14 = mul i32 %v13, %cell
  %v15 = xor i32 %v14, %cell
  %v16 = mul i32 %v15, %cell
  %v17 = xor i32 %v16, %cell
  %v18 = mul i32 %v17, %cell
  store i32 %v18, ptr %own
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
