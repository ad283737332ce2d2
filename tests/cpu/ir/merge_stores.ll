; PASSES: plan_variants merge_stores

@x = external global [0 x i32]

; CHECK-LABEL: ; Kernel one_place
; CHECK-NOT: store
; CHECK: [[VALUE:%.+]] = phi i32 [ {{[12]}}, {{.*}} ], [ {{[12]}}, {{.*}} ]
; CHECK: store i32 [[VALUE]]
; CHECK-NOT: store i32
; CHECK-LABEL: ; Kernel read_after
define void @one_place(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %odd = trunc i32 %t to i1
  br i1 %odd, label %left, label %right
left:
  %first = getelementptr i32, ptr @x, i32 %t
  store i32 1, ptr %first
  br label %join
right:
  %second = getelementptr i32, ptr @x, i32 %t
  store i32 2, ptr %second
  br label %join
join:
  ret void
}

; CHECK-DAG: store i32 1
; CHECK-DAG: store i32 2
define void @read_after(ptr %context) {
  %t = call i32 @__kp_thread_index(i32 0)
  %own = getelementptr i32, ptr @x, i32 %t
  %odd = trunc i32 %t to i1
  br i1 %odd, label %left, label %right
left:
  store i32 1, ptr %own
  %seen = load i32, ptr @x
  br label %join
right:
  store i32 2, ptr %own
  br label %join
join:
  ret void
}
