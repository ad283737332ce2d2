; PASSES: plan_variants keep_reread

@x = external global [0 x [100 x i32]]
@y = external global i32

; The loop fills the copy, and its twin reads it.
; CHECK-LABEL: ; Kernel own_row
; CHECK: [[COPY:%.+]] = alloca [128 x i32]
; CHECK: %value = load i32, ptr %element
; CHECK: [[PLACE:%.+]] = getelementptr i32, ptr [[COPY]]
; CHECK-NEXT: store i32 %value, ptr [[PLACE]]
; CHECK: [[PLACE:%.+]] = getelementptr i32, ptr [[COPY]]
; CHECK-NEXT: load i32, ptr [[PLACE]]
define void @own_row(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  br label %outer
outer:
  %start = phi i32 [ 0, %entry ], [ %total, %after ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %next, %inner ]
  %sum = phi i32 [ %start, %outer ], [ %added, %inner ]
  %element = getelementptr [100 x i32], ptr @x, i32 %t, i32 %j
  %value = load i32, ptr %element
  %added = add i32 %sum, %value
  %next = add i32 %j, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %inner, label %after
after:
  %total = phi i32 [ %added, %inner ]
  %again = icmp ult i32 %total, 1000
  br i1 %again, label %outer, label %done
done:
  ret void
}

; The store might change the row.
; CHECK-LABEL: ; Kernel with_a_store
; CHECK-NOT: alloca
; CHECK: ret i32
define void @with_a_store(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  br label %outer
outer:
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %next, %inner ]
  %element = getelementptr [100 x i32], ptr @x, i32 %t, i32 %j
  %value = load i32, ptr %element
  %next = add i32 %j, 1
  %more = icmp ult i32 %next, 100
  br i1 %more, label %inner, label %after
after:
  %last = phi i32 [ %value, %inner ]
  store i32 %last, ptr @y
  %again = icmp ult i32 %last, 1000
  br i1 %again, label %outer, label %done
done:
  ret void
}

; A later run of the inner loop would read past what the first has copied.
; CHECK-LABEL: ; Kernel longer_each_time
; CHECK-NOT: alloca
; CHECK: ret i32
define void @longer_each_time(ptr %context) {
entry:
  %t = call i32 @__kp_thread_index(i32 0)
  br label %outer
outer:
  %length = phi i32 [ 1, %entry ], [ %longer, %after ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %next, %inner ]
  %element = getelementptr [100 x i32], ptr @x, i32 %t, i32 %j
  %value = load i32, ptr %element
  %next = add i32 %j, 1
  %more = icmp ult i32 %next, %length
  br i1 %more, label %inner, label %after
after:
  %longer = add i32 %length, 1
  %again = icmp ult i32 %longer, 100
  br i1 %again, label %outer, label %done
done:
  ret void
}
